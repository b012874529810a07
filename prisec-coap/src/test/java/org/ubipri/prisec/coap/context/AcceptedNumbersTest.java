package org.ubipri.prisec.coap.context;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.coap.context.AcceptedNumbers.MAX_WAITING;
import static org.ubipri.prisec.coap.context.AcceptedNumbers.SLOT_BYTES;
import static org.ubipri.prisec.coap.context.AcceptedNumbers.SPARE_SLOTS;
import static org.ubipri.prisec.coap.context.TenureFilesTest.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.UnavailableException;

class AcceptedNumbersTest {
  private final Credentials lamp = Credentials.generate(Cipher.AES_256_GCM);
  private final Credentials door = Credentials.generate(Cipher.AES_256_GCM);

  @TempDir private Path folder;
  private volatile LongSupplier clock = () -> 0;
  private AcceptedNumbers numbers;

  private Path file() {
    return folder.resolve("accepted");
  }

  @BeforeEach
  void open() {
    numbers = new AcceptedNumbers(file(), () -> clock.getAsLong());
  }

  @AfterEach
  void close() {
    numbers.close();
  }

  private void reopen() {
    close();
    open();
  }

  private boolean claim(Credentials credentials, long number) {
    return await(numbers.claim(credentials, number));
  }

  @Test
  void anEmptyIdContextHasOtherNumbersThanNone() {
    claim(lamp, 100);
    reopen();

    assertThat(claim(lamp.withIdContext(new byte[0]), 1)).isTrue();
    assertThat(claim(lamp, 1)).isFalse();
  }

  private void claimAll(List<Credentials> fleet, long number) {
    fleet.stream()
        .map(device -> numbers.claim(device, number))
        .toList()
        .forEach(answer -> assertThat(await(answer)).isTrue());
  }

  private List<Credentials> fleetOf(int size) {
    return Stream.generate(lamp::rotated).limit(size).toList();
  }

  @Test
  void onlyAnEarlierOpeningsNumbersAreRefused() {
    assertThat(List.of(claim(lamp, 9), claim(lamp, 0), claim(lamp, 9))).containsOnly(true);
    assertThat(claim(door, 0)).isTrue();
    reopen();

    assertThat(List.of(claim(lamp, 9), claim(lamp, 3), claim(door, 0))).containsOnly(false);
    assertThat(List.of(claim(lamp, 12), claim(lamp, 10))).containsOnly(true);
    assertThat(claim(lamp, 9)).isFalse();
    assertThat(claim(lamp.rotated(), 0)).isTrue();
    reopen();

    assertThat(List.of(claim(lamp, 12), claim(door, 0))).containsOnly(false);
  }

  @Test
  void aNumberIsInTheFileWhenItsClaimIsAnsweredAndTheSecretIsNot() throws IOException {
    for (long number = 0; number < 3; number++) {
      claim(lamp, number);
      try (AcceptedNumbers afterACrash = new AcceptedNumbers(file(), clock)) {
        assertThat(await(afterACrash.claim(lamp, number))).isFalse();
      }
    }
    assertThat(HexFormat.of().formatHex(Files.readAllBytes(file())))
        .doesNotContain(HexFormat.of().formatHex(lamp.masterSecret(), 0, 8));
  }

  @Test
  void aTornWriteLosesOnlyItself() throws IOException {
    claim(lamp, 5);
    claim(lamp, 6);
    claim(door, 7);
    byte[] whole = Files.readAllBytes(file());

    for (int i = SLOT_BYTES; i < 2 * SLOT_BYTES; i++) {
      Files.write(file(), Arrays.copyOf(whole, i));
      reopen();
      assertThat(List.of(claim(lamp, 5), claim(lamp, 6))).containsExactly(false, true);

      byte[] damaged = whole.clone();
      damaged[i] ^= 1;
      Files.write(file(), damaged);
      reopen();
      assertThat(List.of(claim(lamp, 5), claim(door, 7), claim(lamp, 6)))
          .containsExactly(false, false, true);
    }
  }

