package org.ubipri.prisec.coap.internal.bounds;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.stack.AbstractLayer;
import org.eclipse.californium.core.network.stack.Block1BlockwiseStatus;
import org.eclipse.californium.core.network.stack.BlockwiseTransferException;
import org.eclipse.californium.core.network.stack.KeyUri;
import org.eclipse.californium.elements.EndpointContext;
import org.eclipse.californium.elements.EndpointContextMatcher;
import org.eclipse.californium.elements.UdpEndpointContextMatcher;
import org.eclipse.californium.elements.config.Configuration;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Reason;

/**
 * Bounds unfinished block-wise transfers, for each device and in all. Californium only counts them,
 * for all peers together, and when it is full it takes no more from anyone. It cannot be made to
 * drop an upload either, so uploads are assembled here.
 */
public final class TransferLimitLayer extends AbstractLayer {
  private static final int MAX_PER_PEER = 64;

  /** RFC 7959, section 2.2. */
  private static final int BLOCK_NUMBERS = 1 << 20;

  /** The layer above block-wise transfer, which knows how requests are protected. */
  public interface Assembly {
    /** Runs {@code join}, or tells {@code refuse} why the block may belong to another upload. */
    void offer(Request block, Runnable join, Consumer<String> refuse);

    /** Takes an upload that is complete. */
    void receiveRequest(Exchange exchange, Request request);

    void report(Exchange exchange, Reason reason, String detail);
  }

  private record Upload(RequestSource source, Block1BlockwiseStatus blocks) {
    /** Without the blocks, which would print their URI. */
    @Override
    public String toString() {
      return "Upload[hidden]";
    }
  }

  private final QuotaMap<KeyUri, Upload> uploads;
  private final QuotaMap<KeyUri, BlockTransfer> downloads;
  private final Assembly assembly;
  private final Duration lifetime;
  private final int maxBodyBytes;
  private final int blockSzx;
  private final boolean errorsNameBlock;

  public TransferLimitLayer(Assembly assembly, Configuration config, IntSupplier endpoints) {
    this.assembly = assembly;
    this.lifetime = lifetimeIn(config);
    this.maxBodyBytes = config.get(CoapConfig.MAX_RESOURCE_BODY_SIZE);
    this.blockSzx = BlockOption.size2Szx(config.get(CoapConfig.PREFERRED_BLOCK_SIZE));
    this.errorsNameBlock = config.get(CoapConfig.BLOCKWISE_STRICT_BLOCK1_OPTION);
    this.uploads = new QuotaMap<>(limits(config, HeapShare.UPLOADS.at(endpoints)), upload -> {});
    this.downloads =
        new QuotaMap<>(limits(config, HeapShare.DOWNLOADS.at(endpoints)), BlockTransfer::drop);
  }

  /** How long a transfer may pause. */
  public static Duration lifetimeIn(Configuration config) {
    return Duration.ofNanos(config.get(CoapConfig.BLOCKWISE_STATUS_LIFETIME, TimeUnit.NANOSECONDS));
  }

  /** With the stock matcher, another device at the same address could fetch a block. */
  public static EndpointContextMatcher matcher() {
    return new UdpEndpointContextMatcher() {
      @Override
      public boolean isResponseRelatedToRequest(EndpointContext first, EndpointContext next) {
        return first instanceof RequestSource start
            && next instanceof RequestSource block
            && start.sharesTransferWith(block);
      }
    };
  }

  /** Well below Californium's count, since it stores a download before another can make way. */
  private static QuotaMap.Limits limits(Configuration config, LongSupplier bytes) {
    int capacity = config.get(CoapConfig.MAX_ACTIVE_PEERS);
    return new QuotaMap.Limits(MAX_PER_PEER, capacity - capacity / 4, bytes, QuotaMap.GIVEN_UP);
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
    if (block.getOptions().getBlock1().isM()
        && uploads.get(key) == null
        && uploads.countOf(RequestSource.of(exchange).device()) >= MAX_PER_PEER) {
      String detail = "The device has " + MAX_PER_PEER + " unfinished uploads.";
      refuse(exchange, Reason.TOO_MANY_TRANSFERS, ResponseCode.TOO_MANY_REQUESTS, detail);
    } else {
      assembly.offer(
          block,
          () -> join(exchange, block, key),
          why ->
              refuse(exchange, Reason.TRANSFER_LOST, ResponseCode.REQUEST_ENTITY_INCOMPLETE, why));
    }
  }

