package org.ubipri.prisec.coap.internal.endpoint;

import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.eclipse.californium.elements.util.ClockUtil;
import org.eclipse.californium.elements.util.DaemonThreadFactory;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.bounds.HeapShare;

/**
 * Runs key exchanges away from the threads that carry traffic. Devices take turns, and each has one
 * place in the line, so one that sends many offers delays another by a single exchange.
 */
public final class KeyExchanges {
  /** Well within the time for which a client retransmits. */
  static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

  /** Exactly one of the two runs. */
  private record Turn(long serial, long since, Runnable run, Runnable turnAway) {}

  private final Executor executor;
  private final long capacity;

  /** By device, oldest first. Guarded by this. */
  private final Map<String, Turn> waiting = new LinkedHashMap<>();

  public KeyExchanges(@Nullable Executor given) {
    this(
        given != null ? given : ownThreads(),
        HeapShare.KEY_EXCHANGES.bytes() / HeapShare.EXCHANGE_BYTES);
  }

  KeyExchanges(Executor executor, long capacity) {
    this.executor = executor;
    this.capacity = capacity;
  }

  /** One for each core, and none while idle. The line bounds their queue. */
  private static Executor ownThreads() {
    int count = Runtime.getRuntime().availableProcessors();
    ThreadPoolExecutor threads =
        new ThreadPoolExecutor(
            count,
            count,
            1,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            new DaemonThreadFactory("prisec-key-exchange-"));
    threads.allowCoreThreadTimeOut(true);
    return threads;
  }

  /** Of two offers of a device, the one with the higher {@code serial} keeps its place. */
  void submit(String device, long serial, Runnable run, Runnable turnAway) {
    Turn turn = new Turn(serial, ClockUtil.nanoRealtime(), run, turnAway);
    Turn loser;
    synchronized (this) {
      Turn earlier = waiting.get(device);
      boolean fits = earlier == null ? waiting.size() < capacity : earlier.serial < serial;
      loser = fits ? waiting.put(device, turn) : turn;
    }
    if (loser != null) {
      loser.turnAway.run();
      return;
    }
    try {
      executor.execute(() -> takeOldest(true));
    } catch (RejectedExecutionException e) {
      takeOldest(false);
    }
  }

  /** Called once for each place that was added to the line. */
  private void takeOldest(boolean mayRun) {
    Turn turn;
    synchronized (this) {
      Iterator<Turn> line = waiting.values().iterator();
      turn = line.next();
      line.remove();
    }
    boolean inTime = ClockUtil.nanoRealtime() - turn.since <= LONGEST_WAIT.toNanos();
    (mayRun && inTime ? turn.run : turn.turnAway).run();
  }
}
