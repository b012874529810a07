package org.ubipri.prisec.comparison;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.comparison.Cell.Task;
import org.ubipri.prisec.comparison.Peers.Sealer;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.backend.RawKey;

/** The work of one cell, ready to be repeated. Every seal has a new nonce. */
final class Work {
  static final String HARDWARE_AES_PROPERTY = "prisec.comparison.hardwareAes";
  private static final int OSCORE_AAD_BYTES = 25;

  private final ByteBuffer nonce;
  private final byte[] in;
  private final byte[] out;
  private final Sealer action;
  private int counter;

  Work(Backends backends, Cipher cipher, Cell cell) throws Exception {
    nonce = ByteBuffer.wrap(random(cipher.nonceBytes()));
    in = random(cell.bytes());
    out = new byte[in.length + cipher.tagBytes()];
    byte[] key = random(cipher.keyBytes());
    boolean hasAad = cell.task() == Task.SEAL_WITH_AAD || cell.task() == Task.FIRST_SEAL;
    byte[] aad = random(hasAad ? OSCORE_AAD_BYTES : 0);
    RawKey routed = backends.rawKey(cipher, key);
    Sealer prisec = sealer(routed, aad);
    action =
        switch (cell.task()) {
          case SEAL ->
              cell.contender().equals(Cell.PRISEC)
                  ? prisec
                  : Peers.sealer(cell.contender(), cipher, key);
          case OPEN -> opener(routed, aad);
          case SEAL_WITH_AAD -> sealer(only(backends, cipher, cell).rawKey(cipher, key), aad);
          case FIRST_SEAL -> firstSealer(only(backends, cipher, cell), cipher, key, aad);
        };
    if (cell.task() != Task.OPEN) {
      requireSameBytes(prisec, cell);
    }
  }

  static Backends loadBackends() {
    return "off".equals(System.getProperty(HARDWARE_AES_PROPERTY))
        ? Backends.loadWithoutHardwareAes(NativeMode.REQUIRED)
        : Backends.load(NativeMode.REQUIRED);
  }

  byte[] run() throws Exception {
    action.seal(nonce.putInt(0, counter++).array(), in, out);
    return out;
  }

  private void requireSameBytes(Sealer prisec, Cell cell) throws Exception {
    byte[] expected = new byte[run().length];
    prisec.seal(nonce.array(), in, expected);
    if (!Arrays.equals(expected, out)) {
      throw new IllegalStateException(cell + " does not give PRISEC's bytes");
    }
  }

  private static Sealer sealer(RawKey key, byte[] aad) {
    return (nonce, in, out) -> key.seal(nonce, aad, in, 0, in.length, out, 0);
  }

  private static Sealer firstSealer(Backends backends, Cipher cipher, byte[] bytes, byte[] aad) {
    return (nonce, in, out) -> {
      try (RawKey key = backends.rawKey(cipher, bytes)) {
        key.seal(nonce, aad, in, 0, in.length, out, 0);
      }
    };
  }

  /** Opens one sealed message again and again. */
  private Sealer opener(RawKey key, byte[] aad) {
    byte[] sealedNonce = nonce.array().clone();
    byte[] sealed = new byte[out.length];
    key.seal(sealedNonce, aad, in, 0, in.length, sealed, 0);
    return (unusedNonce, unusedIn, opened) -> {
      if (!key.open(sealedNonce, aad, sealed, 0, sealed.length, opened, 0)) {
        throw new IllegalStateException("A genuine message did not open");
      }
    };
  }

  private static Backends only(Backends backends, Cipher cipher, Cell cell) {
    return Backends.of(
        List.of(
            backends.available(cipher).stream()
                .filter(backend -> backend.name().equals(cell.contender()))
                .findFirst()
                .orElseThrow()));
  }

  private static byte[] random(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }
}
