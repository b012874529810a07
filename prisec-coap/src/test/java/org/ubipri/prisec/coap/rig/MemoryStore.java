package org.ubipri.prisec.coap.rig;

import java.lang.annotation.Retention;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.ubipri.prisec.coap.context.ContextStore;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.context.DeviceContext;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.coap.context.TenureStore;

/** Both ends' stable storage: it outlives the servers and clients that a test kills. */
public final class MemoryStore implements ContextStore {
  private final Map<String, Enrolment> byDevice = new ConcurrentHashMap<>();
  private final Map<ByteBuffer, List<Enrolment>> bySenderId = new ConcurrentHashMap<>();
  private final Map<Credentials, AtomicLong> serverCounters = new ConcurrentHashMap<>();
  private final Map<Credentials, AtomicLong> deviceCounters = new ConcurrentHashMap<>();
  private final AtomicLong writes = new AtomicLong();
  private final MemoryTenures tenures = new MemoryTenures();
  private final Set<String> retained = ConcurrentHashMap.newKeySet();
  private final Map<String, CompletionStage<?>> away = new ConcurrentHashMap<>();
  private final Map<String, Long> unchallenged = new ConcurrentHashMap<>();
  private volatile RuntimeException failure;
  private volatile long floor;
  private volatile Set<List<Object>> accepted;
  private volatile CompletionStage<Boolean> claims = CompletableFuture.completedFuture(true);

  public Credentials put(String device, Credentials credentials) {
    remove(device);
    Enrolment enrolment = new Enrolment(device, credentials);
    byDevice.put(device, enrolment);
    sharingId(credentials).add(enrolment);
    return credentials;
  }

  public void remove(String device) {
    Enrolment old = byDevice.remove(device);
    if (old != null) {
      sharingId(old.credentials()).remove(old);
    }
  }

  public Credentials credentialsOf(String device) {
    return byDevice.get(device).credentials();
  }

  /** Makes the server's reservations throw, or with null work again. */
  public void failWith(RuntimeException exception) {
    failure = exception;
  }

  /** From now on it refuses the number of a request that may have run, as the real stores do. */
  public void recordAcceptedNumbers() {
    accepted = ConcurrentHashMap.newKeySet();
  }

  /** The server's numbers start from here, as a real store's start from the clock. */
  public void followTheClock(long reading) {
    floor = reading;
  }

  /** Takes the server's counters back to zero, as a backup from before their first use would. */
  public void rollBack() {
    serverCounters.clear();
  }

  /** The device is no longer challenged. */
  public void skipChallengeOf(String device) {
    unchallenged.put(device, -1L);
  }

  @Override
  public CompletionStage<Boolean> claimUnchallenged(
      Enrolment enrolment, long sequenceNumber, boolean mustBeHighest) {
    boolean isHighest = sequenceNumber > unchallenged.get(enrolment.device());
    unchallenged.merge(enrolment.device(), sequenceNumber, Math::max);
    return claims.thenApply(granted -> granted && (isHighest || !mustBeHighest));
  }

  public void answerClaimsWith(CompletionStage<Boolean> answer) {
    claims = answer;
  }

  @Override
  public CompletionStage<Boolean> claim(
      Enrolment enrolment, long sequenceNumber, boolean hasEffect) {
    boolean isNew =
        !hasEffect
            || accepted == null
            || accepted.add(List.of(enrolment.credentials(), sequenceNumber));
    return claims.thenApply(granted -> granted && isNew);
  }

  /** From now on the device must be fetched, which ends as {@code fetch} does. */
  public void keepAway(String device, CompletionStage<?> fetch) {
    away.put(device, fetch);
  }

  public void bringBack(String device) {
    away.remove(device);
  }

  @Override
  public Optional<CompletionStage<?>> fetch(byte[] senderId, byte[] idContext) {
    return bySenderId.getOrDefault(ByteBuffer.wrap(senderId), List.of()).stream()
        .findFirst()
        .map(it -> away.get(it.device()));
  }

  @Override
  public Retention retain(Enrolment enrolment) {
    retained.add(enrolment.device());
    Retention plain = ContextStore.super.retain(enrolment);
    return new Retention() {
      @Override
      public boolean isCurrent() {
        return plain.isCurrent();
      }

      @Override
      public boolean skipsChallenge() {
        return unchallenged.containsKey(enrolment.device());
      }

      @Override
      public void release() {
        retained.remove(enrolment.device());
      }
    };
  }

  public Set<String> retained() {
    return retained;
  }

  @Override
  public Optional<TenureStore> tenures() {
    return Optional.of(tenures);
  }

  public MemoryTenures tenureTable() {
    return tenures;
  }

  /** How many reservations both ends have made. */
  public long writes() {
    return writes.get();
  }

  public DeviceContext deviceSideOf(Credentials credentials) {
    return new DeviceContext() {
      @Override
      public Credentials credentials() {
        return credentials;
      }

      @Override
      public long reserve(int count) {
        return advance(deviceCounters, credentials, count);
      }
    };
  }

  @Override
  public Optional<Enrolment> find(String device) {
    return Optional.ofNullable(byDevice.get(device));
  }

  @Override
  public Optional<Enrolment> findBySenderId(byte[] senderId, byte[] idContext) {
    return bySenderId.getOrDefault(ByteBuffer.wrap(senderId), List.of()).stream()
        .filter(it -> !away.containsKey(it.device()))
        .filter(it -> idContext == null || Arrays.equals(idContext, it.credentials().idContext()))
        .findFirst();
  }

  @Override
  public long reserve(Enrolment enrolment, int count) {
    if (failure != null) {
      throw failure;
    }
    serverCounters
        .computeIfAbsent(enrolment.credentials(), key -> new AtomicLong())
        .accumulateAndGet(floor, Math::max);
    return advance(serverCounters, enrolment.credentials(), count);
  }

  private long advance(Map<Credentials, AtomicLong> counters, Credentials credentials, int count) {
    writes.incrementAndGet();
    return counters.computeIfAbsent(credentials, key -> new AtomicLong()).getAndAdd(count);
  }

  private List<Enrolment> sharingId(Credentials credentials) {
    return bySenderId.computeIfAbsent(
        ByteBuffer.wrap(credentials.senderId()), key -> new CopyOnWriteArrayList<>());
  }
}
