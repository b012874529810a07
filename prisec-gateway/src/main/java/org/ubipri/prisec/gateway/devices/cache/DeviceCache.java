package org.ubipri.prisec.gateway.devices.cache;

import java.lang.annotation.Retention;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.context.ContextStore;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.coap.context.TenureStore;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.common.Batches;
import org.ubipri.prisec.gateway.context.Contexts;
import org.ubipri.prisec.gateway.context.OwnReports;
import org.ubipri.prisec.gateway.counters.Runs;
import org.ubipri.prisec.gateway.counters.SpareNumbers;
import org.ubipri.prisec.gateway.database.Changes;
import org.ubipri.prisec.gateway.database.Lease;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.operators.Token;
import org.ubipri.prisec.gateway.replicas.Membership;
import org.ubipri.prisec.gateway.replicas.SharedContexts;
import org.ubipri.prisec.gateway.store.Store;

/**
 * The store's tokens and its active devices in memory, so that no thread that serves a message
 * waits for the database. Other devices are fetched when they call. It follows other processes'
 * changes whenever {@link #sync} is called.
 */
public final class DeviceCache implements ContextStore, AutoCloseable {
  private static final int UNREAD = -1;

  /** Changed devices are read so many at a time. */
  private static final int AT_ONCE = 500;

  /** Counting more would hold up the next change. */
  private static final int COUNTED_AT_ONCE = 10_000;

  private final Store store;
  private final SpareNumbers spares;
  private final Runs runs;
  private final @Nullable Membership membership;
  private final OwnReports moves;
  private final Lease lease = new Lease();
  private final SenderIndex index = new SenderIndex();
  private final LoadedDevices members;
  private final Batches<String> fetches = new Batches<>("fetches", AT_ONCE, this::fetchAll);

  /**
   * Held to read devices into memory, so that a fetch cannot put an old row there after its change
   * has been passed over. Fair, so that fetches hold up no change.
   */
  private final Lock turn = new ReentrantLock(true);

  private final AtomicBoolean countIsDue = new AtomicBoolean();
  private volatile Map<String, Token> tokens = Map.of();
  private volatile Consumer<String> inboxListener = device -> {};
  private volatile Runnable policyListener = () -> {};
  private volatile boolean behind;
  private volatile int size;
  private long revision = UNREAD;

  public DeviceCache(Store store) {
    this(store, LoadedDevices.defaultSpareRoom());
  }

  /** It keeps up to {@code spareRoom} devices besides those that the CoAP layer retains. */
  public DeviceCache(Store store, int spareRoom) {
    this.store = store;
    this.members = new LoadedDevices(store, spareRoom);
    this.spares = new SpareNumbers(store.counters());
    this.runs = Runs.open(store);
    this.membership = store.sharedContexts().map(SharedContexts::membership).orElse(null);
    this.moves = new OwnReports(new Contexts(store), this::sync);
  }

  public void onPolicyChange(Runnable listener) {
    policyListener = listener;
  }

  public void onInboxChange(Consumer<String> listener) {
    inboxListener = listener;
  }

  /** Catches up with the database. If that fails, the next call starts from the same place. */
  public void sync() {
    turn.lock();
    try {
      Lease.Moment start = Lease.Moment.now();
      if (store.changes().revision() != revision) {
        catchUp();
      }
      lease.renew(start);
      behind = false;
    } catch (RuntimeException e) {
      behind = true;
      throw e;
    } finally {
      turn.unlock();
    }
  }

  private void catchUp() {
    Set<String> inboxes = new HashSet<>();
    boolean isFirst = revision == UNREAD;
    revision =
        store
            .database()
            .read(
                () -> {
                  if (isFirst) {
                    readAll();
                  } else {
                    readChanges(inboxes);
                  }
                  return store.changes().revision();
                });
    inboxes.forEach(inboxListener);
    if (isFirst) {
      spares.refill();
    }
    if (size < COUNTED_AT_ONCE) {
      count();
    }
  }

