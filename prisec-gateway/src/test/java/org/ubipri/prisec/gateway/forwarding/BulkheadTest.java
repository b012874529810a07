package org.ubipri.prisec.gateway.forwarding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.requests.Failure;

class BulkheadTest {
  private static final Duration NEVER = Duration.ofMinutes(1);

  @AutoClose("shutdownNow")
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

  private final Bulkhead bulkhead = new Bulkhead(2, Runnable::run, timer, null);
  private final List<CompletableFuture<String>> started = new CopyOnWriteArrayList<>();

  @Test
  void requestsWaitTheirTurnUpToABound() {
    List<CompletableFuture<String>> results =
        IntStream.range(0, 18).mapToObj(i -> run("device " + i, NEVER)).toList();
    assertThat(started).hasSize(2);
    assertThatThrownBy(() -> run("one more", NEVER)).hasMessageContaining("full");

    for (int i = 0; i < results.size(); i++) {
      started.get(i).complete("answer " + i);
      assertThat(results.get(i)).isCompletedWithValue("answer " + i);
    }
    assertThat(bulkhead.underWay()).isZero();
  }

  @Test
  void oneDeviceHasOnlySoManyUnderWay() {
    Bulkhead wide = new Bulkhead(32, Runnable::run, timer, null);
    Runnable ask = () -> wide.run("greedy", NEVER, CompletableFuture::new).isDone();
    IntStream.range(0, Bulkhead.MAX_PER_DEVICE).forEach(i -> ask.run());

    assertThatThrownBy(ask::run).hasMessageContaining("16 requests under way");
  }

  @Test
  void aFewDevicesCannotFillTheRoute() {
    IntStream.range(0, 10).forEach(i -> run("greedy " + i % 2, NEVER).isDone());

    assertThatThrownBy(() -> run("greedy 0", NEVER)).hasMessageContaining("half full");
    IntStream.range(0, 8).forEach(i -> assertThat(run("other " + i, NEVER)).isNotDone());
  }

  @Test
  void givingUpAnswersEveryRequestAndStartsNoMore() {
    List<CompletableFuture<String>> results =
        IntStream.range(0, 5).mapToObj(i -> run("device " + i, NEVER)).toList();

    bulkhead.giveUp();

    assertThat(results)
        .map(it -> it.handle((value, error) -> Failure.of(error, "").kind().name()).getNow(""))
        .containsExactly(
            "UPSTREAM_TIMEOUT", "UPSTREAM_TIMEOUT", "ROUTE_BUSY", "ROUTE_BUSY", "ROUTE_BUSY");
    assertThat(started).hasSize(2).allMatch(CompletableFuture::isCancelled);
    assertThat(bulkhead.underWay()).isZero();
  }

  @Test
  void aTimeoutCancelsWhatRunsAndNeverStartsWhatWaits() {
    List<CompletableFuture<String>> running =
        List.of(run("a", Duration.ofMillis(500)), run("b", NEVER));
    CompletableFuture<String> waiting = run("c", Duration.ofMillis(1));

    assertThatThrownBy(waiting::join).hasCauseInstanceOf(TimeoutException.class);
    assertThatThrownBy(running.get(0)::join).hasCauseInstanceOf(TimeoutException.class);
    await().until(started.get(0)::isCancelled);
    assertThat(started).hasSize(2);
    assertThat(bulkhead.underWay()).isOne();
  }

  private CompletableFuture<String> run(String device, Duration timeout) {
    return bulkhead.run(
        device,
        timeout,
        () -> {
          CompletableFuture<String> work = new CompletableFuture<>();
          started.add(work);
          return work;
        });
  }
}