  private void refuse(Exchange exchange, Reason reason, ResponseCode code, String detail) {
    assembly.report(exchange, reason, detail);
    super.sendResponse(exchange, new Response(code, true));
  }

  /** Californium answers in blocks of its own size, and throws if such a block has no number. */
  private boolean isOutOfRange(@Nullable BlockOption block) {
    return block != null && block.getOffset() / BlockOption.szx2Size(blockSzx) >= BLOCK_NUMBERS;
  }

  /** RFC 7959, section 2.5. The whole buffer is taken at the first block. */
  private void join(Exchange exchange, Request block, KeyUri key) {
    RequestSource source = RequestSource.of(exchange);
    BlockOption position = block.getOptions().getBlock1();
    Upload upload = uploads.get(key);
    if (upload == null || position.getNum() == 0 || !upload.source().sharesTransferWith(source)) {
      upload =
          new Upload(
              source,
              Block1BlockwiseStatus.forInboundRequest(
                  key, it -> {}, exchange, block, maxBodyBytes, 1));
    }
    Block1BlockwiseStatus blocks = upload.blocks();
    try {
      if (!blocks.hasContentFormat(block.getOptions().getContentFormat())) {
        throw new BlockwiseTransferException(
            "unexpected Content-Format", ResponseCode.REQUEST_ENTITY_INCOMPLETE);
      }
      blocks.addBlock(block);
    } catch (BlockwiseTransferException e) {
      uploads.remove(key);
      Response error = new Response(e.getResponseCode(), true);
      error.setPayload(e.getMessage());
      answer(exchange, error, errorsNameBlock ? position : null);
      return;
    }
    if (position.isM()) {
      uploads.put(
          source.device(), key, upload, blocks.getBufferSize() + 2L * HeapShare.EXCHANGE_BYTES);
      int szx = Math.min(position.getSzx(), blockSzx);
      int number = position.getOffset() / BlockOption.szx2Size(szx);
      answer(exchange, new Response(ResponseCode.CONTINUE), new BlockOption(szx, true, number));
    } else {
      uploads.remove(key);
      Request whole = new Request(block.getCode());
      blocks.assembleReceivedMessage(whole);
      // The response answers the last block.
      whole.setMID(block.getMID()).setToken(block.getToken());
      whole.setScheme(block.getScheme());
      whole.getOptions().setBlock2(block.getOptions().getBlock2());
      exchange.setBlock1ToAck(position);
      exchange.setRequest(whole);
      assembly.receiveRequest(exchange, whole);
    }
  }

  private void answer(Exchange exchange, Response response, @Nullable BlockOption block) {
    response.getOptions().setBlock1(block);
    response.setDestinationContext(exchange.getCurrentRequest().getSourceContext());
    super.sendResponse(exchange, response);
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
    BlockOption block = response.getOptions().getBlock2();
    BlockTransfer transfer = block == null ? null : ResponseBody.transferOf(response);
    if (block != null && transfer != null) {
      KeyUri key = KeyUri.getKey(exchange);
      if (block.isM()) {
        long bytes = ResponseBody.bytesOf(exchange, response) + 2 * HeapShare.EXCHANGE_BYTES;
        downloads.put(RequestSource.of(exchange).device(), key, transfer, bytes);
      } else {
        downloads.remove(key);
      }
    }
    super.sendResponse(exchange, response);
  }

  /** Californium's own expiry frees only 128 at a time. */
  public void tick() {
    uploads.expire(lifetime);
    downloads.expire(lifetime);
  }
}
