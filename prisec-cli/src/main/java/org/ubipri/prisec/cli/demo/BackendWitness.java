package org.ubipri.prisec.cli.demo;

import java.util.stream.Stream;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.internal.backend.Backend;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.backend.RawKey;

/** Notes which backend sealed last, so that the demo shows what ran and not what should have. */
final class BackendWitness {
  private volatile String last = "none";

  /** The same backends, routed in the same way. */
  Backends watch(Backends backends) {
    return Backends.of(
        Stream.of(Cipher.values())
            .flatMap(cipher -> backends.available(cipher).stream())
            .distinct()
            .<Backend>map(Watched::new)
            .toList());
  }

  String last() {
    return last;
  }

  private final class Watched implements Backend {
    private final Backend backend;

    Watched(Backend backend) {
      this.backend = backend;
    }

    @Override
    public String name() {
      return backend.name();
    }

    @Override
    public boolean supports(Cipher cipher) {
      return backend.supports(cipher);
    }

    @Override
    public boolean isConstantTime(Cipher cipher) {
      return backend.isConstantTime(cipher);
    }

    @Override
    public double estimatedNanos(Cipher cipher, int messageBytes) {
      return backend.estimatedNanos(cipher, messageBytes);
    }

    @Override
    public RawKey rawKey(Cipher cipher, byte[] key) {
      RawKey real = backend.rawKey(cipher, key);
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
          last = name();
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
  }
}
