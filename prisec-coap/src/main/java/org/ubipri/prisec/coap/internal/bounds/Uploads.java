package org.ubipri.prisec.coap.internal.bounds;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.IntSupplier;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.elements.config.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * Joins the blocks of uploads (RFC 7959, section 2.5). An upload belongs to a device and not to an
 * address, which a NAT may change between two blocks.
 */
final class Uploads {
  /** As many as the retransmissions that they stand for. */
  private static final int MAX_WAITING_REPEATS = 4;

  private record Key(String device, Code method, String uri, List<Option> tags) {
    static Key of(Request block) {
      OptionSet options = block.getOptions();
      return new Key(
          sourceOf(block).device(),
          block.getCode(),
          options.getUriString(),
          options.getOthers(StandardOptionRegistry.REQUEST_TAG));
    }

    /** Without the URI, which is plaintext. */
    @Override
    public String toString() {
      return "Key[" + method + "]";
    }
  }

  /** An upload that has run. A 4.08 to a repeat of its last block would invite a second run. */
  private static final class Finished {
    final RequestSource source;
    final int offset;
    final byte[] payload;
    final CompletableFuture<Response> reply = new CompletableFuture<>();

    Finished(Request last) {
      this.source = sourceOf(last);
      this.offset = last.getOptions().getBlock1().getOffset();
      this.payload = last.getPayload();
    }

    boolean isRepeatedBy(Request block) {
      BlockOption position = block.getOptions().getBlock1();
      return !position.isM()
          && position.getOffset() == offset
          && Arrays.equals(payload, block.getPayload())
          && source.sharesTransferWith(sourceOf(block));
    }
  }

  private final QuotaMap<Key, UploadBody> unfinished;
  private final QuotaMap<Key, Finished> finished;
  private final BiConsumer<Exchange, Request> up;
  private final BiConsumer<Exchange, Response> down;
  private final int maxPerDevice;
  private final int maxBodyBytes;
  private final int blockSzx;
  private final boolean errorsNameBlock;

  Uploads(
      Configuration config,
      IntSupplier endpoints,
      BiConsumer<Exchange, Request> up,
      BiConsumer<Exchange, Response> down) {
    QuotaMap.Limits limits = TransferLimitLayer.limits(config, HeapShare.UPLOADS.at(endpoints));
    this.unfinished = new QuotaMap<>(limits, upload -> {});
    this.finished =
        new QuotaMap<>(
            TransferLimitLayer.limits(config, HeapShare.FINISHED_UPLOADS.at(endpoints)), it -> {});
    this.up = up;
    this.down = down;
    this.maxPerDevice = limits.forEach();
    this.maxBodyBytes = config.get(CoapConfig.MAX_RESOURCE_BODY_SIZE);
    this.blockSzx = BlockOption.size2Szx(config.get(CoapConfig.PREFERRED_BLOCK_SIZE));
    this.errorsNameBlock = config.get(CoapConfig.BLOCKWISE_STRICT_BLOCK1_OPTION);
  }

  private static RequestSource sourceOf(Request block) {
    return (RequestSource) block.getSourceContext();
  }

  boolean hasRoomFor(Request block) {
    return !block.getOptions().getBlock1().isM()
        || unfinished.countOf(sourceOf(block).device()) < maxPerDevice
        || unfinished.get(Key.of(block)) != null
        || !endedBy(block).isEmpty();
  }

  /** The uploads from the same socket to the same URI, which a new one shows to be given up. */
  private List<Key> endedBy(Request block) {
    InetSocketAddress address = block.getSourceContext().getPeerAddress();
    String uri = block.getOptions().getUriString();
    return unfinished.of(sourceOf(block).device()).stream()
        .map(UploadBody::first)
        .filter(it -> it.getSourceContext().getPeerAddress().equals(address))
        .map(Key::of)
        .filter(it -> it.method == block.getCode() && it.uri.equals(uri))
        .toList();
  }

  void join(Exchange exchange, Request block) {
    Key key = Key.of(block);
    BlockOption position = block.getOptions().getBlock1();
    if (position.getNum() == 0) {
      endedBy(block).forEach(unfinished::remove);
      finished.remove(key);
      add(exchange, block, key, new UploadBody(block));
      return;
    }
    UploadBody body = unfinished.get(key);
    Finished done = finished.get(key);
    if (body != null && sourceOf(body.first()).sharesTransferWith(sourceOf(block))) {
      add(exchange, block, key, body);
    } else if (done != null && done.isRepeatedBy(block)) {
      repeatReply(exchange, done);
    } else {
      fail(exchange, key, incomplete("The earlier blocks are not held."));
    }
  }

