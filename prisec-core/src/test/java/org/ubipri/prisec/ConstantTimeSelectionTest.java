package org.ubipri.prisec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.Fixtures.FLOOR_128;
import static org.ubipri.prisec.Fixtures.figure;
import static org.ubipri.prisec.cipher.Cipher.AES_128_GCM;
import static org.ubipri.prisec.cipher.Cipher.ASCON_AEAD128;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.device.Capabilities;
import org.ubipri.prisec.internal.backend.Backend;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.backend.RawKey;
import org.ubipri.prisec.internal.wiring.Wiring;

/** The profile's AES figure is of a backend that a constant-time policy bars. */
class ConstantTimeSelectionTest {
  private final Backend bouncyCastle = Backends.load(NativeMode.OFF).route(ASCON_AEAD128, 64);
  @TempDir Path home;

  @Test
  void theFigureCountsWhileAnAllowedBackendServesTheCipher() throws IOException {
    assertThat(selectWith(bouncyCastle, new Steady(bouncyCastle))).isEqualTo(AES_128_GCM);
  }

  @Test
  void theFigureDoesNotLetTheBarredBackendRun() throws IOException {
    assertThat(selectWith(bouncyCastle)).isEqualTo(ASCON_AEAD128);
  }

  private Cipher selectWith(Backend... backends) throws IOException {
    Files.writeString(
        Files.createDirectory(home.resolve("profiles")).resolve("here.json"),
        Fixtures.profileText(
            "here",
            Capabilities.detect().fingerprint(),
            figure(AES_128_GCM, "bouncy-castle", 100, 0),
            figure(ASCON_AEAD128, "bouncy-castle", 900, 0)));
    return Wiring.choose(Prisec.builder(), Backends.of(List.of(backends)))
        .home(home)
        .policy(Fixtures.policy("\"constantTime\": true"))
        .build()
        .select(FLOOR_128)
        .cipher();
  }

  /** Stands in for a constant-time AES kernel. */
  private record Steady(Backend real) implements Backend {
    @Override
    public String name() {
      return "steady";
    }

    @Override
    public boolean supports(Cipher cipher) {
      return cipher == AES_128_GCM;
    }

    @Override
    public boolean isConstantTime(Cipher cipher) {
      return true;
    }

    @Override
    public double estimatedNanos(Cipher cipher, int messageBytes) {
      return 1;
    }

    @Override
    public RawKey rawKey(Cipher cipher, byte[] key) {
      return real.rawKey(cipher, key);
    }
  }
}
