package org.ubipri.prisec.coap.internal.session;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.eclipse.californium.elements.util.ClockUtil;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.coap.context.ContextStore;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.coap.exchange.AccessResolver;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.grant.Answer;
import org.ubipri.prisec.coap.internal.oscore.KeyCache;
import org.ubipri.prisec.coap.internal.oscore.OscoreOption;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;
import org.ubipri.prisec.coap.internal.oscore.SequenceNumbers;
import org.ubipri.prisec.internal.wiring.Wiring;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.selection.Offer;

/** The server's table of devices and grants. It does no network I/O. */
public final class Authority {
  private static final long SWEEP_PERIOD = Duration.ofMinutes(1).toNanos();
  private static final Duration RESERVATION_PAUSE = Duration.ofMillis(50);
  private static final int MAX_SHARED_OFFERS = 1024;

  private final Map<Integer, ServerGrant> grants = new ConcurrentHashMap<>();
  private final Map<Offer, Offer> offers = new ConcurrentHashMap<>();
  private final SteadyClock clock = new SteadyClock();
  private final Residents devices;
  private final ContextStore store;
  private final DeviceIds deviceIds;
  private final AccessResolver access;
  private final AccessChecks checks;
  private final Succession succession;
  private final KeyCache keys;
  private final Reporter reporter;
  private final RandomGenerator random;
  private long lastSweep;

  /** No request that was first sent since has run under a grant of a state that is gone. */
  private final AtomicLong forgottenAt = new AtomicLong(ClockUtil.nanoRealtime());

  public Authority(
      Prisec prisec,
      ContextStore store,
      AccessResolver access,
      Reporter reporter,
      RandomGenerator random,
      long now) {
    this(prisec, store, access, reporter, random, now, Residents.shareOfHeap());
  }

  /** With so many bytes for devices and their grants. */
  Authority(
      Prisec prisec,
      ContextStore store,
      AccessResolver access,
      Reporter reporter,
      RandomGenerator random,
      long now,
      long room) {
    this.store = store;
    this.deviceIds = new DeviceIds(store);
    this.devices = new Residents(grants::size, room);
    this.access = access;
    this.checks = new AccessChecks(prisec);
    this.succession = new Succession(store.tenures().orElse(null), random);
    this.keys = new KeyCache(Wiring.backendsOf(prisec));
    this.reporter = reporter;
    this.random = random;
    this.lastSweep = now;
  }

  public Succession succession() {
    return succession;
  }

  /** Which numbers have not arrived under each named grant. */
  public Handover handover() {
    Handover handover = new Handover();
    grants.values().stream().filter(ServerGrant::isNamed).forEach(it -> it.addTo(handover));
    return handover;
  }

  public synchronized void setPolicy(Policy policy) {
    Prisec next = checks.prisec().withPolicy(policy);
    keys.use(Wiring.backendsOf(next));
    checks.use(next);
  }

  /**
   * The session that a request names, if any.
   *
   * @throws ProtectionException if the store fails, or there is no room for the device
   */
  public @Nullable OscoreSession sessionFor(OscoreOption option) {
    byte[] kid = option.kid();
    if (kid == null) {
      return null;
    }
    if (kid.length == Answer.SENDER_ID_BYTES && option.kidContext() == null) {
      ServerGrant grant = grants.get(ServerGrant.idOf(kid));
      if (grant != null && !grant.isErased()) {
        return grant;
      }
    }
    OscoreSession base = enrolmentOf(kid, option.kidContext()).map(this::baseOf).orElse(null);
    return base != null && base.context().isNamedBy(option) ? base : null;
  }

  /** Has the store fetch the device that a request names, if it has one that is not in memory. */
  public Optional<CompletionStage<?>> fetch(OscoreOption option) {
    byte[] kid = option.kid();
    try {
      return kid == null ? Optional.empty() : store.fetch(kid, option.kidContext());
    } catch (RuntimeException e) {
      throw BaseContexts.storeFailure(e);
    }
  }

  /** The verdict on a Blocked device's request, if that is to its exit. */
  public Optional<Verdict> judgeAtExit(
      OscoreSession session, List<String> path, @Nullable Environment listener, long now) {
    ServerSession own = (ServerSession) session;
    return checks.atExit(own.state(), path::equals, listener).map(exit -> own.judge(exit, now));
  }

  /** Where the device's last verified message came from. */
  public Optional<InetSocketAddress> addressOf(String device) {
    return Optional.ofNullable(devices.get(device)).map(DeviceState::address);
  }

  /**
   * The session under which to send a device a request, or null if it needs a new grant first.
   *
   * @param outdated a session that the device has said it no longer uses
   * @throws ProtectionException if the device is refused
   */
  public @Nullable OscoreSession sessionToward(
      String device, @Nullable OscoreSession outdated, @Nullable Environment listener, long now) {
    DeviceState state = devices.get(device);
    if (state != null) {
      for (OscoreSession session : state.sessionsNewerThan(outdated)) {
        Verdict verdict = session.judge(listener, now);
        if (verdict instanceof Verdict.Refuse refusal) {
          throw new ProtectionException(refusal.reason(), refusal.detail());
        }
        if (verdict.allowsData() && !hasExpired(session, now)) {
          return session;
        }
      }
    }
    return null;
  }