  private void add(Exchange exchange, Request block, Key key, UploadBody body) {
    BlockOption position = block.getOptions().getBlock1();
    Response error;
    // Two copies of a block may come on two threads, and only one may end the upload.
    synchronized (body) {
      boolean repeats = position.isM() && body.has(position.getOffset(), block.getPayload());
      error = faultOf(block, body, repeats);
      if (error == null && !repeats) {
        body.append(block, maxBodyBytes);
      }
      if (error == null && position.isM()) {
        unfinished.put(key.device, key, body, body.capacity() + 2L * HeapShare.EXCHANGE_BYTES);
      } else if (error == null) {
        body.end();
        if (position.getNum() > 0) {
          long bytes = block.getPayloadSize() + (long) HeapShare.EXCHANGE_BYTES;
          finished.put(key.device, key, new Finished(block), bytes);
        }
        unfinished.remove(key);
      }
    }
    if (error != null) {
      Finished done = finished.get(key);
      if (done != null && done.isRepeatedBy(block)) {
        repeatReply(exchange, done);
      } else {
        fail(exchange, key, error);
      }
    } else if (position.isM()) {
      int szx = Math.min(position.getSzx(), blockSzx);
      Response next = new Response(ResponseCode.CONTINUE);
      next.getOptions().setBlock1(szx, true, position.getOffset() / BlockOption.szx2Size(szx));
      down.accept(exchange, next);
    } else {
      Request whole = body.assemble(block);
      exchange.setBlock1ToAck(position);
      exchange.setRequest(whole);
      up.accept(exchange, whole);
    }
  }

  private @Nullable Response faultOf(Request block, UploadBody body, boolean repeats) {
    BlockOption position = block.getOptions().getBlock1();
    int end = position.getOffset() + block.getPayloadSize();
    if (block.getOptions().getContentFormat() != body.first().getOptions().getContentFormat()) {
      return incomplete("The Content-Format has changed.");
    } else if (body.hasEnded() || (!repeats && position.getOffset() != body.size())) {
      return incomplete("The block does not follow the last.");
    } else if (end > maxBodyBytes) {
      Response error = new Response(ResponseCode.REQUEST_ENTITY_TOO_LARGE, true);
      error.setPayload("The body is over " + maxBodyBytes + " bytes.");
      error.getOptions().setSize1(maxBodyBytes);
      return error;
    }
    return position.isM() && end % position.getSize() != 0
        ? incomplete("Only the last block may be short.")
        : null;
  }

  private static Response incomplete(String why) {
    Response error = new Response(ResponseCode.REQUEST_ENTITY_INCOMPLETE, true);
    error.setPayload(why);
    return error;
  }

  private void fail(Exchange exchange, Key key, Response error) {
    unfinished.remove(key);
    if (errorsNameBlock) {
      error.getOptions().setBlock1(exchange.getCurrentRequest().getOptions().getBlock1());
    }
    down.accept(exchange, error);
  }

  private void repeatReply(Exchange exchange, Finished done) {
    if (done.reply.getNumberOfDependents() >= MAX_WAITING_REPEATS) {
      exchange.executeComplete();
      return;
    }
    if (!done.reply.isDone()) {
      exchange.sendAccept();
    }
    var unused =
        done.reply.thenAccept(
            reply -> exchange.execute(() -> down.accept(exchange, copyOf(reply))));
  }

  /** Takes note of a response that has the Block1 option, before it is sent. */
  void answered(Exchange exchange, Response response) {
    Key key = Key.of(exchange.getCurrentRequest());
    Finished done = finished.get(key);
    if (done == null || !done.source.equals(RequestSource.of(exchange))) {
      return;
    }
    if (response.isInternal()) {
      // The request was withdrawn before it ran.
      finished.remove(key);
      done.reply.complete(incomplete("The earlier blocks are not held."));
    } else {
      done.reply.complete(copyOf(response));
    }
  }

  private static Response copyOf(Response response) {
    Response copy = new Response(response.getCode(), response.isInternal());
    copy.setOptions(response.getOptions()).setPayload(response.getPayload());
    copy.getOptions().removeObserve();
    return copy;
  }

  void expire(Duration lifetime) {
    unfinished.expire(lifetime);
    finished.expire(QuotaMap.EXCHANGE_LIFETIME);
  }
}
