package org.ubipri.prisec.gateway.forwarding.destination;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.gateway.requests.ContentFormats;

class MappingTest {
  @ParameterizedTest
  @CsvSource({
    "GET,200,2.05", "POST,200,2.04", "PUT,204,2.04", "DELETE,204,2.02", "POST,201,2.01",
        "POST,202,2.04", "GET,304,2.03", "GET,400,4.00",
    "GET,401,4.01", "GET,403,4.03", "GET,404,4.04", "GET,405,4.05", "GET,406,4.06", "PUT,412,4.12",
        "PUT,413,4.13", "PUT,415,4.15",
    "GET,418,4.00", "GET,429,4.29", "GET,500,5.00", "GET,501,5.01", "GET,502,5.02", "GET,503,5.03",
        "GET,504,5.04", "GET,599,5.00"
  })
  void statusesBecomeCodes(Code method, int status, String code) {
    assertThat(HttpMapping.codeOf(method, status)).hasToString(code);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Application/JSON; charset=UTF-8|50", "application/senml+json|110",
            "application/problem+json|50", "text/xml|41", "text/html|0",
        "application/cose; cose-type=\"cose-sign1\"|18", "application/coap-payload; cf=65001|65001",
            "video/mp4|42", "nonsense|42", "*/*|42"
      })
  void mediaTypesBecomeTheNearestFormat(String type, int format) {
    assertThat(ContentFormats.toCoap(type, new byte[1]).format()).isEqualTo(format);
  }

  @Test
  void everyFormatSurvivesTheRoundTrip() {
    Stream.concat(
            MediaTypeRegistry.getAllMediaTypes().stream().filter(it -> it >= 0), Stream.of(65_535))
        .forEach(
            format ->
                assertThat(
                        ContentFormats.toCoap(ContentFormats.mediaTypeOf(format), new byte[1])
                            .format())
                    .isEqualTo(format));
  }

  @Test
  void textBecomesUtf8() {
    assertThat(
            ContentFormats.toCoap("text/plain; charset=ISO-8859-1", new byte[] {(byte) 0xe9})
                .bytes())
        .asString(UTF_8)
        .isEqualTo("é");
  }
}
