package org.ubipri.prisec.coap;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.serialization.UdpDataParser;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.exchange.Throttle;
import org.ubipri.prisec.coap.internal.grant.Answer;
import org.ubipri.prisec.coap.internal.grant.Offers;
import org.ubipri.prisec.coap.internal.oscore.Binding;
import org.ubipri.prisec.coap.internal.oscore.KeyCache;
import org.ubipri.prisec.coap.internal.oscore.MasterKey;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;
import org.ubipri.prisec.coap.internal.wire.MessageCodec;
import org.ubipri.prisec.coap.internal.wire.WellKnown;
import org.ubipri.prisec.coap.rig.Caller;
import org.ubipri.prisec.coap.rig.Datagram;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.Puppet;
import org.ubipri.prisec.coap.rig.Rig;
import org.ubipri.prisec.coap.rig.RigTest;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.cbor.CborException;
import org.ubipri.prisec.internal.kdf.EphemeralKey;
import org.ubipri.prisec.selection.ForwardSecrecy;
import org.ubipri.prisec.testkit.ObjectGraph;
import org.ubipri.prisec.testkit.SecretSearch;

class ForwardSecrecyTest extends RigTest {
  private static final KeyCache KEYS = new KeyCache(Backends.load(NativeMode.OFF));
  private static final MessageCodec CODEC = new MessageCodec(new UdpDataParser());
  private static final byte[] NO_ID = {};

  private final List<Runnable> exchanges = new ArrayList<>();

  private Device withoutKeyExchange(String name) {
    return rig.device(name, it -> it.offer(Rig.AES.withForwardSecrecy(ForwardSecrecy.NONE)));
  }

  /** What a recording of one grant and one request gives away to whoever later has the secret. */
  private List<String> readRecordingOf(String name, Device device) throws CborException {
    assertThat(device.post("echo", "my diary").getPayloadString()).contains("my diary");
    List<Datagram> up = rig.network().sentFrom(device.address());
    List<Datagram> down = rig.network().sentTo(device.address());
    assertThat(List.of(up.size(), down.size()))
        .as("a challenge, a grant and a request")
        .containsOnly(3);

    Credentials stolen = rig.store().credentialsOf(name);
    byte[] secret = stolen.masterSecret();
    MasterKey base = new MasterKey(stolen.cipher(), secret, stolen.masterSalt(), null);
    List<byte[]> grant =
        open(base, stolen.senderId(), stolen.recipientId(), up.get(1), down.get(1));
    byte[] offer = CODEC.request((Request) up.get(1).message(), grant.get(0)).getPayload();
    Answer answer =
        Answer.decode(CODEC.response((Response) down.get(1).message(), grant.get(1)).getPayload());

    // Both derivations, the second with every value that the recording has for the result.
    List<byte[]> guesses = new ArrayList<>(List.of(new byte[32], NO_ID));
    guesses.add(null);
    guesses.add(answer.publicKey());
    guesses.add(Offers.decode(offer).publicKey());
    return guesses.stream()
        .flatMap(
            it ->
                open(
                    answer.masterKey(secret, it, offer),
                    answer.senderId(),
                    NO_ID,
                    up.get(2),
                    down.get(2))
                    .stream())
        .map(plaintext -> new String(plaintext, ISO_8859_1))
        .distinct()
        .toList();
  }

  private static List<byte[]> open(
      MasterKey master, byte[] deviceId, byte[] serverId, Datagram request, Datagram response) {
    SecurityContext server = SecurityContext.ephemeral(master, serverId, deviceId, KEYS);
    SecurityContext device = SecurityContext.ephemeral(master, deviceId, serverId, KEYS);
    Binding binding = server.bind(request.oscore().sequenceNumber());
    List<byte[]> plaintexts = new ArrayList<>();
    plaintexts.add(server.openRequest(binding, request.message().getPayload()));
    plaintexts.add(
        device.openResponse(binding, response.oscore(), response.message().getPayload()));
    plaintexts.removeIf(it -> it == null);
    return plaintexts;
  }

