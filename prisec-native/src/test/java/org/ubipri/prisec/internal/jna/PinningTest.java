package org.ubipri.prisec.internal.jna;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.backend.RawKey;

/** Pinned arrays must not keep the collector from a small heap that many threads fill. */
class PinningTest {
  private static final int THREADS = 64;
  private static final int BYTES = 64 << 10;

  @Test
  void manyThreadsWithLongMessagesNeverRunOutOfMemory() throws Exception {
    Subject.assumeNative();
    Probe.Result result =
        Probe.execute(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx128m",
                "-XX:+UseG1GC",
                "-cp",
                System.getProperty("java.class.path"),
                Load.class.getName()));
    assertThat(result.lines()).noneMatch(line -> line.matches(".*(GCLocker|Error|Exception).*"));
    assertThat(result.status()).isZero();
  }

  static final class Load {
    private Load() {}

    public static void main(String[] arguments) {
      RawKey key = Backends.load(NativeMode.REQUIRED).rawKey(Cipher.AES_128_GCM, new byte[16]);
      byte[] plain = new byte[BYTES];
      byte[] expected = seal(key, plain);
      long end = System.nanoTime() + Duration.ofSeconds(3).toNanos();
      Runnable work =
          () -> {
            while (System.nanoTime() < end) {
              if (!Arrays.equals(seal(key, plain), expected)) {
                throw new AssertionError("Pinning and copying give different bytes");
              }
            }
          };
      for (int i = 0; i < THREADS; i++) {
        new Thread(work).start();
      }
    }

    private static byte[] seal(RawKey key, byte[] plain) {
      byte[] sealed = new byte[BYTES + 16];
      key.seal(new byte[12], new byte[0], plain, 0, BYTES, sealed, 0);
      return sealed;
    }
  }
}
