package org.ubipri.prisec.gateway.listeners;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.github.bucket4j.Bucket;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Throttle;
import org.ubipri.prisec.gateway.config.GatewayConfig;

/** Token buckets for each device and address, of which only the busy ones are kept. */
public final class RateLimits implements Throttle {
  private static final int BURST_SECONDS = 10;
  private static final int MAX_BUCKETS = 20_000;

  /** Whoever has one IPv6 address has its whole network. */
  private static final int IPV6_PREFIX_BYTES = 8;

  private record Limit(int perSecond, @Nullable LoadingCache<Object, Bucket> buckets) {
    static Limit of(int perSecond) {
      return new Limit(
          perSecond,
          perSecond == 0
              ? null
              : Caffeine.newBuilder()
                  .maximumSize(MAX_BUCKETS)
                  .executor(Runnable::run)
                  .build(
                      key ->
                          Bucket.builder()
                              .withNanosecondPrecision()
                              .addLimit(
                                  it ->
                                      it.capacity((long) perSecond * BURST_SECONDS)
                                          .refillGreedy(perSecond, Duration.ofSeconds(1)))
                              .build()));
    }

    Limit changedTo(int rate) {
      return rate == perSecond ? this : of(rate);
    }

    boolean allows(Object key) {
      return buckets == null || buckets.get(key).tryConsume(1);
    }
  }

  private volatile Limit devices = Limit.of(0);
  private volatile Limit addresses = Limit.of(0);
  private volatile Limit errors = Limit.of(0);

  public synchronized void use(GatewayConfig.Rates rates) {
    devices = devices.changedTo(rates.device());
    addresses = addresses.changedTo(rates.address());
    errors = errors.changedTo(rates.errors());
  }

  /** The device comes first, so that one over its limit takes nothing from its neighbours. */
  @Override
  public Duration delayFor(String device, InetSocketAddress address) {
    return devices.allows(device) && addresses.allows(networkOf(address))
        ? Duration.ZERO
        : Duration.ofSeconds(1);
  }

  @Override
  public boolean answersUnverified(InetSocketAddress claimedAddress) {
    return errors.allows(networkOf(claimedAddress));
  }

  private static Object networkOf(InetSocketAddress address) {
    return address.getAddress() instanceof Inet6Address six
        ? ByteBuffer.wrap(six.getAddress(), 0, IPV6_PREFIX_BYTES).getLong()
        : address.getAddress();
  }
}
