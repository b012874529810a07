package org.ubipri.prisec.internal.backend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.ubipri.prisec.internal.backend.FakeBackend.CIPHER;

import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.backend.FakeBackend.Fault;

class BackendsTest {
  private static final byte[] NONCE = new byte[12];
  private static final byte[] NO_AAD = {};

  private final FakeBackend fast = new FakeBackend("fast", bytes -> 0, Fault.NONE);

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
  void aFaultyBackendNeverServes(Fault fault) {
    BackendProvider faulty = hardwareAes -> List.of(new FakeBackend("faulty", bytes -> 0, fault));

    Backends backends = load(NativeMode.AUTO, faulty);

    assertThat(names(backends, CIPHER)).containsExactly("jdk", "bouncy-castle");
    assertThat(backends.obstacles(CIPHER)).containsExactly(entry("faulty", "failed its self-test"));
    assertThat(backends.problems()).singleElement().asString().contains("faulty", "" + CIPHER);
    assertThatThrownBy(() -> load(NativeMode.REQUIRED, faulty))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("faulty failed its self-test");
  }

  @Test
  void aSoundNativeBackendServesUnlessTheModeIsOff() {
    BackendProvider provider = hardwareAes -> List.of(fast);

    assertThat(names(load(NativeMode.OFF, provider), CIPHER)).doesNotContain("fast");
    assertThat(fast.log).isEmpty();
    for (NativeMode mode : List.of(NativeMode.AUTO, NativeMode.REQUIRED)) {
      assertThat(load(mode, provider).route(CIPHER, 64)).isSameAs(fast);
      assertThat(load(mode, provider).problems()).isEmpty();
    }
  }

  @Test
  void aProviderThatFailsCostsSpeedInAutoAndIsAnErrorWhenRequired() {
    BackendProvider unavailable =
        hardwareAes -> {
          throw new UnavailableException("The cause.");
        };
    BackendProvider unlinkable =
        hardwareAes -> {
          throw new NoClassDefFoundError("The cause.");
        };
    BackendProvider buggy =
        hardwareAes -> {
          throw new SecurityException("The cause.");
        };
    for (BackendProvider provider : List.of(unavailable, unlinkable, buggy)) {
      Backends backends = load(NativeMode.AUTO, provider);
      assertThat(backends.problems()).singleElement().asString().contains("The cause.");
      assertThat(Cipher.values()).allMatch(cipher -> !backends.available(cipher).isEmpty());
      assertThatThrownBy(() -> load(NativeMode.REQUIRED, provider))
          .isInstanceOf(UnavailableException.class)
          .hasMessageContaining("The cause.");
    }
  }

  @Test
  void withoutTheNativeJarOnlyTheRequiredModeMinds() {
    assertThat(Backends.load(NativeMode.AUTO).problems()).isEmpty();
    assertThatThrownBy(() -> Backends.load(NativeMode.REQUIRED))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("Add prisec-native");
  }

  @Test
  void eachMessageGoesToTheCheapestBackendWhichExpandsTheKeyOnFirstUse() {
    FakeBackend small = new FakeBackend("small", bytes -> bytes, Fault.NONE);
    FakeBackend large = new FakeBackend("large", bytes -> 1000, Fault.NONE);
    Backends backends = Backends.of(List.of(large, small));
    RawKey key = backends.rawKey(CIPHER, new byte[32]);
    small.log.clear();
    large.log.clear();
    byte[] message = new byte[5000];

    key.seal(NONCE, NO_AAD, message, 0, 64, message, 0);
    assertThat(key.open(NONCE, NO_AAD, message, 0, 80, message, 0)).isTrue();
    assertThat(large.log).isEmpty();
    key.seal(NONCE, NO_AAD, ByteBuffer.allocateDirect(4096), ByteBuffer.wrap(message));
    key.close();

    assertThat(small.log).containsExactly("expand", "seal 64", "open 64", "close");
    assertThat(large.log).containsExactly("expand", "seal 4096", "close");
    assertThat(backends.route(CIPHER, 0)).isSameAs(small);
    assertThat(backends.route(CIPHER, Integer.MAX_VALUE)).isSameAs(large);
    assertThatIllegalStateException()
        .isThrownBy(() -> key.seal(NONCE, NO_AAD, message, 0, 64, message, 0));
  }

  @Test
  void aBackendThatNeverWinsIsNotEvenTestedUnlessTheWinnerFails() {
    FakeBackend slow = new FakeBackend("slow", bytes -> 1, Fault.NONE);
    FakeBackend faulty = new FakeBackend("faulty", bytes -> 0, Fault.WRONG_TAG);

    assertThat(Backends.of(List.of(slow, fast)).route(CIPHER, 64)).isSameAs(fast);
    assertThat(slow.log).isEmpty();
    assertThat(Backends.of(List.of(slow, faulty)).route(CIPHER, 64)).isSameAs(slow);
    assertThat(slow.log).isNotEmpty();
    assertThatThrownBy(() -> Backends.of(List.of(faulty)).route(CIPHER, 64))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("failed its self-test");
  }

  @Test
  void theConstantTimeViewRefusesRatherThanFallBack() {
    Backends view = load(NativeMode.AUTO, hardwareAes -> List.of(fast)).constantTimeOnly();

    assertThat(names(view, CIPHER)).containsExactly("jdk", "bouncy-castle");
    assertThat(view.obstacles(CIPHER)).containsExactly(entry("fast", "not constant-time"));
    assertThatThrownBy(() -> view.rawKey(Cipher.TWOFISH_128_GCM, new byte[16]))
        .isInstanceOf(UnavailableException.class)
        .hasMessage("No constant-time backend serves Twofish-128-GCM here.");
  }

  @Test
  void withoutHardwareAesTheJdkLeavesAesAlone() {
    Backends backends = Backends.loadWithoutHardwareAes(NativeMode.OFF);

    assertThat(names(backends, Cipher.AES_128_GCM)).containsExactly("bouncy-castle");
    assertThat(backends.obstacles(Cipher.AES_128_GCM)).containsOnlyKeys("jdk");
    assertThat(names(backends, CIPHER)).contains("jdk");
  }

  @Test
  void theJdksAesIsPreferredOnlyWhereTheProcessorHelpsIt() {
    for (boolean accelerated : new boolean[] {true, false}) {
      Backends backends =
          Backends.of(List.of(new JdkBackend(true, () -> accelerated), new BouncyCastleBackend()));
      assertThat(backends.route(Cipher.AES_128_GCM, 1024).name())
          .isEqualTo(accelerated ? "jdk" : "bouncy-castle");
    }
  }

  private static Backends load(NativeMode mode, BackendProvider provider) {
    return Backends.load(mode, true, List.of(provider));
  }

  private static List<String> names(Backends backends, Cipher cipher) {
    return backends.available(cipher).stream().map(Backend::name).toList();
  }
}
