package org.ubipri.prisec.internal.jna;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.jna.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.Cipher.Family;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.internal.backend.Backend;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.backend.RawKey;

/** The implementations that should run do run, so that a fallback cannot hide a broken one. */
class DispatchTest {

  @ParameterizedTest
  @EnumSource
  void everyJavaBackendPassesItsSelfTest(Cipher cipher) {
    List<String> expected =
        switch (cipher.family()) {
          case AES, CHACHA20 -> List.of("jdk", "bouncy-castle");
          case SPECK128, ACORN -> List.of("java");
          default -> List.of("bouncy-castle");
        };
    assertThat(Backends.load(NativeMode.OFF).available(cipher))
        .extracting(Backend::name)
        .isEqualTo(expected);
  }

  @EverySubject
  void aKeyIsServedByTheCodeThatWasAskedFor(Subject subject) {
    try (RawKey key = subject.key()) {
      if (subject.backend() instanceof NativeBackend backend) {
        assertThat(((NativeKey) key).implementation()).isEqualTo(backend.implementation());
      } else {
        assertThat(key).isNotInstanceOf(NativeKey.class);
      }
    }
  }

  /** Under emulation, /proc describes the host, so the test is told the levels instead. */
  @Test
  void everyLevelOfThisProcessorIsOffered() throws IOException {
    Subject.assumeNative();
    String told = System.getProperty("prisec.test.levels");
    assertThat(NativeProvider.kernelLevels(Library.get()))
        .extracting(NativeBackend::implementation)
        .isEqualTo(told == null ? levelsByCpuinfo() : List.of(told.split(",", -1)));
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "ACORN_128")
  void theBestKernelServesCoapSizedMessages(Cipher cipher) {
    Subject.assumeNative();
    List<NativeBackend> levels = NativeProvider.kernelLevels(Library.get());
    NativeBackend best = levels.get(levels.size() - 1);
    boolean isAes = cipher.family() == Family.AES || cipher.family() == Family.AES_CCM;
    assumeTrue(levels.size() > 1 && (!isAes || best.supports(Cipher.AES_128_GCM)));

    Backends backends = Backends.load(NativeMode.REQUIRED);

    for (int size : new int[] {0, 64, 1024}) {
      assertThat(backends.route(cipher, size))
          .isInstanceOfSatisfying(
              NativeBackend.class,
              backend -> assertThat(backend.implementation()).isEqualTo(best.implementation()));
    }
  }

  private static List<String> levelsByCpuinfo() throws IOException {
    Set<String> flags =
        Set.copyOf(List.of(Files.readString(Path.of("/proc/cpuinfo")).split("\\s+", -1)));
    List<String> levels = new ArrayList<>(List.of("portable"));
    if (Platform.ARCH.equals("x86-64") && flags.containsAll(Set.of("avx2", "bmi2", "pclmulqdq"))) {
      levels.add("avx2");
      if (flags.containsAll(Set.of("avx512bw", "avx512vl", "vaes", "vpclmulqdq"))) {
        levels.add("avx512");
      }
    } else if (Platform.ARCH.equals("aarch64")) {
      levels.add("neon");
      if (flags.contains("pmull")) {
        levels.add("neon-crypto");
      }
    }
    return levels;
  }
}
