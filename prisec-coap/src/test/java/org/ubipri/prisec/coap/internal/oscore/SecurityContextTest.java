package org.ubipri.prisec.coap.internal.oscore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.cbor.CborWriter;

class SecurityContextTest {
  private static final byte[] CLIENT = {1};
  private static final byte[] SERVER = {};
  private static final MasterKey MASTER =
      new MasterKey(Cipher.AES_128_GCM, new byte[32], new byte[0], null);

  private final KeyCache keys = new KeyCache(Backends.load(NativeMode.OFF));

  private static byte[] buffer() {
    return new byte[1 + 16];
  }

  private static Reason reasonOf(Runnable action) {
    return catchThrowableOfType(ProtectionException.class, action::run).reason();
  }

  @Test
  void aRequestsNonceServesOneResponseAndOnlyAfterTheWindowAcceptedIt() {
    SecurityContext server = SecurityContext.ephemeral(MASTER, SERVER, CLIENT, keys);
    Binding request = server.bind(7);
    Binding replay = server.bind(7);

    assertThat(server.protectResponse(request, false, buffer())).isNotEmpty();
    assertThat(server.accept(request)).isTrue();
    assertThat(server.accept(replay)).isFalse();

    assertThat(server.protectResponse(replay, false, buffer())).isNotEmpty();
    assertThat(server.protectResponse(request, false, buffer())).isEmpty();
    assertThat(server.protectResponse(request, false, buffer())).isNotEmpty();
  }

  @Test
  @Tag("million")
  void aGrantsKeyStopsAtItsLimit() {
    SecurityContext client = SecurityContext.ephemeral(MASTER, CLIENT, SERVER, keys);
    for (int i = 0; i < Cipher.AES_128_GCM.messageLimit(); i++) {
      client.protectRequest(buffer());
    }

    assertThat(reasonOf(() -> client.protectRequest(buffer()))).isEqualTo(Reason.KEY_EXHAUSTED);
  }

  @Test
  void theLastSequenceNumberIsTheLast() {
    AtomicLong stored = new AtomicLong(SequenceNumbers.LIMIT - 1);
    SequenceNumbers numbers = SequenceNumbers.durable(stored::getAndAdd);

    assertThat(numbers.take()).isEqualTo((1L << 40) - 1);
    assertThat(reasonOf(numbers::take)).isEqualTo(Reason.KEY_EXHAUSTED);
  }

  @Test
  void aStoreThatGoesBackIsNotBelieved() {
    SequenceNumbers numbers = SequenceNumbers.durable(count -> 0);

    assertThat(reasonOf(() -> LongStream.range(0, 1000).forEach(i -> numbers.take())))
        .isEqualTo(Reason.STORE_FAILED);
  }

  @Test
  void keysKeepWorkingWhileThreadsPushEachOtherOutOfTheCache() {
    SecurityContext server = SecurityContext.ephemeral(MASTER, SERVER, CLIENT, keys);
    SecurityContext client = SecurityContext.ephemeral(MASTER, CLIENT, SERVER, keys);

    List<Long> numbers =
        IntStream.range(0, 20_000)
            .parallel()
            .mapToObj(
                i -> {
                  if (i % 100 == 0) {
                    keys.clear();
                  }
                  byte[] message = buffer();
                  long number = client.protectRequest(message).sequenceNumber();
                  assertThat(server.openRequest(server.bind(number), message)).hasSize(1);
                  return number;
                })
            .toList();

    assertThat(Set.copyOf(numbers)).hasSize(20_000);
  }

  @Property(seed = "8613")
  void associatedDataIsTheCborOfTheRfc(
      @ForAll Cipher cipher,
      @ForAll @Size(max = 10) byte[] kid,
      @ForAll @LongRange(max = (1L << 40) - 1) long number) {
    byte[] option = OscoreOption.ofResponse(number);
    CborWriter external = new CborWriter().array(5).integer(1).array(1).integer(cipher.coseId());
    external.bytes(kid).bytes(Arrays.copyOfRange(option, 1, option.length)).bytes(new byte[0]);

    assertThat(AssociatedData.of(cipher, kid, number))
        .isEqualTo(
            new CborWriter()
                .array(3)
                .text("Encrypt0")
                .bytes(new byte[0])
                .bytes(external.toBytes())
                .toBytes());
  }
}
