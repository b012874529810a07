package org.ubipri.prisec.coap.internal.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.coap.rig.VirtualTime;

class KeyExchangesTest {
  private final List<Runnable> tasks = new ArrayList<>();
  private final List<String> ran = new ArrayList<>();
  private final List<String> turnedAway = new ArrayList<>();
  private KeyExchanges exchanges = new KeyExchanges(tasks::add, 3);

  private void offer(String device, int serial) {
    exchanges.submit(
        device, serial, () -> ran.add(device + serial), () -> turnedAway.add(device + serial));
  }

  @Test
  void aDeviceHasOnePlaceWhichItsNewestOfferTakes() {
    offer("a", 1);
    offer("b", 1);
    offer("a", 3);
    offer("a", 2);

    tasks.forEach(Runnable::run);

    assertThat(ran).containsExactly("a3", "b1");
    assertThat(turnedAway).containsExactly("a1", "a2");
  }

  @Test
  void aFullLineTurnsNewcomersAwayUntilThereIsRoom() {
    List.of("a", "b", "c", "d").forEach(device -> offer(device, 1));
    tasks.remove(0).run();
    offer("d", 2);

    tasks.forEach(Runnable::run);

    assertThat(ran).containsExactly("a1", "b1", "c1", "d2");
    assertThat(turnedAway).containsExactly("d1");
  }

  @Test
  void anOfferThatHasWaitedTooLongCostsNoExchange() {
    try (VirtualTime time = new VirtualTime()) {
      offer("a", 1);
      time.advance(Duration.ofSeconds(1));
      offer("b", 1);
      time.advance(KeyExchanges.LONGEST_WAIT);

      tasks.forEach(Runnable::run);
    }

    assertThat(ran).containsExactly("b1");
    assertThat(turnedAway).containsExactly("a1");
  }

  @Test
  void anExecutorThatRefusesLeavesNobodyWaiting() {
    exchanges =
        new KeyExchanges(
            task -> {
              throw new RejectedExecutionException();
            },
            1);

    offer("a", 1);
    offer("b", 1);

    assertThat(turnedAway).containsExactly("a1", "b1");
  }

  @Test
  void byDefaultItHasThreadsOfItsOwn() {
    CompletableFuture<String> thread = new CompletableFuture<>();

    new KeyExchanges(null)
        .submit("a", 1, () -> thread.complete(Thread.currentThread().getName()), () -> {});

    assertThat(thread)
        .succeedsWithin(Duration.ofSeconds(10))
        .asString()
        .startsWith("prisec-key-exchange-");
  }
}