  @Test
  void theBaseSecretOpensARecordingOnlyIfItsGrantHadNoKeyExchange() throws CborException {
    assertThat(readRecordingOf("old", withoutKeyExchange("old")))
        .hasSize(2)
        .allMatch(it -> it.endsWith("my diary"));

    assertThat(readRecordingOf("new", rig.device("new"))).isEmpty();
  }

  @Test
  void aGrantCostsAtMostFortyBytesMoreEachWayAndARequestNone() {
    List<Integer> without = sizesOf(withoutKeyExchange("old"));
    List<Integer> with = sizesOf(rig.device("new"));

    assertThat(with.get(0) - without.get(0)).isBetween(32, 40);
    assertThat(with.get(1) - without.get(1)).isBetween(32, 40);
    assertThat(with.subList(2, 4)).isEqualTo(without.subList(2, 4));
    assertThat(with.get(1)).as("what the smallest client has room for").isLessThanOrEqualTo(128);
  }

  private List<Integer> sizesOf(Device device) {
    rig.network().sent().clear();
    device.post("echo", "x");
    return rig.network().sent().stream().skip(2).map(it -> it.bytes().length).toList();
  }

  private Puppet puppet(String name) {
    return new Puppet(rig, rig.enrol(name, Cipher.AES_256_GCM)).introduce();
  }

  private static Request offerWith(byte[] key) {
    return WellKnown.grantRequest(Offers.encode(new byte[] {1}, Rig.AES, key));
  }

  private static Request offer() {
    return offerWith(new EphemeralKey(new Random(1)).publicKey());
  }

  @Test
  void aKeyOfLowOrderGets400AndNoGrant() {
    Response reply = puppet("lamp").ask(offerWith(new byte[32]));

    assertThat(reply.getCode()).isEqualTo(ResponseCode.BAD_REQUEST);
    assertThat(reply.getPayloadString()).contains("low order");
    assertThat(rig.grants()).isEmpty();
  }

  @Test
  void aCopyOfAnOfferGetsTheSameAnswerAndTheSameOfferAnewAnotherKey() throws CborException {
    Puppet lamp = puppet("lamp");
    Puppet.Sealed sent = lamp.seal(offer());
    byte[] answer = lamp.ask(sent).getPayload();

    assertThat(lamp.ask(sent).getPayload()).isEqualTo(answer);
    assertThat(rig.inject(sent.datagram().sentFrom(rig.network().newAddress())))
        .noneMatch(Datagram::isProtected);
    assertThat(rig.grants()).hasSize(1);
    assertThat(Answer.decode(lamp.ask(offer()).getPayload()).publicKey())
        .isNotNull()
        .isNotEqualTo(Answer.decode(answer).publicKey());
  }

  @Test
  void anOfferThatIsForgedUnprovenRefusedOrOverItsRateCostsNoExchange() {
    Throttle throttle =
        new Throttle() {
          @Override
          public Duration delayFor(String device, InetSocketAddress address) {
            return Duration.ofSeconds(device.equals("hasty") ? 1 : 0);
          }
        };
    rig.restartServer(rig.store(), rig::placeOf, throttle);
    rig.exchangeKeysOn(exchanges::add);
    Puppet lamp = puppet("lamp");

    rig.inject(lamp.seal(offer()).datagram().forged());
    assertThat(new Puppet(rig, rig.enrol("new", Cipher.AES_256_GCM)).ask(offer()).getCode())
        .isEqualTo(ResponseCode.UNAUTHORIZED);
    assertThat(puppet("hasty").ask(offer()).getCode()).isEqualTo(ResponseCode.TOO_MANY_REQUESTS);
    rig.move("lamp", Rig.VAULT);
    assertThat(lamp.ask(offer()).getCode()).isEqualTo(ResponseCode.FORBIDDEN);
    assertThat(exchanges).isEmpty();

    rig.move("lamp", Rig.OFFICE);
    rig.inject(lamp.seal(offer()).datagram());
    assertThat(exchanges).hasSize(1);
  }

