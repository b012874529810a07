package org.ubipri.prisec.gateway;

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

  @Override
  public void close() {
    contexts.close();
    devices.close();
  }
}
