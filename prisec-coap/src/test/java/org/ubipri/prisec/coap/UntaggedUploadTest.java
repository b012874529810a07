package org.ubipri.prisec.coap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CONTENT;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CONTINUE;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.REQUEST_ENTITY_INCOMPLETE;
import static org.ubipri.prisec.coap.rig.Puppet.request;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.rig.Puppet;
import org.ubipri.prisec.coap.rig.Puppet.Sealed;
import org.ubipri.prisec.coap.rig.RigTest;
import org.ubipri.prisec.internal.cbor.CborException;
import org.ubipri.prisec.internal.cbor.CborReader;
import org.ubipri.prisec.internal.cbor.CborWriter;
import org.ubipri.prisec.internal.kdf.Hkdf;

/**
 * Uploads of three blocks from a client that sets no Request-Tag. Each is one letter throughout.
 */
class UntaggedUploadTest extends RigTest {
  private static final int BLOCKS = 3;

  private final Credentials credentials = rig.enrol("stock", Cipher.AES_256_GCM);
  private final Puppet base = new Puppet(rig, credentials).introduce();
  private Puppet client = base;

  private static Request block(char letter, int number) {
    Request block = request(Code.POST, "echo", String.valueOf(letter).repeat(16));
    block.getOptions().setBlock1(0, number < BLOCKS - 1, number);
    return block;
  }

  private static String body(char letter) {
    return String.valueOf(letter).repeat(16 * BLOCKS);
  }

  /** Sends blocks for as long as they are taken, and returns the last reply's code. */
  private ResponseCode send(char letter, int from, int until) {
    ResponseCode code = CONTINUE;
    for (int number = from; number < until && code == CONTINUE; number++) {
      code = client.ask(block(letter, number)).getCode();
    }
    return code;
  }

  private void giveUp() {
    rig.time().advance(Duration.ofSeconds(3));
  }

  private List<String> bodies() {
    return resources.executed().stream().map(Request::getPayloadString).toList();
  }

  private Puppet newGrant() throws CborException {
    byte[] offer = HexFormat.of().parseHex("a2014101028103");
    Request asking = request(Code.POST, ".well-known/prisec", "").setPayload(offer);
    asking.getOptions().setContentFormat(MediaTypeRegistry.APPLICATION_CBOR);
    byte[] answer = base.ask(asking).getPayload();
    CborReader items = new CborReader(answer);
    items.array();
    items.skip();
    items.skip();
    items.skip();
    byte[] info =
        new CborWriter().array(3).text("PRISEC-GRANT-1").bytes(offer).bytes(answer).toBytes();
    byte[] none = {};
    byte[] secret = Hkdf.derive(credentials.masterSecret(), none, info, 32);
    return new Puppet(rig, Credentials.of(Cipher.AES_256_GCM, secret, none, items.bytes(), none))
        .moveTo(base.address());
  }

