package org.ubipri.prisec.coap.internal.session;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.eclipse.californium.elements.util.ClockUtil;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.context.Enrolment;

/**
 * All that the server holds for one device: its base session and a few grants.
 *
 * <p>Grants are ordered by the sequence number of the request for them. Only use promotes a grant:
 * the newest that the device has used is <i>active</i>, newer ones are <i>pending</i>, and older
 * ones are <i>retired</i> and answer with the renew signal. So a grant request that was delayed, or
 * whose answer was lost, never displaces the grant that works.
 */
final class DeviceState {
  private static final int MAX_PENDING = 2;
  private static final int MAX_RETIRED = 2;
  private static final long NONE = -1;

  private final Authority authority;
  private final Enrolment enrolment;
  private final ServerBase base;

  /** Oldest first. */
  private final List<ServerGrant> grants = new ArrayList<>(1);

  private volatile long activeSerial = NONE;

  /** An earlier state of this device may have had grants until this one was made. */
  private volatile long forgotAGrantAt = ClockUtil.nanoRealtime();

  private volatile boolean revoked;
  private volatile boolean usesGrants;
  private volatile @Nullable InetSocketAddress address;
  private volatile Object transferScope = this;

  DeviceState(Authority authority, Enrolment enrolment) {
    this.authority = authority;
    this.enrolment = enrolment;
    this.base = new ServerBase(this, authority.openBase(this));
  }

  Authority authority() {
    return authority;
  }

  Enrolment enrolment() {
    return enrolment;
  }

  String name() {
    return enrolment.device();
  }

  ServerBase base() {
    return base;
  }

  @Nullable InetSocketAddress address() {
    return address;
  }

  void seenAt(InetSocketAddress source) {
    if (!source.equals(address)) {
      address = source;
    }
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

  void promote(ServerGrant grant) {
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
  synchronized List<Session> sessionsNewerThan(@Nullable Session outdated) {
    if (grants.isEmpty()) {
      return !usesGrants && address != null ? List.of(base) : List.of();
    }
    long after = outdated instanceof ServerGrant grant ? grant.serial() : NONE;
    return grants.stream()
        .filter(grant -> grant.serial() > after && !isRetired(grant))
        .sorted(
            Comparator.comparing((ServerGrant grant) -> grant.serial() != activeSerial)
                .thenComparingLong(grant -> -grant.serial()))
        .map(Session.class::cast)
        .toList();
  }

  synchronized @Nullable ServerGrant grantNamed(long name) {
    return grants.stream().filter(it -> it.isNamed() && it.name() == name).findAny().orElse(null);
  }

  /** A request that was first sent since cannot have run under a grant that is gone. */
  Duration sinceItForgotAGrant() {
    return Duration.ofNanos(ClockUtil.nanoRealtime() - forgotAGrantAt);
  }

  synchronized void dropStaleGrants(long now) {
    drop(grant -> grant.isStale(now));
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
