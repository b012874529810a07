package org.ubipri.prisec.gateway.forwarding.destination;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.List;
import org.eclipse.californium.core.coap.OptionSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A URI means the same after every conversion. Lists of options are shown with bars between. */
class UriMeaningTest {

  private static final UriSuffix NOTHING = new UriSuffix(List.of(), List.of());

  @ParameterizedTest
  @CsvSource({
    "'', '', /, ''",
    "/, a, /a, a",
    "/rd, '', /rd, rd",
    "/rd/, '', /rd/, rd|",
    "/rd/, a, /rd/a, rd|a",
    "/rd, |, /rd/, rd|",
    "/rd/, a|, /rd/a/, rd|a|",
    "/a%2Fb//c+d, é, /a%2Fb//c+d/%C3%A9, a/b||c+d|é",
    "/é, '', /%C3%A9, é"
  })
  void aPathKeepsItsSlashes(String to, String below, String http, String coap) {
    List<String> segments =
        below.isEmpty()
            ? List.of()
            : below.equals("|") ? List.of("") : List.of(below.split("\\|", -1));
    UriSuffix suffix = new UriSuffix(segments, List.of());
    BaseUri base = new BaseUri(URI.create("coap://h" + to));
    OptionSet options = new OptionSet();
    base.address(options, suffix);

    assertThat(base.target(suffix)).isEqualTo(http);
    assertThat(String.join("|", options.getUriPath())).isEqualTo(coap);
  }

  @Test
  void aHostMayHaveUnderscoresAndAQueryIsSplitBeforeItIsDecoded() {
    BaseUri base = new BaseUri(URI.create("coap://Readings_API:5690/a/../b?k=x%26y&p=1+2"));
    OptionSet options = new OptionSet();
    base.address(options, NOTHING);

    assertThat(options.getUriHost() + ":" + base.port()).isEqualTo("readings_api:5690");
    assertThat(options.getUriPath()).containsExactly("b");
    assertThat(options.getUriQuery()).containsExactly("k=x&y", "p=1+2");
  }

  @ParameterizedTest
  @CsvSource({
    "/api/items?id=7, r|items ? id=7",
    "/api/items/?a=x%26y&b=1+2&c=%2B#top, r|items| ? a=x&y|b=1 2|c=+",
    "/api/items?key=s3cret&id=7, r|items ? id=7",
    "?id=7, r|items|new ? id=7",
    "42, r|items|42 ?",
    "../a%2Fb//c, r|a/b||c ?",
    "/api, r ?",
    "HTTP://My_Host:80/api/1, r|1 ?",
    "//my_host/api/Ã©, r|é ?",
    "/api/items?key=other, ?",
    "/api/items?a%3Db=c, ?",
    "/api/../admin, ?",
    "/api/%2e%2e/admin, ?",
    "/apiary/1, ?",
    "/api/%FF, ?",
    "/api/1?a=LONG, ?",
    "http://my_host:81/api/1, ?",
    "http://elsewhere/api/1, ?",
    "urn:item:1, ?",
    "not a URI, ?"
  })
  void anHttpLocationIsWholeOrLeftOut(String location, String told) {
    OptionSet options = new OptionSet();
    created("http://my_host/api?key=s3cret")
        .fromHttp(location.replace("LONG", "x".repeat(254)), "/api/items/new?key=s3cret", options);
    assertThat(locationIn(options)).isEqualTo(told);
  }

  @Test
  void aCoapLocationKeepsItsQuery() {
    CreatedLocation created = created("coap://h/rd/?key=s3cret");
    OptionSet from = new OptionSet().addLocationQuery("id=1+2").addLocationQuery("key=s3cret");
    OptionSet queryAlone = new OptionSet();
    created.fromCoap(from, new UriSuffix(List.of("a"), List.of()), queryAlone);
    OptionSet withPath = new OptionSet();
    created.fromCoap(from.addLocationPath("rd").addLocationPath("4521"), NOTHING, withPath);

    assertThat(locationIn(queryAlone)).isEqualTo("r|a ? id=1+2");
    assertThat(locationIn(withPath)).isEqualTo("r|4521 ? id=1+2");
  }

  private static CreatedLocation created(String to) {
    return new CreatedLocation(new BaseUri(URI.create(to)), List.of("r"));
  }

  private static String locationIn(OptionSet options) {
    return (String.join("|", options.getLocationPath())
            + " ? "
            + String.join("|", options.getLocationQuery()))
        .strip();
  }
}
