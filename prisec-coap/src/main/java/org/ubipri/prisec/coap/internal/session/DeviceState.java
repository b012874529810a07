package org.ubipri.prisec.coap.internal.session;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.eclipse.californium.elements.util.ClockUtil;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.context.ContextStore;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.coap.exchange.AccessResolver;

/**
 * All that the server holds for one device: its base session and a few grants.
 *
 * <p>Grants are ordered by the sequence number of the request for them. Only use promotes a grant:
 * the newest that the device has used is <i>active</i>, newer ones are <i>pending</i>, and older
 * ones are <i>retired</i> and answer with the renew signal. So a grant request that was delayed, or
 * whose answer was lost, never displaces the grant that works.
 */
final class DeviceState implements AccessChecks.Subject {
  private static final int MAX_PENDING = 2;
  private static final int MAX_RETIRED = 2;
  private static final long NONE = -1;

  /** CoAP's MAX_TRANSMIT_SPAN. An observation is judged each second, and so is never idle. */
  private static final long IDLE = Duration.ofSeconds(45).toNanos();

  /**
   * CoAP's EXCHANGE_LIFETIME. Without the replay window, a copy of a request that ran under the
   * base context would be challenged, and then run again.
   */
  private static final long IDLE_AFTER_EFFECT = Duration.ofSeconds(247).toNanos();

  private final Authority authority;
  private final Enrolment enrolment;
  private final ServerBase base;
  private final ContextStore.Retention retention;
  private final AccessResolver resolver;

  /** Oldest first. */
  private final List<ServerGrant> grants = new ArrayList<>(1);

  private volatile long activeSerial = NONE;

  /** The grant under which a request to the device last drew an unprotected error. */
  private volatile long doubtedSerial = NONE;

  /** It starts at the last use of any grant that an earlier state of this device may have had. */
  private volatile long forgotAGrantAt;

  private long usedAt;
  private boolean baseHadEffect;
  private volatile boolean evicted;
  private volatile boolean revoked;
  private volatile boolean usesGrants;
  private volatile @Nullable InetSocketAddress address;
  private volatile Object transferScope = this;

  DeviceState(Authority authority, Enrolment enrolment, ContextStore store, AccessResolver access) {
    this.authority = authority;
    this.enrolment = enrolment;
    this.forgotAGrantAt = authority.forgottenAt();
    this.usedAt = ClockUtil.nanoRealtime();
    this.base = new ServerBase(this, authority.openBase(this));
    this.retention = store.retain(enrolment);
    this.resolver = access.boundTo(enrolment.device());
  }

  Authority authority() {
    return authority;
  }

  Enrolment enrolment() {
    return enrolment;
  }

  ContextStore.Retention retention() {
    return retention;
  }

  @Override
  public int secretBits() {
    return enrolment().credentials().secretBits();
  }

  @Override
  public AccessResolver resolver() {
    return resolver;
  }

  @Override
  public String name() {
    return enrolment.device();
  }

  ServerBase base() {
    return base;
  }

  @Nullable InetSocketAddress address() {
    return address;
  }

  void seenAt(InetSocketAddress source) {
    InetSocketAddress known = address;
    // Even an equal one, which may have been heard at another of our addresses.
    address = source;
    if (known == null) {
      authority.residents().proven(this);
    }
  }

  /** A request under the base context has a good tag, though it may be a replay. */
  void noteClaim(boolean hasEffect) {
    if (address == null) {
      authority.residents().challenged(this);
    }
    if (hasEffect) {
      synchronized (this) {
        baseHadEffect = true;
      }
    }
  }

  /** Call it before a verdict. Then either this holds an eviction off, or the verdict sees it. */
  synchronized void use(long now) {
    if (!revoked && now - usedAt > 0) {
      usedAt = now;
    }
  }

  synchronized long usedAt() {
    return usedAt;
  }

  synchronized boolean isIdle(long now) {
    return address != null && now - usedAt >= (baseHadEffect ? IDLE_AFTER_EFFECT : IDLE);
  }

  synchronized boolean hasLiveGrant(long now) {
    return grants.stream().anyMatch(grant -> !isRetired(grant) && !grant.hasExpired(now));
  }

