package org.ubipri.prisec.gateway.served;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URLEncoder;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.cipher.Cipher;
import tools.jackson.databind.JsonNode;

@Tag("store")
class NamesAndBlocksTest extends SiteCase {
  private static final List<String> SPELLINGS =
      List.of("Sofia Sá", "Sofia\u00a0Sá", "\u202fSofia \u3000Sa\u0301\u00a0", "\uff33o\ufb01a Sá");

  @Test
  void everySpellingOfAnOwnerOrAGroupIsOneName() throws Exception {
    site.configure("routes: [{path: /r, to: SERVICE, groups: [\"Sofia\u2009Sá\"]}]");
    for (String spelling : SPELLINGS) {
      Sensor sensor =
          site.sensor(",`owner`:`%1$s`,`groups`:[`%1$s`,`Sofia Sá`]".formatted(spelling));
      assertThat(show(sensor).at("/device/groups").toString()).isEqualTo("[\"Sofia Sá\"]");
      assertThat(sensor.send(Code.GET, "/r", "").isSuccess()).isTrue();
    }
    site.sensor(",`owner`:`Sofia Sª`");

    for (String spelling : SPELLINGS) {
      String name = URLEncoder.encode(spelling, UTF_8).replace("+", "%20");
      assertThat(site.api("GET", "/devices?owner=" + name, null).json().get("items")).hasSize(4);
      assertThat(site.api("GET", "/device-search?text=" + name, null).json().get("items"))
          .hasSize(4);
      assertThat(site.api("PUT", "/owners/" + name + "/context", "{`level`:`blocked`}").text())
          .isEqualTo("{\"devices\":4}");
      site.api("PUT", "/owners/" + name + "/roles/private", "{`profile`:`student`}").expect(200);
      assertThat(site.api("GET", "/owners/" + name + "/roles", null).text())
          .containsOnlyOnce("Sofia Sá");
      site.api("DELETE", "/owners/" + name + "/roles/private", null).expect(204);
    }
  }

  @Test
  void unblockingBringsBackTheLevelAndWhatUbipriSaid() throws Exception {
    Sensor admin = site.sensor(",`owner`:`inês`");
    Sensor placed = site.sensor(",`owner`:`inês`");
    setContext(admin, "{`level`:`admin`}");
    site.api(
            "PUT",
            "/devices/" + placed.id() + "/location?expires=8h",
            "[{`accessLevel`:{`accessType`:4,`environmentType`:2}}]")
        .expect(200);
    JsonNode before = show(placed).get("device");

    site.api("PUT", "/owners/in%C3%AAs/context", "{`level`:`blocked`}").expect(200);
    setContext(admin, "{`level`:`blocked`}");
    site.api("POST", "/owners/in%C3%AAs/unblock", null).expect(200);

    assertThat(show(placed).get("device")).isEqualTo(before);
    assertThat(admin.echo()).isEqualTo(ResponseCode.FORBIDDEN);
    assertThat(show(admin).at("/device/levelUnderBlock").asString()).isEqualTo("admin");
    site.api("POST", "/owners/in%C3%AAs/unblock", null).expect(409);

    unblock(admin).expect(200);
    assertThat(admin.cipher()).isEqualTo(Cipher.AES_256_GCM);
    assertThat(unblock(admin).expect(409).text()).contains("has not blocked");
  }

  @Test
  void aDeviceThatWentByTheRulesDoesSoAgain() throws Exception {
    Sensor sensor = site.sensor(",`owner`:`leo`");
    setContext(sensor, "{`level`:`rules`}");
    setContext(sensor, "{`level`:`blocked`}");

    assertThat(unblock(sensor).expect(200).json().get("source").asString()).isEqualTo("rules");
  }

  @Test
  void noLevelIsMadeUpForADeviceThatNeverHadOne() {
    site.api("POST", "/devices", "{`id`:`born-blocked`,`level`:`blocked`,`environment`:`private`}")
        .expect(201);

    assertThat(site.api("POST", "/devices/born-blocked/unblock", null).expect(409).text())
        .contains("No level is known");
  }

  @Test
  void editsOfDifferentFieldsAtOnceAllHold() throws Exception {
    Sensor sensor = site.sensor("");
    String path = "/devices/" + sensor.id();

    List.of("{`owner`:`max`}", "{`groups`:[`hall`]}", "{`ciphers`:[`LEA`]}").stream()
        .map(
            it ->
                CompletableFuture.runAsync(
                    () -> site.api("PATCH", path, it).expect(200), site.threads))
        .toList()
        .forEach(CompletableFuture::join);

    assertThat(show(sensor).get("device").toString())
        .contains("\"owner\":\"max\"", "\"groups\":[\"hall\"]", "\"ciphers\":[\"LEA\"]");
  }

  private Site.Reply unblock(Sensor sensor) {
    return site.api("POST", "/devices/" + sensor.id() + "/unblock", null);
  }
}
