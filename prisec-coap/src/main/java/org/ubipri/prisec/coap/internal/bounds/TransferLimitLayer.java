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

  private final Uploads uploads;
  private final HeldDownloads downloads;
  private final Assembly assembly;
  private final Duration lifetime;
  private final int maxBodyBytes;
  private final int blockSzx;

  public TransferLimitLayer(Assembly assembly, Configuration config, IntSupplier endpoints) {
    this.assembly = assembly;
    this.lifetime = lifetimeIn(config);
    this.maxBodyBytes = config.get(CoapConfig.MAX_RESOURCE_BODY_SIZE);
    this.blockSzx = BlockOption.size2Szx(config.get(CoapConfig.PREFERRED_BLOCK_SIZE));
    this.uploads = new Uploads(config, endpoints, assembly::receiveRequest, this::answer);
    this.downloads = new HeldDownloads(limits(config, HeapShare.DOWNLOADS.at(endpoints)), blockSzx);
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
  static QuotaMap.Limits limits(Configuration config, LongSupplier bytes) {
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
    } else if (!options.hasBlock1()) {
      receiveWhole(exchange, request);
    } else if (isTooLarge(options)) {
      super.receiveRequest(exchange, request);
    } else {
      receiveBlock(exchange, request);
    }
  }

  private void receiveWhole(Exchange exchange, Request request) {
    BlockOption asked = request.getOptions().getBlock2();
    Response block =
        asked == null || asked.getNum() == 0 ? null : downloads.laterBlock(exchange, asked);
    if (block == null) {
      super.receiveRequest(exchange, request);
    } else {
      answer(exchange, block);
    }
  }

  private void receiveBlock(Exchange exchange, Request block) {
    if (!uploads.hasRoomFor(block)) {
      String detail = "The device has " + MAX_PER_PEER + " unfinished uploads.";
      refuse(exchange, Reason.TOO_MANY_TRANSFERS, ResponseCode.TOO_MANY_REQUESTS, detail);
    } else {
      assembly.offer(
          block,
          () -> uploads.join(exchange, block),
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

  private void answer(Exchange exchange, Response response) {
    response.setDestinationContext(exchange.getCurrentRequest().getSourceContext());
    super.sendResponse(exchange, response);
  }

  /** Californium refuses such a block, and leaves any transfer as it is. */
  private boolean isTooLarge(OptionSet options) {
    return options.hasSize1() && options.getSize1() > maxBodyBytes;
  }

  @Override
  public void sendResponse(Exchange exchange, Response response) {
    if (maxBodyBytes > 0 && response.getOptions().hasBlock1()) {
      uploads.answered(exchange, response);
    }
    if (response.getOptions().hasBlock2()) {
      downloads.leaving(exchange, response);
    }
    super.sendResponse(exchange, response);
  }

  /** Californium refuses such a response too, in words that do not say what to do about it. */
  @Override
  public void receiveResponse(Exchange exchange, Response response) {
    Request request = exchange.getRequest();
    OptionSet options = response.getOptions();
    int limit =
        request.getMaxResourceBodySize() > 0 ? request.getMaxResourceBodySize() : maxBodyBytes;
    if (maxBodyBytes > 0
        && response.isSuccess()
        && options.hasBlock2()
        && options.hasSize2()
        && options.getSize2() > limit) {
      request.setOnResponseError(
          new IllegalStateException(
              "The response has %d bytes, and the limit is %d. Raise it with Request.setMaxResourceBodySize, or with MAX_RESOURCE_BODY_SIZE in the transport's configuration."
                  .formatted(options.getSize2(), limit)));
    } else {
      super.receiveResponse(exchange, response);
    }
  }

  public void tick() {
    uploads.expire(lifetime);
    downloads.expire(lifetime);
  }
}