  synchronized void evictIfIdle(long now) {
    if (isIdle(now)) {
      evict();
    }
  }

  synchronized void evictIfUnproven() {
    if (address == null) {
      evict();
    }
  }

  private void evict() {
    evicted = true;
    revoke();
  }

  boolean isEvicted() {
    return evicted;
  }

  Object transferScope() {
    return transferScope;
  }

  void endTransfers() {
    transferScope = new Object();
  }

  /** A device that asks for grants, even in vain, wants no data under its base context. */
  void noteOffer() {
    usesGrants = true;
  }

  boolean isRevoked() {
    return revoked;
  }

  synchronized void revoke() {
    revoked = true;
    if (usesGrants) {
      authority.forgetGrantsUsedAt(usedAt);
    }
    authority.forget(this);
    drop(grant -> true);
    base.context().shrink();
  }

  /** Returns false, and drops the grant, if the device has newer ones in its place. */
  synchronized boolean add(ServerGrant grant) {
    grants.add(grant);
    grants.sort(Comparator.comparingLong(ServerGrant::serial));
    if (revoked || isRetired(grant)) {
      drop(grant);
    }
    keepNewest(MAX_PENDING, other -> other.serial() > activeSerial);
    return grants.contains(grant);
  }

  void doubt(ServerGrant grant) {
    doubtedSerial = grant.serial();
  }

  void promote(ServerGrant grant) {
    if (grant.serial() == doubtedSerial) {
      doubtedSerial = NONE;
    }
    if (grant.serial() > activeSerial) {
      synchronized (this) {
        activeSerial = Math.max(activeSerial, grant.serial());
        keepNewest(MAX_RETIRED, this::isRetired);
      }
      // The base context has done its work until the next renewal.
      base.rest();
    }
  }

  boolean isRetired(ServerGrant grant) {
    return grant.serial() < activeSerial;
  }

  /** The sessions that the device may hold, the likeliest first. */
  synchronized List<OscoreSession> sessionsNewerThan(@Nullable OscoreSession outdated) {
    if (grants.isEmpty()) {
      return !usesGrants && address != null ? List.of(base) : List.of();
    }
    long after = outdated instanceof ServerGrant grant ? grant.serial() : NONE;
    long doubted = doubtedSerial;
    return grants.stream()
        .filter(grant -> grant.serial() > after && !isRetired(grant) && !grant.isErased())
        .sorted(
            Comparator.comparing((ServerGrant grant) -> grant.serial() == doubted)
                .thenComparing(grant -> grant.serial() != activeSerial)
                .thenComparingLong(grant -> -grant.serial()))
        .map(OscoreSession.class::cast)
        .toList();
  }

  synchronized @Nullable ServerGrant grantNamed(long name) {
    return grants.stream().filter(it -> it.isNamed() && it.name() == name).findAny().orElse(null);
  }

  /** A request that was first sent since cannot have run under a grant that is gone. */
  Duration sinceItForgotAGrant() {
    return Duration.ofNanos(ClockUtil.nanoRealtime() - forgotAGrantAt);
  }

  synchronized void dropGrant(ServerGrant grant) {
    drop(grant::equals);
  }

  synchronized void dropStaleGrants(long now) {
    drop(grant -> grant.isStale(now));
    grants.forEach(grant -> grant.eraseIfEnded(now));
  }

  /** Those that were replaced so long ago that no request under them can still be on its way. */
  synchronized void dropRetiredGrants(long now) {
    if (grants.size() > 1
        && grants.stream()
            .anyMatch(
                it ->
                    it.serial() == activeSerial
                        && now - it.issued().nanos() >= IDLE_AFTER_EFFECT)) {
      drop(this::isRetired);
    }
  }

  synchronized void drop(ServerGrant grant) {
    if (grants.remove(grant)) {
      authority.forget(grant);
      forgotAGrantAt = ClockUtil.nanoRealtime();
    }
  }

  private void drop(Predicate<ServerGrant> which) {
    grants.stream().filter(which).toList().forEach(this::drop);
  }

  private void keepNewest(int count, Predicate<ServerGrant> which) {
    List<ServerGrant> group = grants.stream().filter(which).toList();
    group.subList(0, Math.max(0, group.size() - count)).forEach(this::drop);
  }
}
