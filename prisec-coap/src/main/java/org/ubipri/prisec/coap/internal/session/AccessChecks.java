package org.ubipri.prisec.coap.internal.session;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.coap.exchange.AccessResolver;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.admission.Admission;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.Offer;

/** Asks the application, for every message, whether a device is still enrolled and where it is. */
final class AccessChecks {
  sealed interface Result {}

  /** What the checks need to know of a device, whatever protects its messages. */
  interface Subject {
    String name();

    AccessResolver resolver();

    int secretBits();
  }

  record Denied(Verdict verdict) implements Result {}

  /** A device that is enrolled and not Blocked. */
  record Placed(Admission admission) implements Result {}

  static final Verdict REVOKED =
      new Verdict.Unusable(Reason.REVOKED, "The device was removed or its key was rotated.");
  private static final Verdict EVICTED =
      new Verdict.Unusable(Reason.NO_ROOM, "The device had to make way in the server's memory.");
  private static final Denied BLOCKED = new Denied(Verdict.Refuse.of(Admission.BLOCKED, 0));

  private volatile Prisec prisec;

  AccessChecks(Prisec prisec) {
    this.prisec = prisec;
  }

  Prisec prisec() {
    return prisec;
  }

  void use(Prisec replacement) {
    prisec = replacement;
  }

  Result check(DeviceState device, @Nullable Environment listener) {
    Verdict unusable = checkEnrolment(device);
    if (unusable != null) {
      return new Denied(unusable);
    }
    Result result = place(device, listener);
    if (result instanceof Denied denied && denied.verdict().isBlock()) {
      device.endTransfers();
    }
    return result;
  }

  /** For a device whose secret is known to be current. */
  Result place(Subject device, @Nullable Environment listener) {
    try {
      AccessContext access =
          Objects.requireNonNull(device.resolver().accessOf(device.name()), "it returned null");
      return access.level() == AccessLevel.BLOCKED
          ? BLOCKED
          : new Placed(admissionOf(device, access, listener));
    } catch (RuntimeException e) {
      String detail = "The access resolver failed: " + e.getMessage();
      return new Denied(new Verdict.Refuse(Reason.ACCESS_UNKNOWN, detail, 0));
    }
  }

  /** For a grant request, which a Blocked device needs on the way to its exit. */
  Result checkForGrant(DeviceState device, @Nullable Environment listener) {
    Result result = check(device, listener);
    return result.equals(BLOCKED)
        ? atExit(device, path -> true, listener).<Result>map(Placed::new).orElse(result)
        : result;
  }

  /** What applies to a Blocked device at its exit, if it has one with such a path. */
  Optional<Admission> atExit(
      Subject device, Predicate<List<String>> path, @Nullable Environment listener) {
    try {
      return device
          .resolver()
          .exitFor(device.name())
          .filter(exit -> exit.access().level() != AccessLevel.BLOCKED && path.test(exit.path()))
          .map(exit -> admissionOf(device, exit.access(), listener));
    } catch (RuntimeException e) {
      return Optional.empty();
    }
  }

  private Admission admissionOf(
      Subject device, AccessContext access, @Nullable Environment listener) {
    Offer terms = device.resolver().termsFor(device.name());
    return Admission.of(prisec, access, listener, Objects.requireNonNull(terms, "it returned null"))
        .accepting(device.resolver().acceptedKeyBitsOf(device.name()))
        .withSecretBits(device.secretBits());
  }

  /** Returns null while the store still holds the enrolment that the device's keys came from. */
  @Nullable Verdict checkEnrolment(DeviceState device) {
    try {
      if (!device.isRevoked() && device.retention().isCurrent()) {
        return null;
      }
    } catch (RuntimeException e) {
      ProtectionException failure = BaseContexts.storeFailure(e);
      return new Verdict.Unusable(failure.reason(), String.valueOf(failure.getMessage()));
    }
    device.revoke();
    return device.isEvicted() ? EVICTED : REVOKED;
  }
}
