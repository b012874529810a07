package org.ubipri.prisec.gateway.forwarding.destination;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.common.Futures;
import org.ubipri.prisec.gateway.requests.Failure;

/**
 * Reads a CoAP upstream's response block by block into a sink (RFC 7959, section 2.4). Californium
 * would take a buffer for the longest body that is allowed, whatever then arrives.
 */
final class CoapFetch {

  private static final int BLOCK_NUMBERS = 1 << 20;

  private final CompletableFuture<Response> result = new CompletableFuture<>();
  private final Function<@Nullable BlockOption, CompletableFuture<Response>> ask;
  private final BodySink sink;
  private volatile @Nullable CompletableFuture<Response> asked;
  private @Nullable Response first;
  private int received;

  private CoapFetch(
      Function<@Nullable BlockOption, CompletableFuture<Response>> ask, BodySink sink) {
    this.ask = ask;
    this.sink = sink;
  }

  /** {@code ask} sends the request, for a later block if it is given one. */
  static CompletableFuture<Response> start(
      Function<@Nullable BlockOption, CompletableFuture<Response>> ask, BodySink sink) {
    CoapFetch fetch = new CoapFetch(ask, sink);
    var unused = fetch.result.whenComplete((response, error) -> fetch.cancel());
    fetch.request(null);
    return fetch.result;
  }

  private void cancel() {
    CompletableFuture<Response> last = asked;
    if (last != null) {
      last.cancel(false);
    }
  }

  private void request(@Nullable BlockOption block) {
    try {
      if (!result.isDone()) {
        CompletableFuture<Response> coming = ask.apply(block);
        asked = coming;
        Futures.failWith(coming.thenAccept(this::take), result);
      }
    } catch (RuntimeException e) {
      result.completeExceptionally(e);
    }
  }

  private void take(Response response) {
    OptionSet options = response.getOptions();
    BlockOption block = options.getBlock2();
    boolean more = block != null && block.isM();
    Response head = first;
    if (head == null) {
      long length = !more ? response.getPayloadSize() : sizeOf(options);
      boolean starts = block == null || block.getNum() == 0;
      if (response.getCode() != ResponseCode.CONTENT
          || (starts && !sink.takes(length, name -> List.of()))) {
        result.complete(response);
        return;
      }
      head = response;
      first = response;
    }
    check(response, head);
    received += response.getPayloadSize();
    CompletionStage<?> ready = sink.write(ByteBuffer.wrap(response.getPayload()));
    if (block == null || !more) {
      Response whole = new Response(head.getCode());
      whole.setOptions(head.getOptions());
      result.complete(whole);
      return;
    }
    BlockOption next = new BlockOption(block.getSzx(), false, block.getNum() + 1);
    if (ready == null) {
      request(next);
    } else {
      Futures.failWith(ready.thenRun(() -> request(next)), result);
    }
  }

  /** Size2 is an estimate, so it can only show that a body is long. */
  private static long sizeOf(OptionSet options) {
    return options.hasSize2() && Integer.toUnsignedLong(options.getSize2()) > 1024
        ? Integer.toUnsignedLong(options.getSize2())
        : -1;
  }

  private void check(Response response, Response head) {
    OptionSet options = response.getOptions();
    BlockOption block = options.getBlock2();
    if (response.getCode() != ResponseCode.CONTENT) {
      throw broken("answered " + response.getCode() + " for a later block");
    } else if (!Arrays.deepEquals(
            options.getETags().toArray(), head.getOptions().getETags().toArray())
        // Some servers tag only the first block.
        && options.getETagCount() > 0) {
      throw broken("changed its response between two blocks");
    } else if (block == null
        ? received > 0
        : block.getOffset() != received
            || (block.isM()
                && (response.getPayloadSize() != block.getSize()
                    || block.getNum() + 1 == BLOCK_NUMBERS))) {
      throw broken("sent a block that does not follow the last");
    }
  }

  private static Failure broken(String what) {
    return new Failure(Failure.Kind.UPSTREAM_FAILED, "The upstream " + what + ".");
  }
}
