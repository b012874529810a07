package org.ubipri.prisec.e2e.stress;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import org.eclipse.californium.core.coap.Response;

/** One stress from its start to its verdict, which is the same for all. */
final class Trial {
  static final int SECONDS = Integer.getInteger("prisec.stress.seconds", 2);
  static final int MAX_LIVE_MEGABYTES = Subject.HEAP_MEGABYTES * 3 / 4;

  private static final int MAX_THREADS = 150;
  private static final int FLOOD_PER_SECOND = 1000;

  /** The refusals' limit, and a few others. */
  private static final int MAX_LINES_A_MINUTE = 220;

  /** What the stress consisted of, or what it got in reply. */
  final Map<String, Integer> counts = new TreeMap<>();

  private final Subject gateway;
  private final List<Sensor> sensors;
  private final long startedAt = System.nanoTime();
  private final int requestsBefore;

  Trial(Subject gateway, List<Sensor> sensors) {
    gateway.requireAlive();
    this.gateway = gateway;
    this.sensors = sensors;
    this.requestsBefore = genuineRequests();
  }

  boolean isOver() {
    return elapsed().toSeconds() >= SECONDS;
  }

  void flood(List<Rogue> senders, Abuse abuse) throws IOException {
    flood(senders, abuse, SECONDS * FLOOD_PER_SECOND);
  }

  /** Each rogue sends once in a round, which ends when all have their replies. */
  void flood(List<Rogue> senders, Abuse abuse, int requests) throws IOException {
    long start = System.nanoTime();
    for (int round = 0; round * senders.size() < requests; round++) {
      for (Rogue rogue : senders) {
        abuse.by(rogue, round);
      }
      for (Rogue rogue : senders) {
        while (rogue.awaitsReply()) {
          counts.merge(nameOf(rogue.next()), 1, Integer::sum);
        }
      }
      long due = Duration.ofSeconds((round + 1L) * senders.size()).toNanos() / FLOOD_PER_SECOND;
      LockSupport.parkNanos(start + due - System.nanoTime());
    }
  }

  /** Every genuine request was served, and heap, threads and log are within their bounds. */
  void judge(String name) throws Exception {
    gateway.requireAlive();
    long live = gateway.liveMegabytes();
    long threads = gateway.threads();
    Sensor.awaitRound(sensors);
    List<String> log = gateway.newLog();
    Duration taken = elapsed();
    System.out.printf(
        "%s: %.1f s, %d genuine requests, %d MB, %d threads, %d lines, %s%n",
        name,
        taken.toMillis() / 1000.0,
        genuineRequests() - requestsBefore,
        live,
        threads,
        log.size(),
        counts);

    assertThat(Sensor.failuresOf(sensors)).as("genuine requests that were not served").isEmpty();
    assertThat(live).as("live heap, in MB").isLessThan(MAX_LIVE_MEGABYTES);
    assertThat(threads).as("threads").isLessThan(MAX_THREADS);
    assertThat(log).as("the log").noneMatch(line -> line.startsWith("\tat "));
    // A trial can touch one period more than it has lasted minutes, rounded up.
    assertThat(log).hasSizeLessThan(MAX_LINES_A_MINUTE * ((int) taken.toMinutes() + 2));
    for (Sensor sensor : sensors) {
      sensor.link.read();
      assertThat(sensor.link.ledger.repeats()).as("nonces used twice").isEmpty();
    }
  }

  private static String nameOf(Response reply) {
    if (reply == null) {
      return "acknowledged";
    }
    return reply.isNotification() ? "observed" : reply.getCode().toString();
  }

  private Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - startedAt);
  }

  private int genuineRequests() {
    return sensors.stream().mapToInt(Sensor::requests).sum();
  }
}
