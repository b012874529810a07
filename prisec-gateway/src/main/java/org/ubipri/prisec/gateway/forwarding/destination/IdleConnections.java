package org.ubipri.prisec.gateway.forwarding.destination;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An upstream's open connections that have no request, on the loop alone.
 *
 * <p>If a server closes a connection as a request is written to it, nobody can tell whether that
 * ran, so it cannot be sent again. One is therefore used again only well within the time for which
 * this server has been seen to keep one open, and none is until that time is a second.
 */
final class IdleConnections {

  private static final long PROOF_NANOS = Duration.ofSeconds(1).toNanos();
  private static final long MAX_IDLE_NANOS = Duration.ofSeconds(30).toNanos();
  private static final long SWEEP_MILLIS = 100;

  /** The newest first. */
  private final Deque<HttpConnection> idle = new ArrayDeque<>();

  private final ScheduledExecutorService loop;
  private int open;
  private long keptNanos;
  private boolean sweeping;
  private boolean retired;

  IdleConnections(ScheduledExecutorService loop) {
    this.loop = loop;
  }

  /** Null if a request needs a new connection. */
  @Nullable HttpConnection take() {
    long now = System.nanoTime();
    learn(now);
    // Until there is proof, the oldest stays to give it.
    while (idle.size() > (isProven() ? 0 : 1)) {
      HttpConnection newest = idle.pop();
      if (isProven() && newest.isFitWithin(keptNanos, now)) {
        return newest;
      }
      newest.close();
    }
    return null;
  }

  /** Takes one whose response has ended, or that was taken and not used. */
  void add(HttpConnection connection) {
    if (retired || (!isProven() && !idle.isEmpty())) {
      connection.close();
      return;
    }
    idle.push(connection);
    if (!sweeping) {
      sweep();
    }
  }

  void opened() {
    open++;
  }

  /** One that was still here has shown how long the server keeps them. */
  void closed(HttpConnection connection) {
    open--;
    if (idle.remove(connection)) {
      keptNanos = connection.idleNanos(System.nanoTime());
    }
  }

  /** A connection that was used again broke before its response. */
  void distrust() {
    keptNanos = 0;
  }

  void retire() {
    retired = true;
    while (!idle.isEmpty()) {
      idle.pop().close();
    }
  }

  private boolean isProven() {
    return keptNanos >= PROOF_NANOS;
  }

  private void learn(long now) {
    HttpConnection oldest = idle.peekLast();
    if (oldest != null && oldest.isOpen()) {
      keptNanos = Math.max(keptNanos, oldest.idleNanos(now));
    }
  }

  private void sweep() {
    long now = System.nanoTime();
    learn(now);
    // A server that serves one connection at a time would keep the others waiting for an idle one.
    long limit = open > idle.size() ? PROOF_NANOS : MAX_IDLE_NANOS;
    while (!idle.isEmpty() && idle.getLast().idleNanos(now) >= limit) {
      idle.removeLast().close();
    }
    sweeping = !idle.isEmpty();
    if (sweeping) {
      var unused = loop.schedule(this::sweep, SWEEP_MILLIS, TimeUnit.MILLISECONDS);
    }
  }
}