  /** The grant that the device most likely holds, whether or not it may still carry data. */
  public Optional<OscoreSession> latestGrantOf(String device, long now) {
    return Optional.ofNullable(devices.get(device)).stream()
        .flatMap(state -> state.sessionsNewerThan(null).stream())
        .filter(session -> session.context().isEphemeral())
        .min(Comparator.comparing(session -> hasExpired(session, now)));
  }

  /** The device may have erased such a grant, and could then not say that a request did not run. */
  private static boolean hasExpired(OscoreSession session, long now) {
    return session instanceof ServerGrant grant && grant.hasExpired(now);
  }

  /** For a server that has no listener left. */
  public void eraseGrants() {
    grants.values().forEach(grant -> grant.context().erase());
  }

  /** Call it every second. */
  public void tick(long now) {
    succession.tick(now);
    sweep(now);
    devices.shed(now);
  }

  /**
   * Frees removed devices, and erases the grants that were replaced or have expired. It also ends a
   * grant whose id a device has been enrolled with since.
   */
  private void sweep(long now) {
    synchronized (this) {
      if (now - lastSweep < SWEEP_PERIOD) {
        return;
      }
      lastSweep = now;
    }
    for (DeviceState device : devices.all()) {
      if (checks.checkEnrolment(device) == null) {
        device.dropStaleGrants(now);
        device.dropRetiredGrants(now);
      }
    }
    grants
        .values()
        .forEach(
            grant -> deviceIds.ifTaken(grant.senderId(), () -> grant.state().dropGrant(grant)));
  }

  int liveGrants() {
    return grants.size();
  }

  private OscoreSession baseOf(Enrolment enrolment) {
    while (true) {
      DeviceState state = devices.get(enrolment.device());
      if (state == null) {
        state =
            devices.admit(
                enrolment.device(), () -> new DeviceState(this, enrolment, store, access));
      }
      if (isOf(state, enrolment)) {
        return state.base();
      }
      state.revoke();
    }
  }

  /** Equal keys may have been enrolled anew, which only the store can tell. */
  @SuppressWarnings("ReferenceEquality") // The usual case, which needs no look-up.
  private boolean isOf(DeviceState state, Enrolment enrolment) {
    return state.enrolment() == enrolment
        || (state.enrolment().equals(enrolment)
            && (checks.checkEnrolment(state) == null || !state.isRevoked()));
  }

  private Optional<Enrolment> enrolmentOf(byte[] senderId, byte @Nullable [] idContext) {
    try {
      return store.findBySenderId(senderId, idContext);
    } catch (RuntimeException e) {
      throw BaseContexts.storeFailure(e);
    }
  }

  /** A fleet makes a few kinds of offer, and each grant must keep its own for later decisions. */
  Offer shared(Offer offer) {
    if (offers.size() >= MAX_SHARED_OFFERS) {
      offers.clear();
    }
    return offers.computeIfAbsent(offer, same -> same);
  }

  byte[] unusedId() {
    byte[] id;
    do {
      id = randomBytes(Answer.SENDER_ID_BYTES);
    } while (deviceIds.mayBeTaken(id));
    return id;
  }

  byte[] randomBytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  SecurityContext openBase(DeviceState device) {
    long offset;
    try {
      offset = store.sequenceOffset(device.enrolment());
    } catch (RuntimeException e) {
      throw BaseContexts.storeFailure(e);
    }
    return BaseContexts.ofServer(
        device.enrolment().credentials(), count -> reserve(device, count), offset, clock, keys);
  }

  private long reserve(DeviceState device, int count) {
    try {
      if (!store.isReadyToReserve(device.enrolment(), count)) {
        throw new SequenceNumbers.TooEarly(RESERVATION_PAUSE);
      }
      return store.reserve(device.enrolment(), count);
    } catch (ProtectionException e) {
      if (e.reason() == Reason.OWNERSHIP_LOST) {
        // The new owner accepts requests that this window will never hear of.
        device.revoke();
      }
      throw e;
    }
  }

  CompletableFuture<Boolean> claim(Function<ContextStore, CompletionStage<Boolean>> question) {
    CompletableFuture<Boolean> answer = new CompletableFuture<>();
    try {
      var unused =
          question
              .apply(store)
              .whenComplete(
                  (isFirst, failure) -> {
                    if (failure == null) {
                      answer.complete(Boolean.TRUE.equals(isFirst));
                    } else {
                      answer.completeExceptionally(BaseContexts.storeFailure(failure));
                    }
                  });
    } catch (RuntimeException e) {
      answer.completeExceptionally(BaseContexts.storeFailure(e));
    }
    return answer;
  }

  void forget(DeviceState device) {
    devices.remove(device);
  }

  /** Call it before a state is forgotten whose grants may have run a request until then. */
  void forgetGrantsUsedAt(long time) {
    forgottenAt.accumulateAndGet(time, (known, next) -> next - known > 0 ? next : known);
  }

  long forgottenAt() {
    return forgottenAt.get();
  }

  Residents residents() {
    return devices;
  }

  /** Returns false if another grant has taken its id. */
  boolean register(ServerGrant grant) {
    return grants.putIfAbsent(grant.id(), grant) == null;
  }

  KeyCache keys() {
    return keys;
  }

  void forget(ServerGrant grant) {
    grants.remove(grant.id(), grant);
    grant.context().erase();
  }

  AccessResolver resolverOf(String device) {
    return access.boundTo(device);
  }

  AccessChecks checks() {
    return checks;
  }

  Reporter reporter() {
    return reporter;
  }

  RandomGenerator random() {
    return random;
  }
}
