package org.ubipri.prisec.coap.internal.layer;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.stack.AbstractLayer;
import org.eclipse.californium.core.network.stack.KeyUri;
import org.eclipse.californium.elements.config.Configuration;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.session.Reporter;

/**
 * Bounds unfinished block-wise transfers, for each peer and in all. Californium only counts them,
 * for all peers together, and when it is full it takes no more from anyone. It also stops the
 * blocks that Californium would join to the wrong upload.
 */
final class TransferLimitLayer extends AbstractLayer {
  private static final int MAX_PER_PEER = 64;

  /** RFC 7959, section 2.2. */
  private static final int BLOCK_NUMBERS = 1 << 20;

  private record Upload(Exchange latest, long bytes) {
    /** Without the exchange, which would print its plaintext. */
    @Override
    public String toString() {
      return "Upload[bytes=" + bytes + "]";
    }
  }

  private final Shares<KeyUri, Upload> uploads;
  private final Shares<KeyUri, Response> downloads;
  private final UntaggedUploads untagged;
  private final Reporter reporter;
  private final Duration lifetime;
  private final int maxBodyBytes;
  private final int blockBytes;

  TransferLimitLayer(Side side, Reporter reporter, Configuration config) {
    this.reporter = reporter;
    this.lifetime =
        Duration.ofNanos(config.get(CoapConfig.BLOCKWISE_STATUS_LIFETIME, TimeUnit.NANOSECONDS));
    this.maxBodyBytes = config.get(CoapConfig.MAX_RESOURCE_BODY_SIZE);
    this.blockBytes =
        BlockOption.szx2Size(BlockOption.size2Szx(config.get(CoapConfig.PREFERRED_BLOCK_SIZE)));
    this.uploads =
        new Shares<>(
            limits(config, HeapShare.UPLOADS.at(side)),
            upload -> CachedBlocks.dropUploadOf(upload.latest(), super::receiveRequest));
    this.downloads =
        new Shares<>(limits(config, HeapShare.DOWNLOADS.at(side)), CachedBlocks::dropTransferOf);
    this.untagged =
        new UntaggedUploads(
            config.get(CoapConfig.MAX_ACTIVE_PEERS), HeapShare.UPLOAD_LANES.at(side));
  }

  /** Well below Californium's count, since it stores a download before another can make way. */
  private static Shares.Limits limits(Configuration config, LongSupplier bytes) {
    int capacity = config.get(CoapConfig.MAX_ACTIVE_PEERS);
    return new Shares.Limits(MAX_PER_PEER, capacity - capacity / 4, bytes, Shares.GIVEN_UP);
  }

  @Override
  public void receiveRequest(Exchange exchange, Request request) {
    OptionSet options = request.getOptions();
    if (maxBodyBytes == 0) {
      super.receiveRequest(exchange, request);
    } else if (isOutOfRange(options.getBlock1()) || isOutOfRange(options.getBlock2())) {
      refuse(
          exchange, Reason.MALFORMED, ResponseCode.BAD_OPTION, "A block's number is out of range.");
    } else if (!options.hasBlock1() || isTooLarge(options)) {
      super.receiveRequest(exchange, request);
    } else {
      receiveBlock(exchange, request);
    }
  }

  private void receiveBlock(Exchange exchange, Request block) {
    dropEmptySize(block.getOptions());
    KeyUri key = KeyUri.getKey(exchange);
    Arrival arrival = Arrival.of(exchange);
    if (block.getOptions().getBlock1().isM()
        && uploads.get(key) == null
        && uploads.countOf(arrival.session().owner()) >= MAX_PER_PEER) {
      String detail = "The device has " + MAX_PER_PEER + " unfinished uploads.";
      refuse(exchange, Reason.TOO_MANY_TRANSFERS, ResponseCode.TOO_MANY_REQUESTS, detail);
    } else if (UntaggedUploads.covers(block)) {
      untagged.offer(
          block,
          arrival,
          () -> join(exchange, block, key),
          why ->
              refuse(exchange, Reason.TRANSFER_LOST, ResponseCode.REQUEST_ENTITY_INCOMPLETE, why));
    } else {
      join(exchange, block, key);
    }
  }

  private void refuse(Exchange exchange, Reason reason, ResponseCode code, String detail) {
    Arrival.of(exchange).report(reporter, reason, detail);
    super.sendResponse(exchange, new Response(code, true));
  }

  /** Californium answers in blocks of its own size, and throws if such a block has no number. */
  private boolean isOutOfRange(@Nullable BlockOption block) {
    return block != null && block.getOffset() / blockBytes >= BLOCK_NUMBERS;
  }

  private void join(Exchange exchange, Request block, KeyUri key) {
    OptionSet options = block.getOptions();
    if (options.getBlock1().isM()) {
      Upload known = uploads.get(key);
      // Californium takes the whole buffer at the first block.
      long bytes = known == null ? 0 : known.bytes();
      if (options.getBlock1().getNum() == 0) {
        bytes = Math.max(bytes, options.hasSize1() ? options.getSize1() : maxBodyBytes);
      }
      Object peer = Arrival.of(exchange).session().owner();
      uploads.put(peer, key, new Upload(exchange, bytes), bytes + 2 * HeapShare.EXCHANGE_BYTES);
    } else {
      uploads.remove(key);
    }
    super.receiveRequest(exchange, block);
  }

  /** Californium throws at a size of zero. */
  private static void dropEmptySize(OptionSet options) {
    if (options.hasSize1() && options.getSize1() == 0) {
      options.removeSize1();
    }
  }

  /** Californium refuses such a block, and leaves any transfer as it is. */
  private boolean isTooLarge(OptionSet options) {
    return options.hasSize1() && options.getSize1() > maxBodyBytes;
  }

  @Override
  public void sendResponse(Exchange exchange, Response response) {
    if (CachedBlocks.isDropping(exchange)) {
      return;
    }
    OptionSet asked = exchange.getCurrentRequest().getOptions();
    if (response.isError() && asked.hasBlock1() && asked.getBlock1().isM() && !isTooLarge(asked)) {
      uploads.remove(KeyUri.getKey(exchange));
    }
    BlockOption block = response.getOptions().getBlock2();
    if (block != null && CachedBlocks.hasTransfer(response)) {
      KeyUri key = KeyUri.getKey(exchange);
      if (block.isM()) {
        long bytes = Body.bytesOf(exchange, response) + 2 * HeapShare.EXCHANGE_BYTES;
        downloads.put(Arrival.of(exchange).session().owner(), key, response, bytes);
      } else {
        downloads.remove(key);
      }
    }
    super.sendResponse(exchange, response);
  }

  /** Californium's own expiry frees only 128 at a time. */
  void tick() {
    uploads.expire(lifetime);
    downloads.expire(lifetime);
    untagged.expire(lifetime);
  }
}
