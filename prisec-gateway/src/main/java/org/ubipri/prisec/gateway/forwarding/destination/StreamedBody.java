package org.ubipri.prisec.gateway.forwarding.destination;

import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/** Passes a response's body to a sink, no faster than that takes it. */
final class StreamedBody implements HttpResponse.BodySubscriber<byte[]> {

  private final CompletableFuture<byte[]> result = new CompletableFuture<>();
  private final BodySink sink;
  private Flow.@Nullable Subscription subscription;

  StreamedBody(BodySink sink) {
    this.sink = sink;
  }

  @Override
  public void onSubscribe(Flow.Subscription given) {
    subscription = given;
    given.request(1);
  }

  @Override
  public void onNext(List<ByteBuffer> buffers) {
    CompletionStage<?> ready = CompletableFuture.completedFuture(null);
    try {
      for (ByteBuffer buffer : buffers) {
        ready = Objects.requireNonNullElse(sink.write(buffer), ready);
      }
    } catch (RuntimeException e) {
      ready = CompletableFuture.failedFuture(e);
    }
    var unused =
        ready.whenComplete(
            (value, error) -> {
              if (error == null) {
                Objects.requireNonNull(subscription).request(1);
              } else {
                result.completeExceptionally(error);
                Objects.requireNonNull(subscription).cancel();
              }
            });
  }

  @Override
  public void onError(Throwable error) {
    result.completeExceptionally(error);
  }

  @Override
  public void onComplete() {
    result.complete(new byte[0]);
  }

  @Override
  public CompletionStage<byte[]> getBody() {
    return result;
  }
}
