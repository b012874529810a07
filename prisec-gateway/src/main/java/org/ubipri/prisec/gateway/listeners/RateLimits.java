package org.ubipri.prisec.gateway.listeners;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.github.bucket4j.Bucket;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Throttle;
import org.ubipri.prisec.gateway.common.Addresses;
import org.ubipri.prisec.gateway.config.GatewayConfig;

/** Token buckets for each device and address, of which only the busy ones are kept. */
public final class RateLimits implements Throttle {
  private static final int BURST_SECONDS = 10;
  private static final int MAX_BUCKETS = 20_000;

  /** Later blocks leave this much of a burst, so that a transfer does not starve other requests. */
  private static final int RESERVE_SECONDS = 2;

  /**
   * @param blockShares half the rate, which later blocks get however many other requests there are.
   *     It is counted against the whole rate too.
   */
  private record Buckets(
      LoadingCache<Object, Bucket> all, LoadingCache<Object, Bucket> blockShares) {}

  private record Limit(int perSecond, @Nullable Buckets buckets) {
    static Limit of(int perSecond) {
      return new Limit(
          perSecond,
          perSecond == 0
              ? null
              : new Buckets(
                  bucketsOf((long) perSecond * BURST_SECONDS, perSecond, Duration.ofSeconds(1)),
                  bucketsOf(1 + perSecond / 100, perSecond, Duration.ofSeconds(2))));
    }

    private static LoadingCache<Object, Bucket> bucketsOf(long burst, int tokens, Duration period) {
      return Caffeine.newBuilder()
          .maximumSize(MAX_BUCKETS)
          .executor(Runnable::run)
          .build(
              key ->
                  Bucket.builder()
                      .withNanosecondPrecision()
                      .addLimit(it -> it.capacity(burst).refillGreedy(tokens, period))
                      .build());
    }

    Limit changedTo(int rate) {
      return rate == perSecond ? this : of(rate);
    }

    boolean allows(Object key) {
      return buckets == null || buckets.all().get(key).tryConsume(1);
    }

    long nanosUntilBlock(Object key) {
      if (buckets == null) {
        return 0;
      }
      long spare = nanosUntil(buckets.all().get(key), 1 + (long) perSecond * RESERVE_SECONDS);
      return spare == 0 ? 0 : Math.min(spare, nanosUntil(buckets.blockShares().get(key), 1));
    }

    private static long nanosUntil(Bucket bucket, long tokens) {
      return bucket.estimateAbilityToConsume(tokens).getNanosToWaitForRefill();
    }

    void countBlock(Object key) {
      if (buckets != null) {
        Bucket all = buckets.all().get(key);
        if (all.getAvailableTokens() <= (long) perSecond * RESERVE_SECONDS) {
          buckets.blockShares().get(key).consumeIgnoringRateLimits(1);
        }
        all.consumeIgnoringRateLimits(1);
      }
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
    return devices.allows(device) && addresses.allows(Addresses.networkOf(address))
        ? Duration.ZERO
        : Duration.ofSeconds(1);
  }

  /** A block that must wait is not counted, since it will ask again. */
  @Override
  public Duration delayForBlock(String device, InetSocketAddress address) {
    Object network = Addresses.networkOf(address);
    long nanos = Math.max(devices.nanosUntilBlock(device), addresses.nanosUntilBlock(network));
    if (nanos == 0) {
      devices.countBlock(device);
      addresses.countBlock(network);
    }
    return Duration.ofNanos(nanos);
  }

  @Override
  public boolean answersUnverified(InetSocketAddress claimedAddress) {
    return errors.allows(Addresses.networkOf(claimedAddress));
  }
}
