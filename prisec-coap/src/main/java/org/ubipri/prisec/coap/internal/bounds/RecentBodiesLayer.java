package org.ubipri.prisec.coap.internal.bounds;

import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.KeyMID;
import org.eclipse.californium.core.network.stack.AbstractLayer;
import org.eclipse.californium.elements.config.Configuration;

/**
 * Bounds the bodies that {@link RecentExchanges} keeps, which counts only exchanges. One datagram
 * can fetch a whole block-wise body, and an exchange has none yet when it arrives there.
 */
public final class RecentBodiesLayer extends AbstractLayer {
  /** So much is part of {@link HeapShare#EXCHANGE_BYTES}. */
  private static final int SMALL_BYTES = 768;

  private static final int KEY_BYTES = 128;

  /** The exchanges that keep one body alive. */
  private record Keepers(Collection<KeyMID> keys, AtomicInteger count) {}

  private final RecentExchanges recent;
  private final QuotaMap<ResponseBody, Keepers> bodies;
  private final Duration lifetime;

  public RecentBodiesLayer(RecentExchanges recent, Configuration config, LongSupplier bytes) {
    this.recent = recent;
    this.lifetime =
        Duration.ofNanos(config.get(CoapConfig.EXCHANGE_LIFETIME, TimeUnit.NANOSECONDS));
    this.bodies =
        new QuotaMap<>(
            new QuotaMap.Limits(
                config.get(CoapConfig.PEERS_MARK_AND_SWEEP_MESSAGES),
                Integer.MAX_VALUE,
                bytes,
                QuotaMap.GIVEN_UP),
            keepers -> keepers.keys().forEach(this::forget));
  }

  @Override
  public void sendResponse(Exchange exchange, Response response) {
    super.sendResponse(exchange, response);
    // Most have left by now, and only their datagram is kept.
    if (ResponseBody.bytesOf(exchange, response) > SMALL_BYTES
        && recent.replyTo(RecentExchanges.keyOf(exchange)) == null) {
      ResponseBody body = ResponseBody.of(exchange, response);
      Keepers keepers = bodies.get(body);
      if (keepers == null) {
        keepers = new Keepers(new ConcurrentLinkedQueue<>(), new AtomicInteger());
      }
      keepers.keys().add(RecentExchanges.keyOf(exchange));
      long bytes = body.bytes() + (long) keepers.count().incrementAndGet() * KEY_BYTES;
      bodies.put(RequestSource.of(exchange).device(), body, keepers, bytes);
    }
  }

  /** A response that is still being retransmitted would keep its body too. */
  private void forget(KeyMID key) {
    Exchange exchange = recent.remove(key);
    if (exchange != null && exchange.getRelation() == null && exchange.getResponse() != null) {
      exchange.executeComplete();
    }
  }

  public void tick() {
    bodies.expire(lifetime);
  }
}
