package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;

import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.PrisecClient;

/** What an operator can waive for a device. */
class ExceptionsTest extends SiteCase {
  private Site.Reply set(Sensor sensor, String json) {
    return site.api("PATCH", "/devices/" + sensor.id(), json);
  }

  private int counted(String kind) {
    return site.api("GET", "/exceptions", null).expect(200).json().get(kind).asInt();
  }

  private int previewed() {
    return site.call("POST", "/api/v1/policy/preview", "default", "text/plain", site.token)
        .expect(200)
        .json()
        .get("byException")
        .asInt();
  }

  @Test
  void oscoresDefaultCipherWorksInPublicOnlyWhileItsExceptionHolds() throws Exception {
    Sensor sensor =
        site.sensor(",`cipher`:`AES-CCM-16-64-128`", PrisecClient.Builder::withoutGrants);
    int before = counted("acceptKeyBits");
    int previewedBefore = previewed();
    setContext(sensor, "{`environment`:`public`}");
    assertThat(sensor.echo()).isEqualTo(ResponseCode.FORBIDDEN);
    awaitFinding(sensor, "--accept-key-bits");

    set(sensor, "{`acceptKeyBits`:128}").expect(200);
    set(sensor, "{`owner`:`somebody`}").expect(200);

    assertThat(sensor.echo()).isEqualTo(ResponseCode.CHANGED);
    assertThat(counted("acceptKeyBits")).isEqualTo(before + 1);
    assertThat(previewed()).isEqualTo(previewedBefore + 1);
    assertThat(show(sensor).at("/device/minKeyBits").asInt()).isEqualTo(192);
    assertThat(show(sensor).at("/device/acceptKeyBits").asInt()).isEqualTo(128);
    assertThat(show(sensor).get("events").toString()).contains("128 key bits are accepted");
    awaitFinding(sensor, "As an exception");

    set(sensor, "{`acceptKeyBits`:0}").expect(200);

    assertThat(sensor.echo()).isEqualTo(ResponseCode.FORBIDDEN);
    assertThat(counted("acceptKeyBits")).isEqualTo(before);
    assertThat(show(sensor).get("events").toString()).contains("Withdrew the exception");
  }

  @Test
  void aGrantUsesTheExceptionOnlyIfItMust() throws Exception {
    Sensor sensor = site.sensor(",`acceptKeyBits`:128").at(site.gateway.coapAddresses().get(1));
    assertThat(sensor.cipher().keyBits()).isEqualTo(192);

    set(sensor, "{`ciphers`:[`AES-128-GCM`]}").expect(200);

    assertThat(sensor.cipher()).isEqualTo(Cipher.AES_128_GCM);
    setContext(sensor, "{`level`:`blocked`}");
    assertThat(sensor.echo()).isEqualTo(ResponseCode.FORBIDDEN);
  }

  @ParameterizedTest
  @ValueSource(ints = {-128, 64, 127, 129, 256})
  void otherSizesAreRefused(int bits) {
    String json =
        "{`id`:`odd`,`level`:`basic`,`environment`:`public`,`acceptKeyBits`:" + bits + "}";

    assertThat(site.api("POST", "/devices", json).expect(400).text()).contains("128 or 192");
  }
}