  @Test
  void aDeviceWhoseOfferWasOverItsRateIsNotCalledUnderItsBaseContext() {
    rig.restartServer(
        rig.store(),
        rig::placeOf,
        new Throttle() {
          @Override
          public Duration delayFor(String device, InetSocketAddress address) {
            return Duration.ofSeconds(1);
          }
        });
    Device lamp = rig.device("lamp");
    lamp.await(lamp.send(lamp.request(Code.POST, "echo", "x")));
    Caller server = rig.serverCalling("lamp");
    rig.network().sent().clear();

    Request command = server.send(server.request(Code.POST, "echo", "a private command"));

    assertThat(server.failureOf(command)).isEqualTo(Reason.NO_GRANT);
    assertThat(rig.network().sentTo(lamp.address())).isEmpty();
  }

  /** Returns the reply to an offer whose exchange waits until a change has been made. */
  private Response answerAfter(Puppet device, Runnable change) {
    rig.exchangeKeysOn(exchanges::add);
    Puppet.Sealed sent = device.seal(offer());
    assertThat(rig.inject(sent.datagram())).isEmpty();
    assertThat(rig.inject(sent.datagram())).as("a retransmission").isEmpty();
    change.run();
    rig.network().sent().clear();
    assertThat(exchanges).hasSize(1);
    exchanges.remove(0).run();
    rig.pause();
    return sent.open(rig.network().sentTo(device.address()).get(0));
  }

  @Test
  void theRulingIsMadeAgainAfterTheWait() throws CborException {
    Response moved = answerAfter(puppet("a"), () -> rig.move("a", Rig.HOME));
    Response blocked = answerAfter(puppet("b"), () -> rig.move("b", Rig.VAULT));
    Response removed = answerAfter(puppet("c"), () -> rig.store().remove("c"));

    assertThat(Answer.decode(moved.getPayload()).cipher()).isEqualTo(Cipher.AES_256_GCM);
    assertThat(blocked.getCode()).isEqualTo(ResponseCode.FORBIDDEN);
    assertThat(removed.getCode()).isEqualTo(ResponseCode.UNAUTHORIZED);
    assertThat(rig.grants()).containsExactly(Cipher.AES_256_GCM);
  }

  @Test
  void othersAreServedWhileAnExchangeWaitsAndTheWaitIsBounded() {
    Device other = rig.device("other");
    other.get("sensor");

    Response late =
        answerAfter(
            puppet("lamp"),
            () -> {
              assertThat(other.post("echo", "x").isSuccess()).isTrue();
              rig.time().advance(Duration.ofSeconds(11));
            });

    assertThat(late.getCode()).isEqualTo(ResponseCode.TOO_MANY_REQUESTS);
    assertThat(late.getOptions().getMaxAge()).isOne();
  }

  private Set<String> secretsIn(Object... roots) {
    return new ObjectGraph(roots).addKeysTo(new SecretSearch());
  }

  @Test
  void noPrivateKeyOutlivesItsOfferHoweverThatEnds() {
    rig.exchangeKeysOn(exchanges::add);
    Device lamp = rig.device("lamp");
    lamp.send(lamp.request(Code.GET, "sensor", ""));
    rig.pause();
    assertThat(secretsIn(lamp.client())).contains("EphemeralKey.privateKey");

    exchanges.remove(0).run();
    rig.pause();
    assertThat(lamp.client().cipher()).isPresent();
    assertThat(secretsIn(lamp.client(), rig.server()))
        .doesNotContain("EphemeralKey.privateKey", "MasterKey.secret");

    lamp.client().networkChanged();
    rig.pause();
    rig.time().advance(Duration.ofMinutes(3));
    assertThat(secretsIn(lamp.client())).as("unanswered").doesNotContain("EphemeralKey.privateKey");

    lamp.client().networkChanged();
    lamp.kill();
    assertThat(secretsIn(lamp.client())).as("closed").doesNotContain("EphemeralKey.privateKey");
  }
}
