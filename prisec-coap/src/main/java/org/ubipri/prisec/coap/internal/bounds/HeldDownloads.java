package org.ubipri.prisec.coap.internal.bounds;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.stack.Block2BlockwiseStatus;
import org.eclipse.californium.core.network.stack.KeyUri;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the responses that Californium holds to cut blocks from. It finds them by address alone,
 * and only if they began at the first block, so a device that has moved or resumes is served here.
 */
final class HeldDownloads {
  private static final class Held {
    final KeyUri key;
    final RequestSource source;
    final Code method;
    final String uri;
    final Response whole;
    final long bytes;

    /** Null if it began at a later block. Then it serves only what follows, lest it go stale. */
    final @Nullable BlockTransfer transfer;

    volatile int nextOffset;

    Held(Exchange exchange, Response block, Response whole, @Nullable BlockTransfer transfer) {
      this.key = KeyUri.getKey(exchange);
      this.source = RequestSource.of(exchange);
      this.method = exchange.getRequest().getCode();
      this.uri = exchange.getRequest().getOptions().getUriString();
      this.whole = whole;
      this.transfer = transfer;
      this.bytes = ResponseBody.bytesOf(exchange, block) + 2 * HeapShare.EXCHANGE_BYTES;
    }

    void drop() {
      if (transfer != null) {
        transfer.drop();
      }
    }
  }

  private final QuotaMap<KeyUri, Held> downloads;
  private final int blockSzx;

  HeldDownloads(QuotaMap.Limits limits, int blockSzx) {
    this.downloads = new QuotaMap<>(limits, Held::drop);
    this.blockSzx = blockSzx;
  }

  /** Takes note of a response with the Block2 option, as it leaves Californium's layer. */
  void leaving(Exchange exchange, Response block) {
    BlockOption position = block.getOptions().getBlock2();
    Response whole = ResponseBody.wholeOf(block);
    BlockTransfer transfer = BlockTransfer.of(block, whole);
    Response resumed = ResponseBody.takeUncropped(block);
    if (resumed != null && position.isM()) {
      keep(new Held(exchange, block, resumed, null), position);
    } else if (whole != null && transfer != null && position.isM()) {
      keep(new Held(exchange, block, whole, transfer), position);
    } else if (transfer != null) {
      downloads.remove(KeyUri.getKey(exchange));
    } else if (position.getNum() == 0) {
      // The resource cuts this response itself, and an older one must not answer its later blocks.
      heldFor(exchange).forEach(this::drop);
    }
  }

  private void keep(Held held, BlockOption sent) {
    held.nextOffset = sent.getOffset() + sent.getSize();
    downloads.put(held.source.device(), held.key, held, held.bytes);
  }

  private void drop(Held held) {
    downloads.remove(held.key);
    held.drop();
  }

  /** Oldest first. */
  private List<Held> heldFor(Exchange exchange) {
    RequestSource source = RequestSource.of(exchange);
    Request request = exchange.getRequest();
    return downloads.of(source.device()).stream()
        .filter(it -> it.method == request.getCode() && it.source.sharesTransferWith(source))
        .filter(it -> it.uri.equals(request.getOptions().getUriString()))
        .toList();
  }

  /**
   * The later block that is asked for, if its response is held and Californium cannot find it. A
   * response that has lapsed is dropped, so that its resource is asked anew.
   */
  @Nullable Response laterBlock(Exchange exchange, BlockOption asked) {
    Held own = downloads.get(KeyUri.getKey(exchange));
    if (own != null && own.transfer != null) {
      if (!Perishable.hasLapsed(own.whole)) {
        return null;
      }
      drop(own);
    }
    List<Held> found = new ArrayList<>();
    for (Held it : heldFor(exchange)) {
      if (Perishable.hasLapsed(it.whole)) {
        drop(it);
      } else {
        found.add(it);
      }
    }
    Held held = found.isEmpty() ? null : found.contains(own) ? own : found.get(found.size() - 1);
    if (held == null
        || !held.whole.hasBlock(asked)
        || (held.transfer == null && held.nextOffset != asked.getOffset())) {
      return null;
    }
    Response block = new Response(held.whole.getCode());
    block.setOptions(held.whole.getOptions()).setPayload(held.whole.getPayload());
    block.getOptions().removeObserve();
    Perishable.passOn(held.whole, block);
    int szx = Math.min(asked.getSzx(), blockSzx);
    int number = asked.getOffset() / BlockOption.szx2Size(szx);
    Block2BlockwiseStatus.crop(block, new BlockOption(szx, false, number), 1);
    if (block.getOptions().getBlock2().isM()) {
      keep(held, block.getOptions().getBlock2());
    } else {
      drop(held);
    }
    return block;
  }

  /** Californium's own expiry frees only 128 at a time. */
  void expire(Duration lifetime) {
    downloads.expire(lifetime);
  }
}
