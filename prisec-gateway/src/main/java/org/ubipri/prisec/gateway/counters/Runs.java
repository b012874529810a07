package org.ubipri.prisec.gateway.counters;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.ubipri.prisec.coap.context.ContextStore;
import org.ubipri.prisec.coap.context.RunRecords;
import org.ubipri.prisec.coap.context.TenureStore;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;
import org.ubipri.prisec.gateway.replicas.Claims;
import org.ubipri.prisec.gateway.replicas.SharedTenures;
import org.ubipri.prisec.gateway.store.Store;

/** The records that keep a request from running again after a restart, or on another replica. */
public sealed interface Runs extends AutoCloseable {
  /** Only the holder of the home's lock may open them. */
  static Runs open(Store store) {
    return store
        .sharedContexts()
        .<Runs>map(it -> new Shared(new Claims(it), new SharedTenures(it.tenures())))
        .orElseGet(() -> new Sole(RunRecords.open(store.home().runs())));
  }

  TenureStore tenures();

  /** As in {@link ContextStore}. */
  CompletionStage<Boolean> claim(LoadedDevice member, long number, boolean hasEffect);

  @Override
  void close();

  /** In files outside the database, so that no restore takes them back. */
  record Sole(RunRecords records) implements Runs {
    @Override
    public TenureStore tenures() {
      return records.tenures();
    }

    @Override
    public CompletionStage<Boolean> claim(LoadedDevice member, long number, boolean hasEffect) {
      return hasEffect
          ? records.claim(Objects.requireNonNull(member.enrolment()), number)
          : CompletableFuture.completedFuture(true);
    }

    @Override
    public void close() {
      records.close();
    }
  }

  /** Every request is claimed, since a replica's replay window misses what the others accept. */
  record Shared(Claims claims, SharedTenures tenures) implements Runs {
    @Override
    public CompletionStage<Boolean> claim(LoadedDevice member, long number, boolean hasEffect) {
      return claims.claim(member, number);
    }

    @Override
    public void close() {
      claims.close();
      tenures.close();
    }
  }
}
