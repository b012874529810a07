package org.ubipri.prisec.internal.wiring;

import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.lazy.Lazy;
import org.ubipri.prisec.internal.library.ProfileLibrary;
import org.ubipri.prisec.internal.select.Selector;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Offer;

/**
 * The door through which PRISEC's other modules reach the backends and profiles of a {@code
 * Prisec}. Backends take raw keys and nonces, so no public method leads to them: they lie in
 * superclasses from this package, which core exports only to its siblings.
 */
public final class Wiring {
  /** The hidden part of a {@code Prisec}. */
  public abstract static class Wired {
    private final Lazy<Backends> backends;
    private final ProfileLibrary profiles;
    private @Nullable Selector remote;

    protected Wired(Supplier<Backends> load, ProfileLibrary profiles) {
      this.backends = new Lazy<>(load);
      this.profiles = profiles;
    }

    /** For the constructor, since the selector needs the object that is being built. */
    protected final Selector wireRemote(Selector selector) {
      remote = selector;
      return selector;
    }
  }

  /** The hidden part of a {@code Prisec.Builder}. */
  public abstract static class Wirable {
    private @Nullable Backends chosen;

    protected Wirable() {}
  }

  private Wiring() {}

  /** The backends that may be used: only the constant-time ones, if the policy demands that. */
  public static Backends backendsOf(Wired prisec) {
    return prisec.backends.get();
  }

  public static ProfileLibrary profilesOf(Wired prisec) {
    return prisec.profiles;
  }

  /** Like {@code selectFor}, but with an operator's floor. No public method can lower one. */
  public static Decision selectByException(
      Wired prisec, AccessContext context, int floor, int usualFloor, Offer offer) {
    return Objects.requireNonNull(prisec.remote)
        .selectByException(context, floor, usualFloor, offer);
  }

  /** Makes a builder use exactly these backends, whatever its native mode. */
  public static <B extends Wirable> B choose(B builder, Backends backends) {
    ((Wirable) builder).chosen = backends;
    return builder;
  }

  /** What {@link #choose} has given a builder. */
  public static @Nullable Backends chosenFor(Wirable builder) {
    return builder.chosen;
  }
}
