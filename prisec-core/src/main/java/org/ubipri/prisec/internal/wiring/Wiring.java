package org.ubipri.prisec.internal.wiring;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.lazy.Lazy;
import org.ubipri.prisec.internal.library.ProfileLibrary;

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

    protected Wired(Supplier<Backends> load, ProfileLibrary profiles) {
      this.backends = new Lazy<>(load);
      this.profiles = profiles;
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