  private void readAll() {
    LongAdder count = new LongAdder();
    store
        .devices()
        .forEachSenderId(
            senderId -> {
              index.add(senderId);
              count.increment();
            });
    size = count.intValue();
    if (size <= members.spareRoom()) {
      store.devices().pages(null).forEach(this::takeIn);
    }
    tokens = store.tokens().byHash();
    policyListener.run();
  }

  private void readChanges(Set<String> inboxes) {
    Set<String> devices = new HashSet<>();
    Set<String> owners = new HashSet<>();
    Set<Changes.Kind> kinds = EnumSet.noneOf(Changes.Kind.class);
    store
        .changes()
        .forEachSince(
            revision,
            change -> {
              kinds.add(change.kind());
              if (change.kind() == Changes.Kind.DEVICE) {
                noteDevice(change, devices);
              } else if (change.kind() == Changes.Kind.ROLES) {
                owners.add(change.name());
              } else if (change.kind() == Changes.Kind.INBOX
                  && members.get(change.name()) != null) {
                inboxes.add(change.name());
              }
            });
    devices.addAll(members.idsOwnedBy(owners));
    readAgain(List.copyOf(devices));
    if (kinds.contains(Changes.Kind.TOKEN)) {
      tokens = store.tokens().byHash();
    }
    if (kinds.contains(Changes.Kind.POLICY)) {
      policyListener.run();
    }
    if (kinds.contains(Changes.Kind.DEVICE) || kinds.contains(Changes.Kind.IMPORT)) {
      countIsDue.set(true);
    }
  }

  private void noteDevice(Changes.Change change, Set<String> due) {
    String senderId = change.senderId();
    if (senderId != null) {
      index.add(senderId);
    }
    if (members.get(change.name()) != null || due.size() < members.spareRoom()) {
      due.add(change.name());
    }
  }

  private void readAgain(List<String> ids) {
    for (int start = 0; start < ids.size(); start += AT_ONCE) {
      Set<String> gone = new HashSet<>(ids.subList(start, Math.min(start + AT_ONCE, ids.size())));
      List<Device> found = store.devices().withIds(gone);
      found.forEach(device -> gone.remove(device.id()));
      gone.forEach(members::remove);
      takeIn(found);
    }
  }

  /** For devices that have not called: a small fleet is then ready for a busy or a full disk. */
  private void takeIn(List<Device> devices) {
    List<LoadedDevice> renewed = members.put(devices);
    // A replica serves only its share of the fleet, and reserves for a device when it comes.
    if (!store.isShared()) {
      renewed.forEach(spares::orderFirst);
    }
  }

  /** Brings {@link #size} up to date. */
  public void count() {
    synchronized (countIsDue) {
      if (countIsDue.getAndSet(false)) {
        try {
          size = (int) store.devices().count();
        } catch (RuntimeException e) {
          countIsDue.set(true);
          throw e;
        }
      }
    }
  }

  /** Opens the secrets that came while the keys were missing, and fails for as long as they are. */
  public void openSecrets() {
    List<String> ids = members.unopened();
    if (!ids.isEmpty()) {
      store.vault();
      inTurn(() -> readAgain(ids));
    }
  }

  @Override
  public Optional<CompletionStage<?>> fetch(byte[] senderId, byte @Nullable [] idContext) {
    if (senderId.length >= Long.BYTES || idContext != null) {
      return Optional.empty();
    }
    LoadedDevice known = members.withSenderId(senderId);
    if (known != null) {
      if (members.isUnopened(known)) {
        throw new UnavailableException("The keys that open the device's secret are missing.");
      }
      // It may have come since the look-up.
      return Optional.ofNullable(known.enrolment()).map(CompletableFuture::completedFuture);
    }
    String hex = HexFormat.of().formatHex(senderId);
    if (!index.mayHave(hex)) {
      return Optional.empty();
    } else if (behind) {
      throw new UnavailableException("The database cannot be read.");
    }
    return Optional.of(fetches.add(hex));
  }

