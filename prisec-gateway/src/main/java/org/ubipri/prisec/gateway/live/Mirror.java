package org.ubipri.prisec.gateway.live;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.coap.context.ContextStore;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.coap.context.TenureStore;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.admin.Contexts;
import org.ubipri.prisec.gateway.fleet.Description;
import org.ubipri.prisec.gateway.fleet.Device;
import org.ubipri.prisec.gateway.fleet.Role;
import org.ubipri.prisec.gateway.fleet.Secret;
import org.ubipri.prisec.gateway.fleet.Token;
import org.ubipri.prisec.gateway.store.Changes;
import org.ubipri.prisec.gateway.store.Membership;
import org.ubipri.prisec.gateway.store.SharedContexts;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.gateway.store.Vault;
import org.ubipri.prisec.internal.lazy.Lazy;
import org.ubipri.prisec.selection.Offer;

/**
 * The store's devices, roles and tokens in memory, so that no message waits for the database. It
 * follows other processes' changes whenever {@link #sync} is called.
 */
public final class Mirror implements ContextStore, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Mirror.class);

  /** New devices are taken in so many at a time, since each one's secret must be opened. */
  private static final int ARRIVALS_AT_ONCE = 500;

  private final Store store;
  private final SpareNumbers spares;
  private final Runs runs;
  private final @Nullable Membership membership;
  private final Moves moves;
  private final Lease lease = new Lease();
  private final Map<String, Member> members = new ConcurrentHashMap<>();
  private final Map<Long, Member> bySenderId = new ConcurrentHashMap<>();
  private final Map<String, List<Role>> roles = new ConcurrentHashMap<>();
  private final Map<Description, Offer> sharedTerms = new HashMap<>();

  /** Devices whose new secrets came while the keys were missing. They are refused meanwhile. */
  private final Map<String, Device> unopened = new HashMap<>();

  /** Devices that are in the database, and not yet here. */
  private final Set<String> arrivals = new LinkedHashSet<>();

  /** Fair, so that a change need not wait for all the steps of a large import. */
  private final Lock turn = new ReentrantLock(true);

  private volatile Map<String, Token> tokens = Map.of();
  private volatile Consumer<String> inboxListener = device -> {};
  private volatile Runnable policyListener = () -> {};
  private volatile boolean behind;
  private long revision;

  public Mirror(Store store) {
    this.store = store;
    this.spares = new SpareNumbers(store.counters());
    this.runs = Runs.open(store, spares);
    this.membership = store.sharedContexts().map(SharedContexts::membership).orElse(null);
    this.moves = new Moves(new Contexts(store), this::step);
  }

  public void onPolicyChange(Runnable listener) {
    policyListener = listener;
  }

  public void onInboxChange(Consumer<String> listener) {
    inboxListener = listener;
  }

  /** Catches up with the database. If that fails, the next call starts from the same place. */
  public void sync() {
    boolean done;
    do {
      done = step();
    } while (!done);
  }

  /**
   * Puts every change in force but for part of a large import, so that a block which follows one is
   * not held up. Returns whether nothing is left.
   */
  public boolean step() {
    turn.lock();
    try {
      Lease.Moment start = Lease.Moment.now();
      catchUp();
      lease.renew(start);
      behind = false;
      return arrivals.isEmpty();
    } catch (RuntimeException e) {
      behind = true;
      throw e;
    } finally {
      turn.unlock();
    }
  }

  private void catchUp() {
    if (!arrivals.isEmpty() || store.changes().revision() != revision) {
      List<Member> renewed = new ArrayList<>();
      Set<String> inboxes = new HashSet<>();
      revision = store.database().read(() -> load(renewed, inboxes));
      inboxes.forEach(inboxListener);
      // A replica serves only its share of the fleet, and reserves for a device when it comes.
      if (!renewed.isEmpty() && !store.isShared()) {
        renewed.forEach(spares::orderFirst);
        if (arrivals.isEmpty()) {
          spares.refill();
        }
      }
    }
  }

  private void loadDevices(Set<String> changed, List<Member> renewed) {
    List<String> due = new ArrayList<>();
    boolean areFew = changed.size() <= ARRIVALS_AT_ONCE;
    changed.forEach(id -> (areFew || members.containsKey(id) ? due : arrivals).add(id));
    arrivals.stream().limit(ARRIVALS_AT_ONCE).forEach(due::add);
    Set<String> gone = new HashSet<>(due);
    // Only a new secret needs the keys, so a block takes effect even if they have gone.
    Supplier<Optional<Vault>> vault = new Lazy<>(this::vaultIfAny);
    store
        .devices()
        .forEachOf(
            due,
            device -> {
              gone.remove(device.id());
              put(device, vault, renewed);
            });
    gone.forEach(id -> unlist(members.remove(id)));
    gone.forEach(unopened::remove);
    due.forEach(arrivals::remove);
    sharedTerms.clear();
  }

  private long load(List<Member> renewed, Set<String> inboxes) {
    Changes changes = store.changes();
    loadDevices(changes.since(revision, Changes.Kind.DEVICE), renewed);
    for (String owner : changes.since(revision, Changes.Kind.ROLES)) {
      roles.put(owner, store.roles().of(owner));
    }
    if (!changes.since(revision, Changes.Kind.TOKEN).isEmpty()) {
      tokens = store.tokens().byHash();
    }
    if (!changes.since(revision, Changes.Kind.POLICY).isEmpty()) {
      policyListener.run();
    }
    inboxes.addAll(changes.since(revision, Changes.Kind.INBOX));
    return changes.revision();
  }

  private Optional<Vault> vaultIfAny() {
    try {
      return Optional.of(store.vault());
    } catch (PrisecException e) {
      // It is openSecrets that reports the cause.
      return Optional.empty();
    }
  }

  /** Opens the secrets that came while the keys were missing, and fails for as long as they are. */
  public void openSecrets() {
    turn.lock();
    try {
      if (!unopened.isEmpty()) {
        Optional<Vault> vault = Optional.of(store.vault());
        List.copyOf(unopened.values()).forEach(it -> put(it, () -> vault, new ArrayList<>()));
        sharedTerms.clear();
      }
    } finally {
      turn.unlock();
    }
  }

  private void put(Device device, Supplier<Optional<Vault>> vault, List<Member> renewed) {
    unopened.remove(device.id());
    Description it = device.description();
    Offer terms =
        sharedTerms.computeIfAbsent(
            new Description(null, List.of(), it.profile(), it.ciphers()), Description::terms);
    Member known = members.get(device.id());
    Secret secret = device.secret();
    // The sealed form is of no more use, and is half of what a device would take up.
    Device kept =
        device.with(
            new Secret(secret.cipher(), secret.senderId(), "", secret.state(), secret.since()));
    Member member;
    if (known != null
        && known.enrolment() != null
        && known.device().secret().equals(kept.secret())) {
      member = new Member(kept, terms, known.enrolment(), known.spare());
    } else {
      if (vault.get().isEmpty()) {
        unopened.put(device.id(), device);
      }
      Enrolment enrolment = vault.get().map(keys -> enrolmentOf(device, keys)).orElse(null);
      member = new Member(kept, terms, enrolment, new SpareNumbers.Slot());
      if (member.enrolment() != null && secret.state() == Secret.State.EXPORTED) {
        renewed.add(member);
      }
    }
    members.put(device.id(), member);
    bySenderId.put(senderIdOf(member), member);
    unlist(known);
  }

  /** One damaged row shuts out its own device, and not the fleet. */
  private static @Nullable Enrolment enrolmentOf(Device device, Vault vault) {
    try {
      return device.secret().state() == Secret.State.UNSAFE
          ? null
          : new Enrolment(device.id(), vault.open(device));
    } catch (UnavailableException e) {
      LOG.error("{}", e.getMessage());
      return null;
    }
  }

  private void unlist(@Nullable Member old) {
    if (old != null) {
      bySenderId.remove(senderIdOf(old), old);
    }
  }

  /** Reserves the next block for each device that has taken one. Call it often. */
  public void reserveAhead() {
    spares.refill();
  }

  @Override
  public long reserve(Enrolment enrolment, int count) {
    return spares.take(memberWith(enrolment), count).orElseThrow(Mirror::revoked);
  }

  @Override
  public CompletionStage<Boolean> claim(Enrolment enrolment, long sequenceNumber) {
    return claim(enrolment, sequenceNumber, true);
  }

  @Override
  public CompletionStage<Boolean> claim(
      Enrolment enrolment, long sequenceNumber, boolean hasEffect) {
    return runs.claim(memberWith(enrolment), sequenceNumber, hasEffect);
  }

  @Override
  public Optional<TenureStore> tenures() {
    return Optional.of(runs.tenures());
  }

  private Member memberWith(Enrolment enrolment) {
    Member member = members.get(enrolment.device());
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
    Member member = members.get(device);
    return Optional.ofNullable(member == null ? null : member.enrolment());
  }

  @Override
  public Optional<Enrolment> findBySenderId(byte[] senderId, byte @Nullable [] idContext) {
    Member member = senderId.length < Long.BYTES ? bySenderId.get(keyOf(senderId)) : null;
    return Optional.ofNullable(member == null ? null : member.enrolment());
  }

  private static long senderIdOf(Member member) {
    return keyOf(HexFormat.of().parseHex(member.device().secret().senderId()));
  }

  /** The leading one keeps ids of different lengths apart. */
  private static long keyOf(byte[] senderId) {
    long key = 1;
    for (byte part : senderId) {
      key = key << Byte.SIZE | Byte.toUnsignedInt(part);
    }
    return key;
  }

  public @Nullable Member member(String device) {
    return members.get(device);
  }

  /** A live view, in no order. */
  public Collection<Member> members() {
    return Collections.unmodifiableCollection(members.values());
  }

  public List<Role> rolesOf(@Nullable String owner) {
    return owner == null ? List.of() : roles.getOrDefault(owner, List.of());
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

  public int size() {
    return members.size();
  }

  public Moves moves() {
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
    runs.close();
  }
}
