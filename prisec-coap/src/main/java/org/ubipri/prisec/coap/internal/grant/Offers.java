package org.ubipri.prisec.coap.internal.grant;

import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.device.Architecture;
import org.ubipri.prisec.device.HardwareClass;
import org.ubipri.prisec.device.Simd;
import org.ubipri.prisec.device.Support;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.cbor.CborException;
import org.ubipri.prisec.internal.cbor.CborReader;
import org.ubipri.prisec.internal.cbor.CborWriter;
import org.ubipri.prisec.internal.kdf.EphemeralKey;
import org.ubipri.prisec.selection.ForwardSecrecy;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.Offer;

/**
 * The wire form of an offer. Keys, ciphers and names that this version does not know are passed
 * over, so that a newer device can still talk to an older server.
 */
public final class Offers {
  private static final int MAX_BYTES = 512;
  private static final int MAX_NONCE_BYTES = 32;
  private static final int HARDWARE_ITEMS = 4;

  private static final int NONCE = 1;
  private static final int CIPHERS = 2;
  private static final int PROFILE = 3;
  private static final int HARDWARE = 4;
  private static final int MESSAGE_BYTES = 5;
  private static final int ON_BATTERY = 6;
  private static final int MIN_KEY_BITS = 7;
  private static final int PUBLIC_KEY = 8;
  private static final int ASKS_FOR_NAME = 9;

  /** What a device offers, and whether it wants its grant named. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Received(Offer offer, byte @Nullable [] publicKey, boolean asksForName) {}

  private Offers() {}

  public static byte[] encode(byte[] nonce, Offer offer, byte @Nullable [] publicKey) {
    int entries = 7 + (offer.profileId().isPresent() ? 1 : 0) + (publicKey == null ? 0 : 1);
    CborWriter out = new CborWriter().map(entries).integer(NONCE).bytes(nonce);
    out.integer(CIPHERS).array(offer.ciphers().size());
    offer.ciphers().forEach(cipher -> out.integer(cipher.coseId()));
    offer.profileId().ifPresent(id -> out.integer(PROFILE).text(id));
    HardwareClass hardware = offer.hardwareClass();
    out.integer(HARDWARE)
        .array(HARDWARE_ITEMS)
        .text(hardware.architecture().toString())
        .text(hardware.hardwareAes().toString())
        .text(hardware.carrylessMultiply().toString())
        .text(hardware.simd().toString());
    out.integer(MESSAGE_BYTES).integer(offer.messageBytes());
    out.integer(ON_BATTERY).bool(offer.objective().orElse(Objective.SPEED) == Objective.ENERGY);
    out.integer(MIN_KEY_BITS).integer(offer.minKeyBits());
    if (publicKey != null) {
      out.integer(PUBLIC_KEY).bytes(publicKey);
    }
    return out.integer(ASKS_FOR_NAME).bool(true).toBytes();
  }

  public static Received decode(byte[] encoded) throws CborException {
    if (encoded.length > MAX_BYTES) {
      throw new CborException("expected at most " + MAX_BYTES + " bytes");
    }
    CborReader in = new CborReader(encoded);
    Offer offer = Offer.any();
    byte[] publicKey = null;
    boolean asksForName = false;
    Set<Integer> keys = new HashSet<>();
    for (int entries = in.map(); entries > 0; entries--) {
      int key = in.integer(Integer.MIN_VALUE, Integer.MAX_VALUE);
      if (!keys.add(key)) {
        throw new CborException("key " + key + " is there twice");
      }
      try {
        if (key == ASKS_FOR_NAME) {
          asksForName = in.bool();
        } else if (key == PUBLIC_KEY) {
          publicKey = in.bytes(EphemeralKey.BYTES, EphemeralKey.BYTES);
        } else {
          offer = withEntry(offer, key, in);
        }
      } catch (InvalidInputException e) {
        throw new CborException("key " + key + " has a value out of range");
      }
    }
    in.end();
    if (!keys.contains(NONCE) || !keys.contains(CIPHERS)) {
      throw new CborException("expected a nonce and ciphers");
    }
    return new Received(
        offer.withForwardSecrecy(
            publicKey == null ? ForwardSecrecy.NONE : ForwardSecrecy.PREFERRED),
        publicKey,
        asksForName);
  }

  /** Whether a cipher is one that the device offered, at or above its own floor. */
  public static boolean includes(Offer offer, Cipher cipher) {
    return offer.ciphers().contains(cipher) && cipher.keyBits() >= offer.minKeyBits();
  }

  private static Offer withEntry(Offer offer, int key, CborReader in) throws CborException {
    return switch (key) {
      case CIPHERS -> offer.withCiphers(ciphers(in));
      case PROFILE -> offer.withProfileId(in.text());
      case HARDWARE -> offer.withHardwareClass(hardware(in));
      case MESSAGE_BYTES -> offer.withMessageBytes(in.integer(1, Integer.MAX_VALUE));
      case ON_BATTERY -> offer.withObjective(in.bool() ? Objective.ENERGY : Objective.SPEED);
      case MIN_KEY_BITS -> offer.withMinKeyBits(in.integer(0, Integer.MAX_VALUE));
      case NONCE -> {
        in.bytes(1, MAX_NONCE_BYTES);
        yield offer;
      }
      default -> {
        in.skip();
        yield offer;
      }
    };
  }

  private static Set<Cipher> ciphers(CborReader in) throws CborException {
    Set<Cipher> ciphers = EnumSet.noneOf(Cipher.class);
    for (int items = in.array(); items > 0; items--) {
      Cipher.byCoseId(in.integer()).ifPresent(ciphers::add);
    }
    return ciphers;
  }

  private static HardwareClass hardware(CborReader in) throws CborException {
    int items = in.array();
    if (items < HARDWARE_ITEMS) {
      throw new CborException("expected " + HARDWARE_ITEMS + " facts about the hardware");
    }
    HardwareClass hardware =
        new HardwareClass(
            named(in.text(), Architecture.UNKNOWN),
            named(in.text(), Support.UNKNOWN),
            named(in.text(), Support.UNKNOWN),
            named(in.text(), Simd.UNKNOWN));
    for (int i = HARDWARE_ITEMS; i < items; i++) {
      in.skip();
    }
    return hardware;
  }

  private static <E extends Enum<E>> E named(String name, E unknown) {
    for (E value : unknown.getDeclaringClass().getEnumConstants()) {
      if (value.toString().equals(name)) {
        return value;
      }
    }
    return unknown;
  }
}
