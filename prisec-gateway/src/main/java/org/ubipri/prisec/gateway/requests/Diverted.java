package org.ubipri.prisec.gateway.requests;

import org.jspecify.annotations.Nullable;

/** Ends a handler's work on a request that waited, and has been refused or given to another. */
public final class Diverted extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Diverted() {
    super(null, null, false, false);
  }

  /** A future may have wrapped it. */
  public static boolean is(@Nullable Throwable error) {
    return error != null && (error instanceof Diverted || is(error.getCause()));
  }
}
