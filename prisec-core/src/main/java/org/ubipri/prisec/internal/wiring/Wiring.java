package org.ubipri.prisec.internal.wiring;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.internal.backend.Backends;

/**
 * Gives PRISEC's other modules the backends behind a {@link Prisec}. They take raw keys and nonces,
 * so no public method leads to them, and Java has no visibility between a package and everyone.
 */
public final class Wiring {
  private static final MethodHandle BACKENDS = backends(Prisec.class, methodType(Backends.class));
  private static final MethodHandle CHOOSE =
      backends(Prisec.Builder.class, methodType(Prisec.Builder.class, Backends.class));

  private Wiring() {}

  /** The backends that may be used: only the constant-time ones, if the policy demands that. */
  public static Backends backendsOf(Prisec prisec) {
    try {
      return (Backends) BACKENDS.invokeExact(prisec);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** A builder that uses exactly these backends, whatever its native mode. */
  public static Prisec.Builder builderWith(Backends backends) {
    try {
      return (Prisec.Builder) CHOOSE.invokeExact(Prisec.builder(), backends);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  private static MethodHandle backends(Class<?> owner, MethodType type) {
    try {
      return MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
          .findVirtual(owner, "backends", type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(owner + " has lost its method 'backends'", e);
    }
  }

  /** Neither method throws a checked exception. */
  private static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return (RuntimeException) thrown;
  }
}
