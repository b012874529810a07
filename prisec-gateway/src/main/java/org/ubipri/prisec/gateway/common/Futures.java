package org.ubipri.prisec.gateway.common;

import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

public final class Futures {
  private Futures() {}

  /** Maps a result, and unlike {@code thenApply} passes a cancellation back to its source. */
  public static <T, R> CompletableFuture<R> map(
      CompletableFuture<T> source, Function<T, R> mapping) {
    CompletableFuture<R> mapped = source.thenApply(mapping);
    var unused = mapped.whenComplete((value, error) -> source.cancel(true));
    return mapped;
  }
}
