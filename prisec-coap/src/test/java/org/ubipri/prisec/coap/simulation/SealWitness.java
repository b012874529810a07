package org.ubipri.prisec.coap.simulation;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.internal.backend.Backend;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.backend.RawKey;

/** The only backend in a simulation. It sees every key, nonce and plaintext that anyone seals. */
final class SealWitness implements Backend {
  private static final Backends REAL = Backends.load(NativeMode.OFF);

  private final Set<String> used = new HashSet<>();
  private final List<String> repeats = new ArrayList<>();
  private BiConsumer<Cipher, String> onSeal;

  /** Runs the self-tests, whose keys are fixed, and only then starts to record. */
  Backends start(BiConsumer<Cipher, String> observer) {
    Backends backends = Backends.of(List.of(this));
    Stream.of(Cipher.values()).forEach(backends::available);
    onSeal = observer;
    return backends;
  }

  List<String> repeats() {
    return repeats;
  }

  int seals() {
    return used.size();
  }

  @Override
  public RawKey rawKey(Cipher cipher, byte[] key) {
    RawKey real = REAL.rawKey(cipher, key);
    String keyHex = HexFormat.of().formatHex(key);
    return new RawKey(cipher, key) {
      @Override
      protected void encrypt(
          byte[] nonce,
          byte[] aad,
          byte[] in,
          int inOffset,
          int length,
          byte[] out,
          int outOffset) {
        if (onSeal != null) {
          String pair = keyHex + "/" + HexFormat.of().formatHex(nonce);
          if (!used.add(pair)) {
            repeats.add(pair);
          }
          onSeal.accept(cipher, new String(in, inOffset, length, ISO_8859_1));
        }
        real.seal(nonce, aad, in, inOffset, length, out, outOffset);
      }

      @Override
      protected boolean decrypt(
          byte[] nonce,
          byte[] aad,
          byte[] in,
          int inOffset,
          int length,
          byte[] out,
          int outOffset) {
        return real.open(nonce, aad, in, inOffset, length + cipher.tagBytes(), out, outOffset);
      }

      @Override
      public void close() {
        real.close();
      }
    };
  }

  @Override
  public String name() {
    return "witness";
  }

  @Override
  public boolean supports(Cipher cipher) {
    return cipher.family() == Cipher.Family.AES || cipher.family() == Cipher.Family.CHACHA20;
  }

  @Override
  public boolean isConstantTime(Cipher cipher) {
    return false;
  }

  @Override
  public double estimatedNanos(Cipher cipher, int messageBytes) {
    return 1;
  }
}
