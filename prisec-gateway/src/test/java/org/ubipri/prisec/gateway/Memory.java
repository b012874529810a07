package org.ubipri.prisec.gateway;

import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.gateway.counters.BaseContextStore;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.devices.cache.DeviceCache;
import org.ubipri.prisec.gateway.operators.TokenCache;
import org.ubipri.prisec.gateway.store.Store;

/** What a serving gateway holds of its store, without its listeners or its timers. */
final class Memory implements AutoCloseable {
  final ChangeFeed feed;
  final TokenCache tokens;
  final DeviceCache devices;
  final BaseContextStore contexts;

  Memory(Store store, int spareRoom) {
    feed = new ChangeFeed(store.database(), store.changes(), store.deployment()::isExpelled);
    tokens = new TokenCache(feed, store.tokens());
    devices = new DeviceCache(feed, store.devices(), store.roles(), store.keys(), spareRoom);
    contexts = BaseContextStore.open(devices, store.counters(), store.deployment().openRuns());
  }

  /** As a server asks that has no replay window for the device. */
  boolean claimsAsHighest(Enrolment device, long number) {
    return contexts.claimUnchallenged(device, number, true).toCompletableFuture().join();
  }

  @Override
  public void close() {
    contexts.close();
    devices.close();
  }
}
