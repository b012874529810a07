package org.ubipri.prisec.gateway.forwarding.destination;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Where an upstream's host is. A worker looks its name up, once for all who ask meanwhile. */
final class HostAddress {

  /** Only spares the hand-off to a worker. The JVM's cache decides when a name server is asked. */
  private static final long KEPT_NANOS = Duration.ofSeconds(1).toNanos();

  private final BaseUri base;
  private final UpstreamLoop loop;
  private final boolean literal;
  private @Nullable CompletableFuture<InetSocketAddress> latest;
  private long askedAt;

  HostAddress(BaseUri base, UpstreamLoop loop) {
    this.base = base;
    this.loop = loop;
    this.literal = !base.isNamed();
  }

  /** Call it on the loop, where it also completes. Its result is shared, so never cancel it. */
  CompletableFuture<InetSocketAddress> get() {
    if (latest == null
        || latest.isCompletedExceptionally()
        || (!literal && latest.isDone() && System.nanoTime() - askedAt > KEPT_NANOS)) {
      askedAt = System.nanoTime();
      latest =
          CompletableFuture.supplyAsync(this::lookUp, loop.workers())
              .whenCompleteAsync((address, error) -> {}, loop.events());
    }
    return latest;
  }

  private InetSocketAddress lookUp() {
    try {
      return new InetSocketAddress(InetAddress.getAllByName(base.host())[0], base.port());
    } catch (UnknownHostException e) {
      throw new CompletionException(e);
    }
  }
}
