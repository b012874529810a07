package org.ubipri.prisec.internal.backend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.internal.backend.FakeBackend.CIPHER;

import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Fixtures;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.backend.FakeBackend.Fault;
import org.ubipri.prisec.profile.Profile;

class MeasuredRoutingTest {
  private static final Profile CROSSING =
      Fixtures.profile(line("small", 100, 10), line("large", 1000, 1), line("broken", 1, 0.1));

  private final FakeBackend small = new FakeBackend("small", bytes -> 2, Fault.NONE);
  private final FakeBackend large = new FakeBackend("large", bytes -> 1, Fault.NONE);

  private static String line(String backend, double perMessage, double perByte) {
    return """
        {"cipher": "%s", "backend": "%s", "time": {"origin": "measured", "source": "test",
         "unit": "ns", "line": {"perMessage": %s, "perByte": %s}}}"""
        .formatted(CIPHER, backend, perMessage, perByte);
  }

  @Test
  void eachMessageGoesToTheBackendThatWasFastestAtItsSize() {
    Backends builtIn = Backends.of(List.of(small, large));
    assertThat(builtIn.route(CIPHER, 16)).isSameAs(large);

    try (RawKey key = builtIn.routedBy(CROSSING).rawKey(CIPHER, new byte[32])) {
      small.log.clear();
      large.log.clear();
      for (int bytes : new int[] {0, 64, 128, 5000}) {
        byte[] nonce = ByteBuffer.allocate(12).putInt(bytes + 1).array();
        key.seal(nonce, new byte[0], new byte[bytes], 0, bytes, new byte[bytes + 16], 0);
      }
      assertThat(small.log).containsExactly("expand", "seal 0", "seal 64");
      assertThat(large.log).containsExactly("expand", "seal 128", "seal 5000");
    }
  }

  @Test
  void builtInCostsStayIfABackendWasNotMeasured() {
    Backend newcomer = new FakeBackend("newcomer", bytes -> 0.5, Fault.NONE);
    Backends backends = Backends.of(List.of(small, large, newcomer)).routedBy(CROSSING);
    assertThat(backends.isRoutedByProfile(CIPHER)).isFalse();
    assertThat(backends.route(CIPHER, 16)).isSameAs(newcomer);
  }

  @Test
  void noFigureLetsInABackendThatIsFaultyOrBarred() {
    Backend broken = new FakeBackend("broken", bytes -> 9, Fault.WRONG_TAG);
    Backends backends = Backends.of(List.of(small, large, broken)).routedBy(CROSSING);
    assertThat(backends.route(CIPHER, 16)).isSameAs(small);
    assertThat(backends.names(CIPHER)).containsExactly("small", "large");
    assertThatThrownBy(() -> backends.constantTimeOnly().route(CIPHER, 16))
        .isInstanceOf(UnavailableException.class);
  }
}
