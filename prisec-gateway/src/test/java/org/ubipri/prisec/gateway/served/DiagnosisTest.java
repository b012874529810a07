package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Offer;
import tools.jackson.databind.JsonNode;

/** Holds what the console says of devices to what their real clients get. */
@Tag("store")
class DiagnosisTest extends SiteCase {
  private static final String AES_ONLY =
      """
      {`schemaVersion`: 1, `name`: `aes-only`, `extends`: `default`, `ciphers`: [`AES`, `ACORN`],
       `minKeyBits`: {`basic`: {`public`: 256}}}
      """;
  private static final String REFUSED = "refused";

  /** Has the counts of one gateway to itself, and leaves no applied policy to other tests. */
  @Test
  void aPreviewSaysWhatApplyingThePolicyThenDoes(@TempDir Path folder) throws Exception {
    try (Site own = new Site(folder)) {
      site = own;
      String tied = site.gateway.coapAddresses().get(1);
      Offer lea = Offer.any().withCiphersNamed("LEA");
      Sensor unchanged = site.sensor("");
      Sensor moved = site.sensor(",`profile`:`galaxy-core-prime`");
      Sensor movedByListener = site.sensor("").at(tied);
      Sensor lockedOut = site.sensor("", it -> it.offer(lea));
      Sensor admitted = site.sensor("", it -> it.offer(Offer.any().withCiphersNamed("ACORN")));
      Sensor stock = site.sensor("", PrisecClient.Builder::withoutGrants);
      Sensor stockAtListener =
          site.sensor(",`cipher`:`AES-192-GCM`", PrisecClient.Builder::withoutGrants).at(tied);
      Sensor unheard = site.sensor("");
      setContext(site.sensor(""), "{`level`:`blocked`}");
      List<Sensor> heard =
          List.of(unchanged, moved, movedByListener, lockedOut, admitted, stock, stockAtListener);
      Map<String, String> before = ciphersOf(heard);

      JsonNode preview = site.api("POST", "/policy/preview", AES_ONLY).expect(200).json();

      assertThat(ciphersOf(heard)).isEqualTo(before);
      assertThat(idsIn(preview, "moved")).containsExactly(moved.id(), movedByListener.id());
      assertThat(idsIn(preview, "admitted")).containsExactly(admitted.id());
      assertThat(idsIn(preview, "lockedOut"))
          .containsExactly(lockedOut.id(), stock.id(), stockAtListener.id(), unheard.id());
      assertThat(Stream.of("/devices", "/unchanged", "/blocked", "/lockedOut/assumed"))
          .map(path -> preview.at(path).asInt())
          .containsExactly(9, 1, 1, 1);
      Map<String, String> foreseen = new HashMap<>(before);
      for (JsonNode list : preview.findValues("first")) {
        for (JsonNode it : list) {
          foreseen.computeIfPresent(
              it.get("id").asString(),
              (id, was) -> {
                assertThat(cipherIn(it.get("from"))).isEqualTo(was);
                return cipherIn(it.get("to"));
              });
        }
      }

      site.api("PUT", "/policy", AES_ONLY).expect(200);
      assertThat(ciphersOf(heard)).isEqualTo(foreseen);
      site.reset();
    }
  }

  @Test
  void aPreviewCountsEveryDeviceButListsAHundred() {
    String rows =
        IntStream.range(1000, 1150)
            .mapToObj(i -> "!rc6-" + i + ",basic,private,RC6\n")
            .collect(Collectors.joining());
    IntSupplier counted = () -> lockedOutByStandards().get("count").asInt();
    int before = counted.getAsInt();

    site.api("POST", "/devices.csv", "id,level,environment,ciphers\n" + rows).expect(200);

    assertThat(counted.getAsInt()).isGreaterThanOrEqualTo(before + 150);
    JsonNode listed = lockedOutByStandards().get("first");
    assertThat(listed).hasSize(100);
    assertThat(listed.get(99).get("id").asString()).isEqualTo("!rc6-1099");
    assertThat(listed.get(0).get("reason").asString()).contains("No allowed cipher");
  }

  @Test
  void aDevicesCipherFollowsFromItsOwnOfferAndTheOperatorsTerms() throws Exception {
    Offer offer =
        Offer.any()
            .withCiphersNamed("AES", "LEA", "SPECK128")
            .withProfileId("galaxy-core-prime")
            .withMessageBytes(2048)
            .withMinKeyBits(192);
    Sensor sensor = site.sensor(",`ciphers`:[`AES`]", it -> it.offer(offer));
    assertThat(explain(sensor).get("client").asString()).isEqualTo("unheard");
    assertThat(ciphersOf(List.of(sensor))).containsValue("AES-192-GCM");

    // Before the device is heard again: the offer was kept whole, and not as the terms cut it.
    site.api("PATCH", "/devices/" + sensor.id(), "{`ciphers`:[]}").expect(200);
    JsonNode decision = explain(sensor).get("decision");

    assertThat(decision.get("cipher").asString())
        .isEqualTo(sensor.cipher().toString())
        .isNotEqualTo("AES-192-GCM");
    assertThat(decision.get("messageBytes").asInt()).isEqualTo(2048);
    assertThat(decision.get("candidates").valueStream().filter(it -> it.hasNonNull("cost")))
        .map(it -> it.at("/cost/amount").asDouble())
        .hasSize(3)
        .isSorted();

    site.api("POST", "/devices/" + sensor.id() + "/rotate", null).expect(200);
    assertThat(explain(sensor).get("client").asString()).isEqualTo("unheard");
  }

