package org.ubipri.prisec.gateway.queue;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.eclipse.californium.elements.util.DaemonThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.common.LogGate;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.config.Upstream;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.database.Lease;
import org.ubipri.prisec.gateway.forwarding.RouteHandler;
import org.ubipri.prisec.gateway.keys.Keys;
import org.ubipri.prisec.gateway.keys.Vault;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.Sender;

/**
 * Delivers one route's messages, on a thread of its own. A lane's next message is taken only in the
 * commit that removes its last, so a crash can repeat one message of a device, and never an
 * earlier.
 */
final class Courier {
  private static final Logger LOG = LoggerFactory.getLogger(Courier.class);

  /** How soon it finds what other replicas have stored, and lanes whose pause is over. */
  private static final Duration POLL = Duration.ofMillis(200);

  /** Its rest while nothing gets through, however many lanes are due. */
  private static final Duration OUTAGE_REST = Duration.ofSeconds(1);

  /** What a turn has beyond the route's timeout: for the commit that takes it, and to end it. */
  private static final Duration SLACK = Duration.ofSeconds(5);

  /**
   * While messages arrive, it rests this many times as long as its statements took. A round's share
   * of the commit, and its requests, cost about twice as much again.
   */
  private static final int YIELD = 8;

  /** What all couriers of a gateway share. */
  record Depot(Database database, Keys keys, ChangeFeed feed, QueueWriter writer) {}

  private final Depot depot;
  private final Upstream upstream;
  private final RouteHandler handler;
  private final QueueMeters.Counts counts;
  private final Lanes lanes;
  private final Thread thread;
  private final BlockingQueue<Lanes.Ended> ended = new LinkedBlockingQueue<>();
  private final LogGate failures = new LogGate();
  private final LogGate refusals = new LogGate();
  private final MessageSeal.Opener opener = new MessageSeal.Opener();
  private volatile boolean resting;
  private volatile boolean stopping;
  private volatile boolean abandoned;

  // The writer's thread uses these only while ours waits for it.
  private final List<Lanes.Ended> unwritten = new ArrayList<>();
  private List<Lanes.Turn> taken = List.of();
  private Lease.Moment takenAt = Lease.Moment.now();
  private long writingNanos;
  private int held;
  private int failuresInARow;

  Courier(Depot depot, GatewayConfig.Route route, RouteHandler handler, QueueMeters.Counts counts) {
    this.depot = depot;
    this.upstream = route.upstream();
    this.handler = handler;
    this.counts = counts;
    this.lanes = new Lanes(depot.database(), route.name());
    this.thread = new DaemonThreadFactory("gateway-courier-").newThread(this::run);
  }

  void start() {
    thread.start();
  }

  void wake() {
    if (!resting) {
      LockSupport.unpark(thread);
    }
  }

  /** It takes no more lanes, and ends once it has given back those that it has. */
  void stop() {
    stopping = true;
    LockSupport.unpark(thread);
  }

  boolean hasEnded() {
    return !thread.isAlive();
  }

  /** Waits a little for it. Lanes that it still has then fall due by themselves. */
  void end() throws InterruptedException {
    stop();
    thread.join(OUTAGE_REST.multipliedBy(2).toMillis());
    abandoned = true;
  }

  private void run() {
    while (!abandoned && !(stopping && held == 0)) {
      try {
        if (!ended.isEmpty() || !unwritten.isEmpty() || (room() > 0 && lanes.anyDue())) {
          round();
        } else if (isOutage()) {
          rest(POLL.toNanos());
        } else {
          LockSupport.parkNanos(POLL.toNanos());
        }
      } catch (RuntimeException | OutOfMemoryError e) {
        Throwable cause = Failure.causeOf(e);
        if (!abandoned && failures.admits()) {
          LOG.error(
              "The queue of {} cannot deliver: {}",
              lanes.route(),
              cause instanceof PrisecException ? cause.getMessage() : cause.toString());
        }
        rest(OUTAGE_REST.toNanos());
      }
    }
  }

