package org.ubipri.prisec.gateway.common;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

public final class Futures {
  private Futures() {}

  /** Maps a result, and unlike {@code thenApply} passes a cancellation back to its source. */
  public static <T, R> CompletableFuture<R> map(
      CompletableFuture<T> source, Function<T, R> mapping) {
    CompletableFuture<R> mapped = source.thenApply(mapping);
    cancelIfFailed(mapped, source);
    return mapped;
  }

  /** Fails {@code result} if the step towards it fails. */
  public static void failWith(CompletionStage<?> step, CompletableFuture<?> result) {
    var unused =
        step.whenComplete(
            (value, error) -> {
              if (error != null) {
                result.completeExceptionally(error);
              }
            });
  }

  /** Completes {@code result} as the work does, and gives that up if {@code result} ends first. */
  public static <T> void follow(CompletableFuture<T> work, CompletableFuture<T> result) {
    var unused =
        work.whenComplete(
            (value, error) -> {
              if (error == null) {
                result.complete(value);
              } else {
                result.completeExceptionally(error);
              }
            });
    cancelIfFailed(result, work);
  }

  /** Not after a success, since cancelling makes an exception even when the work is done. */
  public static void cancelIfFailed(CompletableFuture<?> result, CompletableFuture<?> work) {
    var unused =
        result.whenComplete(
            (value, error) -> {
              if (error != null) {
                work.cancel(true);
              }
            });
  }
}
