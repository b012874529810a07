package org.ubipri.prisec.gateway.counters;

import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.context.ContextStore;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.coap.context.TenureStore;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.OscoreCredential;
import org.ubipri.prisec.gateway.devices.cache.DeviceCache;
import org.ubipri.prisec.gateway.devices.cache.DeviceEntry;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;

/** Gives the OSCORE server its devices' base contexts, their counters and their claims. */
public final class BaseContextStore implements ContextStore, AutoCloseable {
  private final DeviceCache devices;
  private final SpareNumbers spares;
  private final Runs runs;
  private volatile ObjLongConsumer<Device> witness = (device, number) -> {};

  private BaseContextStore(DeviceCache devices, Counters counters, Runs runs) {
    this.devices = devices;
    this.spares = new SpareNumbers(counters);
    this.runs = runs;
  }

  /** Loads the cache, and reserves ahead for the devices in it that will come here. */
  public static BaseContextStore open(DeviceCache devices, Counters counters, Runs runs) {
    BaseContextStore contexts = new BaseContextStore(devices, counters, runs);
    try {
      devices.load(counters.servesEveryDevice() ? contexts.spares::orderFirst : device -> {});
      contexts.reserveAhead();
      return contexts;
    } catch (RuntimeException e) {
      contexts.close();
      throw e;
    }
  }

  @Override
  public Optional<Enrolment> find(String device) {
    return Optional.ofNullable(devices.get(device)).map(LoadedDevice::enrolment);
  }

  @Override
  public Optional<Enrolment> findBySenderId(byte[] senderId, byte @Nullable [] idContext) {
    return Optional.ofNullable(devices.withSenderId(senderId, idContext))
        .map(LoadedDevice::enrolment);
  }

  @Override
  public Optional<CompletionStage<?>> fetch(byte[] senderId, byte @Nullable [] idContext) {
    return devices.fetch(senderId, idContext);
  }

  @Override
  public Retention retain(Enrolment enrolment) {
    DeviceEntry entry = devices.retain(enrolment.device());
    LoadedDevice retained = entry.current();
    // The same keys can be enrolled anew, and no grant or number of the earlier time may go on.
    Instant since = retained == null ? Instant.MIN : retained.device().credential().since();
    return new Retention() {
      @Override
      public boolean isCurrent() {
        LoadedDevice device = entry.current();
        return device != null
            && enrolment.equals(device.enrolment())
            && since.equals(device.device().credential().since());
      }

      @Override
      public boolean skipsChallenge() {
        LoadedDevice device = entry.current();
        return device != null && device.device().waivers().skipsChallenge();
      }

      @Override
      public void release() {
        devices.release(entry);
      }
    };
  }

  /** Reserves the next block for each device that has taken one. Call it often. */
  public void reserveAhead() {
    spares.refill();
  }

  @Override
  public boolean isReadyToReserve(Enrolment enrolment, int count) {
    return spares.isReady(holderOf(enrolment), count);
  }

  @Override
  public long reserve(Enrolment enrolment, int count) {
    return spares.take(holderOf(enrolment), count).orElseThrow(BaseContextStore::revoked);
  }

  @Override
  public CompletionStage<Boolean> claim(Enrolment enrolment, long sequenceNumber) {
    return claim(enrolment, sequenceNumber, true);
  }

  @Override
  public CompletionStage<Boolean> claim(
      Enrolment enrolment, long sequenceNumber, boolean hasEffect) {
    LoadedDevice device = holderOf(enrolment);
    witness.accept(device.device(), sequenceNumber);
    return spares
        .prepare(device)
        .thenCompose(ready -> runs.claim(device, sequenceNumber, hasEffect));
  }

  @Override
  public long sequenceOffset(Enrolment enrolment) {
    return ((OscoreCredential) holderOf(enrolment).device().credential()).offset();
  }

  @Override
  public CompletionStage<Boolean> claimUnchallenged(
      Enrolment enrolment, long sequenceNumber, boolean mustBeHighest) {
    LoadedDevice device = holderOf(enrolment);
    witness.accept(device.device(), sequenceNumber);
    Long start = device.device().waivers().unchallengedAbove();
    if (start == null || sequenceNumber <= start) {
      return CompletableFuture.completedFuture(false);
    }
    return spares
        .prepare(device)
        .thenCompose(ready -> runs.claimUnchallenged(device, sequenceNumber, mustBeHighest));
  }

  /** Has it hear the sequence number of each request that verifies under a base context. */
  public void reportNumbersTo(ObjLongConsumer<Device> listener) {
    witness = listener;
  }

  @Override
  public Optional<TenureStore> tenures() {
    return Optional.of(runs.tenures());
  }

  private LoadedDevice holderOf(Enrolment enrolment) {
    LoadedDevice device = devices.get(enrolment.device());
    if (device == null || !enrolment.equals(device.enrolment())) {
      throw revoked();
    }
    return device;
  }

  private static ProtectionException revoked() {
    return new ProtectionException(
        Reason.REVOKED, "The device was removed or its key was rotated.");
  }

  @Override
  public void close() {
    spares.close();
    runs.close();
  }
}