  private int room() {
    return stopping || depot.feed().isStale()
        ? 0
        : upstream.concurrency() - held + unwritten.size();
  }

  /** New messages then do not hurry it. */
  private boolean isOutage() {
    return failuresInARow >= upstream.concurrency() && !stopping;
  }

  private void round() {
    if (isOutage()) {
      rest(OUTAGE_REST.toNanos());
    }
    long arrivals = depot.writer().taken();
    depot.writer().run(this::exchangeLanes).join();
    held += taken.size() - unwritten.size();
    unwritten.forEach(it -> note(it.outcome()));
    unwritten.clear();
    Lease lease = new Lease();
    lease.setTerm(SLACK.dividedBy(2).plus(upstream.timeout()));
    lease.renew(takenAt);
    taken.forEach(turn -> begin(turn, lease));
    taken = List.of();
    if (depot.writer().taken() != arrivals) {
      rest(Math.min(YIELD * writingNanos, POLL.toNanos()));
    }
  }

  private void exchangeLanes(long now) {
    takenAt = Lease.Moment.now();
    ended.drainTo(unwritten);
    lanes.giveBack(unwritten, now);
    taken = lanes.take(room(), upstream.timeout().plus(SLACK), now);
    writingNanos = System.nanoTime() - takenAt.nanos();
  }

  private void note(Outcome outcome) {
    counts.of(outcome.kind()).increment();
    failuresInARow =
        outcome.kind() == Outcome.Kind.FAILED
            ? Math.min(failuresInARow + 1, upstream.concurrency())
            : 0;
    if (outcome.kind() == Outcome.Kind.REFUSED && refusals.admits()) {
      LOG.warn("The queue of {} has set a message aside. {}", lanes.route(), outcome.cause());
    }
  }

  private void begin(Lanes.Turn turn, Lease lease) {
    CompletableFuture<Outcome> outcome;
    try {
      requireTurn(lease.millisLeft() > upstream.timeout().toMillis());
      outcome = deliver(turn, lease);
    } catch (RuntimeException | OutOfMemoryError e) {
      outcome = CompletableFuture.failedFuture(e);
    }
    var unused =
        outcome
            .exceptionally(error -> Outcome.of(error, upstream))
            .thenAccept(
                it -> {
                  ended.add(new Lanes.Ended(turn, it));
                  wake();
                });
  }

  private CompletableFuture<Outcome> deliver(Lanes.Turn turn, Lease lease) {
    if (turn.isExpired()) {
      return CompletableFuture.completedFuture(Outcome.refused(MessageTable.EXPIRED));
    }
    Vault vault = depot.keys().vaultFor(turn.sealedUnder());
    String device = turn.lane().device();
    QueuedMessage message;
    try {
      message = QueuedMessage.decode(device, opener.open(vault, turn.lane(), turn.content()));
    } catch (UnavailableException e) {
      return CompletableFuture.completedFuture(Outcome.refused(String.valueOf(e.getMessage())));
    }
    Supplier<Sender> sender =
        () -> {
          requireTurn(lease.holds());
          return message.sender();
        };
    return handler
        .deliver(device, message.toRequest(), sender)
        .thenApply(it -> Outcome.of(it, upstream));
  }

  /** Or a gateway that has stalled would send a message after another has sent the next. */
  private static void requireTurn(boolean holds) {
    if (!holds) {
      throw new Failure(Failure.Kind.ROUTE_BUSY, "The gateway or its database has stalled.");
    }
  }

  private void rest(long nanos) {
    boolean wasStopping = stopping;
    long end = System.nanoTime() + nanos;
    resting = true;
    for (long left = nanos; left > 0 && stopping == wasStopping; left = end - System.nanoTime()) {
      LockSupport.parkNanos(left);
    }
    resting = false;
  }
}
