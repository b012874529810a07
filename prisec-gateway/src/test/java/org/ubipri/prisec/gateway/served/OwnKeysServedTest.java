package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.context.CredentialsFile;
import tools.jackson.databind.JsonNode;

/** Devices with keys of their own, through the admin API and the listener. */
@Tag("store")
class OwnKeysServedTest extends SiteCase {
  private static final HexFormat HEX = HexFormat.of();
  private static final String SECRET = "a102030405060708090a0b0c0d0e0f10";

  private Sensor own(String id, String secret, String senderId, boolean usesGrants)
      throws IOException {
    String keys =
        "{`masterSecret`:`%s`,`senderId`:`%s`,`recipientId`:``,`serverSequenceNumber`:5000000000}"
            .formatted(secret, senderId);
    String shown =
        site.api(
                "POST",
                "/devices",
                "{`id`:`%s`,`level`:`basic`,`environment`:`private`,`cipher`:`AES-256-GCM`,`keys`:%s}"
                    .formatted(id, keys))
            .expect(201)
            .text();
    assertThat(shown).doesNotContain(secret);
    Path file = site.home.root().resolve(id + ".json");
    CredentialsFile.write(
        file,
        Credentials.of(
            Cipher.AES_256_GCM,
            HEX.parseHex(secret),
            new byte[0],
            HEX.parseHex(senderId),
            new byte[0]));
    CredentialsFile credentials = CredentialsFile.open(file);
    PrisecClient.Builder builder =
        PrisecClient.builder(Prisec.builder().build(), credentials).transport(Sensor.transport());
    PrisecClient client = (usesGrants ? builder : builder.withoutGrants()).build();
    site.clients.add(client);
    site.clients.add(credentials);
    return new Sensor(id, client, site.gateway.coapAddresses().get(0));
  }

  @ParameterizedTest
  @CsvSource({"true,a1a2a3a4,b", "false,a1,c"})
  void aShortSecretCountsForItsBitsUnderAnyCipher(boolean usesGrants, String senderId, String first)
      throws Exception {
    site.configure("echo: true");
    Sensor sensor = own("short-" + usesGrants, first + SECRET.substring(1), senderId, usesGrants);
    assertThat(sensor.echo()).isEqualTo(ResponseCode.CHANGED);

    setContext(sensor, "{`environment`:`public`}");
    Request refused = sensor.start(sensor.request(Code.POST, "/echo", "hello"));
    Response response = refused.waitForResponse(Sensor.PATIENCE.toMillis());
    assertThat(response == null ? refused.getSendError() : response.getCode())
        .isNotNull()
        .isNotEqualTo(ResponseCode.CHANGED);
    awaitFinding(sensor, "Its last failure was");
    assertThat(show(sensor).get("findings").valueStream().map(JsonNode::asString))
        .filteredOn(it -> it.contains("Its secret has 128 bits"))
        .hasSize(2);

    site.api("PATCH", "/devices/" + sensor.id(), "{`acceptKeyBits`:128}").expect(200);
    assertThat(
            site.api("GET", "/devices/" + sensor.id() + "/cipher", null)
                .json()
                .get("cipher")
                .isNull())
        .isFalse();
    site.api("DELETE", "/devices/" + sensor.id(), null).expect(204);
  }

  @Test
  void noFileOrReplyHasAKeyAndNoExportReplacesOneUnasked() throws IOException {
    String phrase = "correct horse battery staple";
    site.call(
            "POST",
            "/api/v1/devices.csv",
            "id,level,environment,psk_identity,psk_text\nquiet,basic,private,urn:quiet," + phrase,
            "application/x-www-form-urlencoded",
            site.token)
        .expect(200);
    StringBuilder replies = new StringBuilder();
    for (String broken :
        List.of(
            "`pskText`:`" + phrase + "`,`pskHex`:`" + SECRET + "`",
            "`pskHex`:" + SECRET,
            "`pskHex`:[`" + SECRET + "`]",
            "`pskHex`:`" + SECRET + "`,}")) {
      replies.append(
          site.api("PUT", "/devices/quiet/keys", "{`keys`:{" + broken + "}}").expect(400).text());
    }
    replies.append(
        site.api(
                "PUT",
                "/devices/quiet/keys",
                "{`keys`:{`pskIdentity`:`q`,`pskHex`:`" + SECRET + "`}}")
            .expect(200)
            .text());
    for (String path :
        List.of(
            "/devices/quiet",
            "/devices/quiet/cipher",
            "/devices",
            "/devices.csv",
            "/audit",
            "/device-search?text=quiet")) {
      replies.append(site.api("GET", path, null).expect(200).text());
    }
    try (Stream<Path> files = Files.walk(site.home.folder())) {
      for (Path file :
          files
              .filter(it -> it.toString().contains(".db") && !it.toString().endsWith("-shm"))
              .toList()) {
        // Another process, since closing the file here would drop SQLite's locks on it.
        Process cat = new ProcessBuilder("cat", file.toString()).start();
        replies.append(
            new String(cat.getInputStream().readAllBytes(), StandardCharsets.ISO_8859_1));
      }
    }
    assertThat(replies.toString().contains("Replaced the secret with its own 128-bit key"))
        .isTrue();
    assertThat(
            Stream.of(
                phrase, SECRET, new String(HEX.parseHex(SECRET), StandardCharsets.ISO_8859_1)))
        .noneMatch(replies.toString()::contains);

    site.api("POST", "/devices/quiet/export", "{`format`:`json`}").expect(409);
    site.api("POST", "/devices/quiet/export", "{`format`:`json`,`replaceOwnKeys`:true}")
        .expect(200);
    site.api("DELETE", "/devices/quiet", null).expect(204);
  }
}