  @ParameterizedTest
  @CsvSource({"0,1", "0,2", "0,3", "1,1", "1,2", "1,3", "2,1", "2,2", "2,3"})
  void aLateBlockIsRefusedAndTheNextUploadGoesOn(int late, int arrivesBefore) throws CborException {
    for (Puppet sender : List.of(base, newGrant())) {
      client = sender;
      send('a', 0, late);
      Sealed held = client.seal(block('a', late));
      giveUp();
      send('b', 0, arrivesBefore);

      assertThat(client.ask(held).getCode()).isEqualTo(REQUEST_ENTITY_INCOMPLETE);
      send('b', arrivesBefore, BLOCKS);
    }

    assertThat(bodies()).containsExactly(body('b'), body('b'));
    assertThat(rig.reasons()).containsOnly(Reason.TRANSFER_LOST);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void twoUploadsAtOnceBothFail(boolean underAGrant) throws CborException {
    client = underAGrant ? newGrant() : base;
    send('a', 0, 1);
    send('b', 0, 1);

    assertThat(send('a', 1, BLOCKS)).isEqualTo(REQUEST_ENTITY_INCOMPLETE);
    assertThat(send('b', 1, BLOCKS)).isEqualTo(REQUEST_ENTITY_INCOMPLETE);
    assertThat(send('c', 0, BLOCKS)).isEqualTo(CONTENT);
    assertThat(bodies()).containsExactly(body('c'));
  }

  @Test
  void anUploadThatWasLeftWithoutATraceCastsDoubtOnlyForAWhile() {
    send('a', 0, 1);
    for (int seconds = 0; seconds < 45; seconds += 5) {
      assertThat(send('b', 0, BLOCKS)).isEqualTo(REQUEST_ENTITY_INCOMPLETE);
      rig.time().advance(Duration.ofSeconds(5));
    }

    assertThat(send('b', 0, BLOCKS)).isEqualTo(CONTENT);
  }

  @Test
  void theSameBodyMayStartOverAtOnceButNotWithOtherOptions() {
    send('a', 0, 2);
    assertThat(send('a', 0, BLOCKS)).isEqualTo(CONTENT);

    Request asJson = block('a', 0);
    asJson.getOptions().setAccept(MediaTypeRegistry.APPLICATION_JSON);
    send('a', 0, 1);
    client.ask(asJson);
    assertThat(send('a', 1, BLOCKS)).isEqualTo(REQUEST_ENTITY_INCOMPLETE);
  }

  @Test
  void aClientThatRestartsMayUploadAtOnce() {
    send('a', 0, 1);
    giveUp();
    client.numberFrom(10_000);

    assertThat(send('b', 0, BLOCKS)).isEqualTo(CONTENT);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anotherRequestsLossDoesNotPassForAnUploadThatWasGivenUp(boolean replyIsLost) {
    Sealed first = client.seal(block('a', 0));
    client.ask(first);
    client.seal(request(Code.GET, "lost", ""));
    if (replyIsLost) {
      giveUp();
    }
    send('b', 0, 1);
    if (replyIsLost) {
      assertThat(client.ask(first).getCode()).isEqualTo(CONTINUE);
    }

    assertThat(send('a', 1, BLOCKS)).isEqualTo(REQUEST_ENTITY_INCOMPLETE);
    assertThat(send('b', 1, BLOCKS)).isEqualTo(REQUEST_ENTITY_INCOMPLETE);
  }

  @Test
  void anUploadEndsWhenTheOneThatSeemedGivenUpTurnsOutToGoOn() {
    send('a', 0, 1);
    client.seal(request(Code.GET, "lost", ""));
    giveUp();
    send('b', 0, 1);
    assertThat(send('a', 1, 2)).isEqualTo(CONTINUE);

    assertThat(send('b', 1, BLOCKS)).isEqualTo(REQUEST_ENTITY_INCOMPLETE);
    assertThat(send('a', 2, BLOCKS)).isEqualTo(REQUEST_ENTITY_INCOMPLETE);
  }

  @Test
  void aBlockFromAnotherAddressLeavesTwoUploadsInDoubt() {
    InetSocketAddress first = client.address();
    send('a', 0, 1);
    send('b', 0, 1);
    client.moveTo(network.newAddress());
    assertThat(send('b', 1, BLOCKS)).isEqualTo(REQUEST_ENTITY_INCOMPLETE);
    client.moveTo(first);

    assertThat(send('a', 1, BLOCKS)).isEqualTo(REQUEST_ENTITY_INCOMPLETE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anUploadWithAnotherMethodOrATagLendsNoBlock(boolean tagged) {
    Request other = request(tagged ? Code.POST : Code.PUT, "echo", "b".repeat(16));
    other.getOptions().setBlock1(0, true, 0);
    if (tagged) {
      other.getOptions().addOption(StandardOptionRegistry.REQUEST_TAG.create(new byte[] {1}));
    }
    send('a', 0, 1);
    assertThat(client.ask(other).getCode()).isEqualTo(CONTINUE);
    send('a', 1, BLOCKS);

    assertThat(bodies()).isSubsetOf(body('a'));
  }

  @Test
  void afterALossAnUploadMustHaveItsSizeAndFormat() {
    Request larger = block('b', 0);
    larger.getOptions().setSize1(100);
    assertThat(client.ask(larger).getCode()).isEqualTo(CONTINUE);
    assertThat(send('b', 1, BLOCKS)).as("an estimate, with no rival").isEqualTo(CONTENT);

    send('a', 0, 1);
    client.seal(request(Code.GET, "lost", ""));
    giveUp();
    client.ask(larger);
    assertThat(send('a', 1, BLOCKS)).isEqualTo(REQUEST_ENTITY_INCOMPLETE);

    Request json = block('c', 0);
    json.getOptions().setContentFormat(MediaTypeRegistry.APPLICATION_JSON);
    client.seal(request(Code.GET, "lost", ""));
    giveUp();
    client.ask(json);
    assertThat(send('a', 1, BLOCKS)).isEqualTo(REQUEST_ENTITY_INCOMPLETE);
    assertThat(bodies()).containsExactly(body('b'));
  }

  @Test
  void aBlockFromAnotherAddressDoesNotJoinWhatWasLeftThere() {
    InetSocketAddress first = client.address();
    send('a', 0, 1);
    client.seal(block('a', 1));
    giveUp();
    client.moveTo(network.newAddress());
    send('b', 0, 1);
    client.moveTo(first);

    assertThat(send('b', 1, BLOCKS)).isEqualTo(REQUEST_ENTITY_INCOMPLETE);
  }

  @Test
  void aLateFirstBlockIsRefusedEvenWhenTheNewerUploadHasExpired() {
    Sealed late = client.seal(block('a', 0));
    send('b', 0, 1);
    rig.time().advance(Duration.ofMinutes(6));

    assertThat(client.ask(late).getCode()).isEqualTo(REQUEST_ENTITY_INCOMPLETE);
    assertThat(send('b', 1, BLOCKS)).isEqualTo(REQUEST_ENTITY_INCOMPLETE);
    assertThat(send('c', 0, BLOCKS)).isEqualTo(CONTENT);
  }

  @Test
  void anUploadGoesOnUnderANewGrantButNotUnderAnOlderOneOrTheBaseContext() throws CborException {
    Sealed underTheBase = base.seal(block('a', 1));
    client = newGrant();
    Sealed underTheOldGrant = client.seal(block('a', 2));
    send('b', 0, 1);
    assertThat(base.ask(underTheBase).getCode()).isEqualTo(REQUEST_ENTITY_INCOMPLETE);

    client = newGrant();
    send('b', 1, 2);
    assertThat(client.ask(underTheOldGrant).getCode()).isEqualTo(ResponseCode.UNAUTHORIZED);
    send('b', 2, BLOCKS);
    assertThat(bodies()).containsExactly(body('b'));
  }

  @Test
  void onlySoManyUploadsMayBeLeftOpen() {
    for (char letter = 'a'; letter < 'i'; letter++) {
      assertThat(send(letter, 0, 1)).isEqualTo(CONTINUE);
    }

    assertThat(send('i', 0, 1)).isEqualTo(REQUEST_ENTITY_INCOMPLETE);
  }

  private record Flight(char letter, int number, Sealed sealed) {}

  /** The client sends an upload's next block when, and only when, the last one is answered. */
  @ParameterizedTest
  @CsvSource({"2, true", "5, false", "5, true"})
  void noScheduleGivesABodyThatNobodySent(int uploads, boolean reorders) {
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      List<Flight> flights = new ArrayList<>();
      for (int begun = 0; begun < uploads || !flights.isEmpty(); ) {
        if (begun < uploads && (flights.isEmpty() || random.nextInt(3) == 0)) {
          flights.add(flight((char) ('a' + begun++), 0));
          continue;
        }
        Flight landed = flights.remove(reorders ? random.nextInt(flights.size()) : 0);
        if (client.ask(landed.sealed).getCode() == CONTINUE) {
          flights.add(flight(landed.letter, landed.number + 1));
        }
      }
    }

    assertThat(bodies()).hasSizeGreaterThan(100).allMatch(it -> it.equals(body(it.charAt(0))));
  }

  private Flight flight(char letter, int number) {
    return new Flight(letter, number, client.seal(block(letter, number)));
  }
}
