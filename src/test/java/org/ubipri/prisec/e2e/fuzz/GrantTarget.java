package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.require;
import static org.ubipri.prisec.e2e.fuzz.Checks.requireFitMessage;

import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.coap.internal.grant.Answer;
import org.ubipri.prisec.coap.internal.grant.Offers;
import org.ubipri.prisec.coap.internal.grant.Signal;
import org.ubipri.prisec.error.RefusedException;
import org.ubipri.prisec.internal.cbor.CborException;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.ForwardSecrecy;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.Offer;

/** Reads the input as an offer, an answer and a signal. */
final class GrantTarget implements Target {
  private static final byte[] NONCE = {1};
  private static final byte[] KEY = HexFormat.of().parseHex("09" + "00".repeat(31));
  private static final AccessContext PLACE =
      AccessContext.of(AccessLevel.BASIC, Environment.PRIVATE);

  private final Prisec server =
      Prisec.builder().nativeMode(NativeMode.OFF).home(Inputs.scratch()).build();

  GrantTarget() throws IOException {}

  @Override
  public Syntax syntax() {
    return Syntax.CBOR;
  }

  @Override
  public List<byte[]> samples() {
    Offer phone = Offer.any().withHardwareClass(Profile.named("redmi-note-3").hardwareClass());
    return List.of(
        Offers.encode(NONCE, phone.withMinKeyBits(192).withObjective(Objective.ENERGY), KEY),
        Offers.encode(NONCE, Offer.any().withProfileId("esp8266").withCiphersNamed("Ascon"), null),
        Answer.of(new byte[16], Cipher.AES_128_GCM, Duration.ofHours(1), new byte[4], 7L, null)
            .encoded(),
        Answer.of(new byte[16], Cipher.AES_256_GCM, Duration.ofHours(1), new byte[4], 7L, KEY)
            .encoded(),
        Signal.renew(),
        Signal.held(new byte[Signal.TICKET_BYTES]),
        Signal.lost(),
        Signal.blocked(true),
        Signal.needsForwardSecrecy(128, true),
        Signal.floor(256, false));
  }

  @Override
  public boolean test(byte[] input) throws CborException {
    return testOffer(input) || testAnswer(input) || testSignal(input);
  }

  private boolean testOffer(byte[] input) throws CborException {
    Offers.Received received;
    try {
      received = Offers.decode(input);
    } catch (CborException refusal) {
      requireFitMessage(refusal.getMessage());
      return false;
    }
    Offer offer = received.offer();
    byte[] key = received.publicKey();
    require(
        (offer.forwardSecrecy() == ForwardSecrecy.NONE) == (key == null),
        "forward secrecy without a key");
    require(key == null || key.length == KEY.length, "a key of another size");
    // The encoder always states the objective.
    Offer stated = offer.withObjective(offer.objective().orElse(Objective.SPEED));
    Offers.Received again = Offers.decode(Offers.encode(NONCE, offer, key));
    require(
        again.offer().equals(stated) && Arrays.equals(again.publicKey(), key),
        "an offer has changed");
    try {
      Decision decision = server.selectFor(PLACE, offer);
      require(Offers.includes(offer, decision.cipher()), "the cipher was not offered");
      require(server.policy().permits(PLACE, decision.cipher()), "an offer lowered the floor");
      requireFitMessage(decision.reason());
    } catch (RefusedException refusal) {
      requireFitMessage(refusal.getMessage());
    }
    return true;
  }

  private static boolean testAnswer(byte[] input) throws CborException {
    Answer answer;
    try {
      answer = Answer.decode(input);
    } catch (CborException refusal) {
      requireFitMessage(refusal.getMessage());
      return false;
    }
    require(answer.lifetime().toSeconds() > 0, "a grant has no lifetime");
    byte[] key = answer.publicKey();
    require(key == null || key.length == KEY.length, "a key of another size");
    Answer again =
        Answer.decode(
            Answer.of(
                    new byte[16],
                    answer.cipher(),
                    answer.lifetime(),
                    answer.senderId(),
                    answer.name(),
                    answer.publicKey())
                .encoded());
    require(
        again.cipher() == answer.cipher()
            && again.lifetime().equals(answer.lifetime())
            && Objects.equals(again.name(), answer.name())
            && Arrays.equals(again.publicKey(), answer.publicKey())
            && Arrays.equals(again.senderId(), answer.senderId()),
        "an answer has changed");
    return true;
  }

  private static boolean testSignal(byte[] input) {
    Signal signal = Signal.decode(input);
    if (signal == null) {
      return false;
    }
    require(Signal.isResembledBy(input), "an application could send this signal unnoticed");
    require((signal.kind() == Signal.Kind.HELD) == (signal.ticket() != null), "a stray ticket");
    return true;
  }
}