  @Test
  void theFileStaysInProportionAndForgetsOnlyWhatIsIdle() throws IOException {
    claim(lamp, 1);
    clock = () -> AcceptedNumbers.KEPT_FOR.toNanos() / 2;
    claim(door, 1);
    clock = () -> AcceptedNumbers.KEPT_FOR.toNanos() + 1;
    List<Credentials> fleet = fleetOf(500);
    for (int round = 0; round < 20; round++) {
      claimAll(fleet, round);
    }

    assertThat(Files.size(file())).isLessThanOrEqualTo((4 * 501L + SPARE_SLOTS) * SLOT_BYTES);
    reopen();
    assertThat(fleet).noneMatch(device -> claim(device, 19));
    assertThat(List.of(claim(door, 1), claim(lamp, 1))).containsExactly(false, true);
  }

  @Test
  void aLastingMarkOutlivesRewritesAndReopenings() {
    await(numbers.claim(lamp, 7, true, true));
    claim(lamp, 8);

    for (int round = 1; round <= 2; round++) {
      reopen();
      long now = AcceptedNumbers.KEPT_FOR.toNanos() * 2 * round;
      clock = () -> now;
      // The first claim of an opening writes the file anew.
      claim(door, round);
    }

    reopen();
    assertThat(claim(lamp, 8)).isFalse();
  }

  @Test
  void aClaimThatMustBeHighestIsRefusedForThisOpeningsNumbersToo() {
    claim(lamp, 7);

    assertThat(await(numbers.claim(lamp, 7, true, true))).isFalse();
    assertThat(await(numbers.claim(lamp, 6, true, false))).isTrue();
    assertThat(await(numbers.claim(lamp, 8, true, true))).isTrue();
  }

  @Test
  void claimsFailWhileTheFileCannotBeWrittenAndNothingIsLost() throws IOException {
    claim(lamp, 1);
    Files.delete(file());
    Path obstacle = Files.createDirectories(Path.of(file() + ".prisec-tmp", "in the way"));

    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(() -> claim(door, 9))
          .hasCauseInstanceOf(UnavailableException.class)
          .hasMessageContaining("Cannot write " + file());
    }
    Files.delete(obstacle);
    assertThat(claim(door, 2)).isTrue();

    reopen();
    assertThat(List.of(claim(lamp, 1), claim(door, 2), claim(door, 9)))
        .containsExactly(false, false, true);
  }

  @Test
  void oneWriteServesAllThatWaitAndOnlySoManyMay() {
    CompletableFuture<Boolean> writing = new CompletableFuture<>();
    CompletableFuture<Long> disk = new CompletableFuture<>();
    AtomicInteger writes = new AtomicInteger();
    clock =
        () -> {
          writes.incrementAndGet();
          writing.complete(true);
          return await(disk);
        };
    numbers.claim(lamp, 0);
    await(writing);

    List<CompletionStage<Boolean>> waiting =
        IntStream.range(0, MAX_WAITING).mapToObj(i -> numbers.claim(lamp, i + 1L)).toList();
    assertThatThrownBy(() -> claim(door, 0)).hasMessageContaining("Too many requests");
    assertThat(waiting).noneMatch(answer -> answer.toCompletableFuture().isDone());

    disk.complete(0L);
    close();
    assertThat(waiting).allMatch(answer -> answer.toCompletableFuture().getNow(false));
    assertThat(writes).hasValue(2);
    assertThatThrownBy(() -> claim(door, 0)).hasMessageContaining("closed");
  }

  @Test
  void aFileStoreRecordsOnlyRequestsWithAnEffect() {
    Path contexts = folder.resolve("contexts");
    Enrolment device;
    try (FileContextStore store = FileContextStore.open(contexts)) {
      device = new Enrolment("lamp", store.enrol("lamp", Cipher.AES_256_GCM));
      assertThat(await(store.claim(device, 4, true))).isTrue();
      assertThat(await(store.claim(device, 9, false))).isTrue();
      await(store.tenures().orElseThrow().begin(1, Duration.ofSeconds(3)));
      await(store.tenures().orElseThrow().end(1, new byte[] {7}));
    }
    try (FileContextStore store = FileContextStore.open(contexts)) {
      assertThat(await(store.claim(device, 4, true))).isFalse();
      assertThat(await(store.claim(device, 4, false))).isTrue();
      assertThat(await(store.claim(device, 5, true))).isTrue();
      assertThat(await(store.tenures().orElseThrow().endOf(1)).orElseThrow().handover())
          .containsExactly(7);
    }
  }
}