  @Test
  void anOfferWithAnyProfileNameIsKept() throws Exception {
    Sensor sensor = site.sensor("", it -> it.offer(Offer.any().withProfileId("a\0'\"<b>")));

    assertThat(ciphersOf(List.of(sensor))).containsValue("ChaCha20-Poly1305");
    assertThat(explain(sensor).at("/decision/notes/0").asString()).contains("<b>", "not known");
  }

  @Test
  void aStockClientThatWasNeverServedIsKnownByItsRefusal() throws Exception {
    Sensor sensor = site.sensor(",`cipher`:`AES-128-GCM`", PrisecClient.Builder::withoutGrants);
    setContext(sensor, "{`level`:`admin`}");

    assertThat(ciphersOf(List.of(sensor))).containsValue(REFUSED);
    assertThat(explain(sensor).get("reason").asString()).contains("AES-128-GCM", "under 256 bits");
  }

  @Test
  void aStockClientIsShownAsRefusedByTheListenerThatRefusedIt() throws Exception {
    Sensor sensor = site.sensor(",`cipher`:`AES-128-GCM`", PrisecClient.Builder::withoutGrants);
    Sensor atStricter = sensor.at(site.gateway.coapAddresses().get(1));

    assertThat(ciphersOf(List.of(sensor))).containsValue("AES-128-GCM");
    assertThat(atStricter.echo()).isEqualTo(ResponseCode.FORBIDDEN);
    await().until(() -> cipherIn(explain(sensor).get("cipher")).equals(REFUSED));
    assertThat(explain(sensor).get("reason").asString()).contains("under 192 bits", "public");
  }

  @Test
  void whatIfDecidesAsTheLibraryDoesUnderAnyPolicy() {
    String question =
        "{`profile`:`redmi-note-3-soft-aes`,`level`:`basic`,`environment`:`public`,`messageBytes`:300";
    Decision expected =
        Prisec.builder()
            .build()
            .selectFor(
                AccessContext.of(AccessLevel.BASIC, Environment.PUBLIC),
                Offer.any().withProfileId("redmi-note-3-soft-aes").withMessageBytes(300));

    JsonNode answer = whatIf(question + "}");

    assertThat(answer.at("/decision/cipher").asString()).isEqualTo("SPECK128-192-GCM");
    assertThat(answer.get("reason").asString()).isEqualTo(expected.reason());
    assertThat(answer.at("/curves/0/points"))
        .filteredOn(point -> point.get("bytes").asInt() == 300)
        .map(point -> point.at("/cost/amount").asDouble())
        .containsExactly(expected.candidates().get(0).cost().orElseThrow().amount());
    assertThat(answer.get("elsewhere")).hasSize(16);
    assertThat(whatIf(question + ",`policy`:`standards-only`}").at("/decision/cipher").asString())
        .isEqualTo("ChaCha20-Poly1305");
    JsonNode refusal = whatIf(question + ",`ciphers`:[`Ascon`]}");
    assertThat(refusal.get("decision").isNull()).isTrue();
    assertThat(refusal.get("reason").asString()).contains("No allowed cipher meets 192 bits");
  }

  @Test
  void everyChoiceCanBeAskedAbout() {
    JsonNode profiles = site.api("GET", "/choices", null).expect(200).json().get("profiles");

    assertThat(profiles).hasSizeGreaterThan(5);
    for (JsonNode profile : profiles) {
      String id = profile.get("id").asString();
      JsonNode answer =
          whatIf(
              "{`profile`:`"
                  + id
                  + "`,`level`:`guest`,`environment`:`private`,`objective`:`energy`}");
      assertThat(answer.at("/decision/profile").asString()).isEqualTo(id);
      assertThat(answer.at("/curves/0/points")).isNotEmpty();
    }
  }

  /** Sends from each, checks that the gateway's explanation agrees, and returns what they got. */
  private Map<String, String> ciphersOf(List<Sensor> sensors) throws InterruptedException {
    Map<String, String> ciphers = new HashMap<>();
    for (Sensor sensor : sensors) {
      Request request = sensor.start(sensor.request(Code.POST, "/echo", "hello"));
      Response response = Sensor.responseTo(request);
      assertThat(response.getCode()).isIn(ResponseCode.CHANGED, ResponseCode.FORBIDDEN);
      String base = show(sensor).at("/device/cipher").asString();
      ciphers.put(
          sensor.id(),
          response.isSuccess()
              ? sensor.client().cipher().map(Cipher::toString).orElse(base)
              : REFUSED);
    }
    for (Sensor sensor : sensors) {
      await().until(() -> !explain(sensor).get("client").asString().equals("unheard"));
      assertThat(cipherIn(explain(sensor).get("cipher")))
          .as(sensor.id())
          .isEqualTo(ciphers.get(sensor.id()));
    }
    return ciphers;
  }

  private JsonNode explain(Sensor sensor) {
    return site.api("GET", "/devices/" + sensor.id() + "/cipher", null).expect(200).json();
  }

  private JsonNode whatIf(String question) {
    return site.api("POST", "/what-if", question).expect(200).json();
  }

  private JsonNode lockedOutByStandards() {
    return site.api("POST", "/policy/preview", "standards-only")
        .expect(200)
        .json()
        .get("lockedOut");
  }

  private static String cipherIn(JsonNode value) {
    return value.isNull() ? REFUSED : value.asString();
  }

  private static List<String> idsIn(JsonNode preview, String kind) {
    return preview.get(kind).get("first").findValuesAsString("id");
  }
}
