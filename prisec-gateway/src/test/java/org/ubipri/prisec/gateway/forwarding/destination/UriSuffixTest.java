package org.ubipri.prisec.gateway.forwarding.destination;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.eclipse.californium.core.coap.OptionSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.internal.text.UriParts;

class UriSuffixTest {
  private static final BaseUri UPSTREAM =
      new BaseUri(URI.create("http://service/api/readings?tenant=7"));

  @ParameterizedTest
  @ValueSource(
      strings = {
        "..",
        ".",
        ".. ",
        "../admin",
        "..\\admin",
        "..;x",
        "%2e%2e",
        "a\r\nb",
        "\0",
        "．．",
        "a／b",
        ""
      })
  void aSegmentThatCouldLeaveTheRouteIsRefused(String segment) {
    OptionSet options = new OptionSet().addUriPath("readings").addUriPath(segment).addUriPath("x");

    assertThatThrownBy(() -> UriSuffix.of(options, 1, UPSTREAM)).isInstanceOf(Failure.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tenant=8",
        "a=1&tenant=8",
        "a=1;tenant=8",
        "Tenant=8",
        "tenant",
        "tenant[]=8",
        " tenant=8",
        "_method=DELETE",
        ".method=DELETE"
      })
  void aDeviceCannotRepeatAParameterOfTheRoute(String parameter) {
    assertThatThrownBy(() -> UriSuffix.of(new OptionSet().addUriQuery(parameter), 0, UPSTREAM))
        .isInstanceOf(Failure.class);
  }

  @Test
  void whateverIsAcceptedStaysBelowTheRouteAndDecodesToWhatWasSent() {
    Random random = new Random(1);
    String alphabet = "ab.?#&=+@: é/%;";
    int accepted = 0;
    for (int round = 0; round < 2000; round++) {
      Supplier<String> word =
          () ->
              random
                  .ints(1 + random.nextInt(4), 0, alphabet.length())
                  .mapToObj(i -> alphabet.substring(i, i + 1))
                  .collect(Collectors.joining());
      String segment = word.get();
      String parameter = word.get();
      URI target;
      try {
        target =
            URI.create(
                "http://service"
                    + UPSTREAM.target(
                        UriSuffix.of(
                            new OptionSet().addUriPath(segment).addUriQuery(parameter),
                            0,
                            UPSTREAM)));
      } catch (Failure e) {
        assertThat(segment).containsPattern("[/%;]|^[. ]+$");
        continue;
      }
      accepted++;
      assertThat(target.normalize()).isEqualTo(target).hasHost("service").hasNoFragment();
      assertThat(UriParts.segmentsOf(target.getRawPath()))
          .containsExactly("api", "readings", segment);
      assertThat(UriParts.parametersOf(target.getRawQuery()))
          .containsExactly("tenant=7", parameter);
    }
    assertThat(accepted).isGreaterThan(500);
  }
}
