package org.ubipri.prisec.coap.context;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.coap.context.TenureStore.Ended;

class TenureFilesTest {
  private static final Duration TERM = ofSeconds(3);
  private static final int ID = 0xcafe0001;

  @TempDir private Path folder;
  private volatile Duration wall = ofDays(20_000);
  private volatile Duration uptime = ofSeconds(1000);
  private TenureFiles store;

  @BeforeEach
  void open() {
    store = new TenureFiles(folder, () -> wall.toMillis(), () -> uptime.toNanos());
  }

  @AfterEach
  void close() {
    store.close();
  }

  private void reopen() {
    close();
    open();
  }

  private synchronized void pass(Duration time) {
    wall = wall.plus(time);
    uptime = uptime.plus(time);
  }

  static <T> T await(CompletionStage<T> stage) {
    return stage.toCompletableFuture().orTimeout(30, TimeUnit.SECONDS).join();
  }

  private Ended endOf(int id) {
    return await(store.endOf(id)).orElseThrow();
  }

  private long count(String suffix) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.toString().endsWith(suffix)).count();
    }
  }

  @Test
  void aTenureOfThisOpeningGoesOnUntilItIsEnded() {
    CompletionStage<Void> begun = store.begin(ID, TERM);
    assertThat(await(store.endOf(ID))).isEmpty();
    await(begun);
    pass(ofSeconds(60));

    assertThat(await(store.endOf(ID))).isEmpty();
    assertThat(await(store.extend(ID, TERM))).isTrue();
    assertThatThrownBy(() -> await(store.begin(ID, TERM))).hasMessageContaining("begun before");

    await(store.end(ID, new byte[] {1}));
    pass(ofSeconds(2));
    assertThat(await(store.extend(ID, TERM))).isFalse();
    assertThat(endOf(ID).ago()).isEqualTo(ofSeconds(2));
    assertThat(endOf(ID).handover()).containsExactly(1);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a restart,                                   10,   1010, 6999",
    "a restart within the promise,                1,    1001, 0",
    "the same with the wall clock set forward,    3600, 1001, 0",
    "the wall clock set forward,                  3600, 1010, 7000",
    "the wall clock set back,                     -60,  1010, 0",
    "a reboot,                                    90,   20,   20000",
    "a reboot and the wall clock set back,        8,    20,   4999",
    "a reboot and a longer uptime than before it, 5000, 1500, 497000"
  })
  void afterACrashTheEndIsTheLaterOfWhatTheClocksSay(
      String what, long wallSeconds, long uptimeSeconds, long agoMillis) {
    pass(ofSeconds(-50));
    await(store.begin(ID, TERM));
    pass(ofSeconds(50));
    await(store.extend(ID, TERM));
    wall = wall.plusSeconds(wallSeconds);
    uptime = ofSeconds(uptimeSeconds);
    reopen();

    assertThat(endOf(ID).ago()).isEqualTo(ofMillis(agoMillis));
    assertThat(endOf(ID).handover()).isEmpty();
    assertThat(await(store.extend(ID, TERM))).isFalse();

    pass(ofSeconds(5));
    wall = wall.plusDays(1);
    assertThat(endOf(ID).ago()).isEqualTo(ofMillis(agoMillis + 5000));
  }

  @Test
  void aCleanStopLeavesItsTimeAndItsLastHandover() {
    await(store.begin(ID, TERM));
    store.end(ID, new byte[] {1});
    store.end(ID, new byte[] {2, 3});
    close();
    pass(ofSeconds(1));
    open();

    assertThat(endOf(ID).ago()).isEqualTo(ofMillis(999));
    assertThat(endOf(ID).handover()).containsExactly(2, 3);
  }

  @Test
  void aHandoverThatCannotBeReplacedIsDropped() throws IOException {
    await(store.begin(ID, TERM));
    await(store.end(ID, new byte[] {1}));
    Files.createDirectories(folder.resolve("cafe0001.handover.prisec-tmp/in the way"));

    assertThatThrownBy(() -> await(store.end(ID, new byte[] {2}))).hasMessageContaining("Cannot");

    assertThat(endOf(ID).handover()).isEmpty();
    reopen();
    assertThat(endOf(ID).handover()).isEmpty();
  }

  @Test
  void anUnknownTenureEndedAtTheOpeningAndStoresNothing() throws IOException {
    pass(ofSeconds(7));

    assertThat(endOf(ID).ago()).isEqualTo(ofSeconds(7));
    assertThat(await(store.extend(ID, TERM))).isFalse();
    assertThat(count("")).isZero();
  }

  @ParameterizedTest
  @CsvSource({"cafe0001.tenure, 0", "cafe0001.handover, 9999"})
  void noDamageGivesAnEarlierEndOrAnotherHandover(String name, long agoMillis) throws IOException {
    await(store.begin(ID, TERM));
    await(store.end(ID, new byte[] {1, 2, 3}));
    pass(ofSeconds(10));
    Path file = folder.resolve(name);
    byte[] whole = Files.readAllBytes(file);

    for (int i = 0; i < 2 * whole.length; i++) {
      byte[] damaged = Arrays.copyOf(whole, Math.min(i, whole.length));
      if (i >= whole.length) {
        damaged[i - whole.length] ^= 1;
      }
      Files.write(file, damaged);
      reopen();
      assertThat(endOf(ID).ago()).isEqualTo(ofMillis(agoMillis));
      assertThat(endOf(ID).handover()).isEmpty();
    }
  }

  @Test
  void onlyTheLastTenuresAndHandoversAreKept() throws IOException {
    await(store.begin(ID, TERM));
    for (int id = 1; id <= 110; id++) {
      wall = wall.minusDays(1);
      pass(ofSeconds(1));
      await(store.begin(id, TERM));
      await(store.end(id, new byte[] {(byte) id}));
    }

    assertThat(count(".tenure")).isEqualTo(TenureFiles.KEPT_TENURES + 1);
    assertThat(await(store.endOf(ID))).isEmpty();
    assertThat(endOf(10).ago()).as("forgotten, and ended late").isEqualTo(ofSeconds(100));
    reopen();
    await(store.begin(111, TERM));
    assertThat(count(".tenure")).isEqualTo(TenureFiles.KEPT_TENURES);
    assertThat(count(".handover")).isEqualTo(TenureFiles.KEPT_HANDOVERS);
    assertThat(endOf(107).handover()).containsExactly(107);
    assertThat(endOf(106).handover()).isEmpty();
    assertThat(endOf(10).ago()).isEqualTo(ZERO);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aSlowHandoverDelaysNoPromise() throws Exception {
    await(store.begin(ID, TERM));
    await(store.end(ID, new byte[] {1}));
    await(store.begin(2, TERM));
    Path file = folder.resolve("cafe0001.handover");
    Files.delete(file);
    assertThat(new ProcessBuilder("mkfifo", file.toString()).start().waitFor()).isZero();

    CompletableFuture<?> reading = store.endOf(ID).toCompletableFuture();
    try {
      assertThat(await(store.extend(2, TERM))).isTrue();
      assertThat(reading).isNotDone();
    } finally {
      Files.newOutputStream(file).close();
    }
  }

  @Test
  void aStageMayCloseTheStoreWhichThenAnswersNothing() {
    await(store.begin(ID, TERM).thenRun(store::close));

    assertThatThrownBy(() -> await(store.extend(ID, TERM))).hasMessageContaining("closed");
    assertThatThrownBy(() -> await(store.endOf(2))).hasMessageContaining("closed");
  }
}