  private void fetchAll(List<String> senderIds) {
    Set<String> missing = new HashSet<>(senderIds);
    inTurn(
        () -> {
          List<Device> found = store.devices().withSenderIds(missing);
          members.put(found);
          found.forEach(device -> missing.remove(device.credential().senderId()));
          missing.forEach(index::noteAbsent);
        });
  }

  private void inTurn(Runnable reading) {
    turn.lock();
    try {
      store
          .database()
          .read(
              () -> {
                reading.run();
                return true;
              });
    } finally {
      turn.unlock();
    }
  }

  @Override
  public Retention retain(Enrolment enrolment) {
    members.retain(enrolment.device());
    Retention plain = ContextStore.super.retain(enrolment);
    return new Retention() {
      @Override
      public boolean isCurrent() {
        return plain.isCurrent();
      }

      @Override
      public void release() {
        members.release(enrolment.device());
      }
    };
  }

  /** Reserves the next block for each device that has taken one. Call it often. */
  public void reserveAhead() {
    spares.refill();
  }

  @Override
  public long reserve(Enrolment enrolment, int count) {
    return spares.take(memberWith(enrolment), count).orElseThrow(DeviceCache::revoked);
  }

  @Override
  public CompletionStage<Boolean> claim(Enrolment enrolment, long sequenceNumber) {
    return claim(enrolment, sequenceNumber, true);
  }

  @Override
  public CompletionStage<Boolean> claim(
      Enrolment enrolment, long sequenceNumber, boolean hasEffect) {
    LoadedDevice member = memberWith(enrolment);
    return spares
        .prepare(member)
        .thenCompose(ready -> runs.claim(member, sequenceNumber, hasEffect));
  }

  @Override
  public Optional<TenureStore> tenures() {
    return Optional.of(runs.tenures());
  }

  private LoadedDevice memberWith(Enrolment enrolment) {
    LoadedDevice member = members.get(enrolment.device());
    if (member == null || !enrolment.equals(member.enrolment())) {
      throw revoked();
    }
    return member;
  }

  private static ProtectionException revoked() {
    return new ProtectionException(
        Reason.REVOKED, "The device was removed or its key was rotated.");
  }

  @Override
  public Optional<Enrolment> find(String device) {
    LoadedDevice member = members.get(device);
    return Optional.ofNullable(member == null ? null : member.enrolment());
  }

  @Override
  public Optional<Enrolment> findBySenderId(byte[] senderId, byte @Nullable [] idContext) {
    LoadedDevice member = senderId.length < Long.BYTES ? members.withSenderId(senderId) : null;
    return Optional.ofNullable(member == null ? null : member.enrolment());
  }

  /** Null unless it is in memory, as is every device that has a request under way. */
  public @Nullable LoadedDevice member(String device) {
    return members.get(device);
  }

  /** Asks the database once memory is too old to trust, since the token may have been revoked. */
  public Optional<Token> token(String secret) {
    return isStale()
        ? Optional.ofNullable(store.tokens().byHash().get(Token.hashOf(secret)))
        : lastKnownToken(secret);
  }

  /** From memory, however old that is. */
  public Optional<Token> lastKnownToken(String secret) {
    return Optional.ofNullable(tokens.get(Token.hashOf(secret)));
  }

  /** How many devices are enrolled. In a large fleet it is as old as the last {@link #count}. */
  public int size() {
    return size;
  }

  public int inMemory() {
    return members.size();
  }

  public OwnReports moves() {
    return moves;
  }

  public Lease lease() {
    return lease;
  }

  /** Whether the last try to catch up failed. */
  public boolean isBehind() {
    return behind;
  }

  /** Whether devices must be refused: the lease has run out, or the database has gone back. */
  public boolean isStale() {
    return !lease.holds() || (membership != null && membership.isExpelled());
  }

  @Override
  public void close() {
    fetches.close();
    spares.close();
    runs.close();
  }
}
