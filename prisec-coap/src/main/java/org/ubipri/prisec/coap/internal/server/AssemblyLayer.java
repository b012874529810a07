package org.ubipri.prisec.coap.internal.server;

import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.stack.AbstractLayer;
import org.eclipse.californium.elements.config.Configuration;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.bounds.HeapShare;
import org.ubipri.prisec.coap.internal.bounds.ResponseBody;
import org.ubipri.prisec.coap.internal.bounds.TransferLimitLayer;
import org.ubipri.prisec.coap.internal.session.Reporter;
import org.ubipri.prisec.coap.internal.wire.Requests;
import org.ubipri.prisec.internal.kdf.Hkdf;

/** Lies just above block-wise transfer, and mends what that leaves unsafe. */
public final class AssemblyLayer extends AbstractLayer implements TransferLimitLayer.Assembly {
  private static final int SMALLEST_BLOCK = 16;
  private static final int ETAG_BYTES = 8;

  private final Reporter reporter;
  private final UntaggedUploads untagged;
  private final boolean stackHandlesBlocks;
  private final int maxMessageBytes;

  public AssemblyLayer(Reporter reporter, Configuration config, IntSupplier endpoints) {
    this.reporter = reporter;
    this.untagged = new UntaggedUploads(config, HeapShare.UPLOAD_LANES.at(endpoints));
    this.stackHandlesBlocks = config.get(CoapConfig.MAX_RESOURCE_BODY_SIZE) > 0;
    this.maxMessageBytes = config.get(CoapConfig.MAX_MESSAGE_SIZE);
  }

  @Override
  public void offer(Request block, Runnable join, Consumer<String> refuse) {
    if (UntaggedUploads.covers(block)) {
      untagged.offer(block, (VerifiedSource) block.getSourceContext(), join, refuse);
    } else {
      join.run();
    }
  }

  @Override
  public void report(Exchange exchange, Reason reason, String detail) {
    VerifiedSource.of(exchange).report(reporter, reason, detail);
  }

  @Override
  public void receiveRequest(Exchange exchange, Request request) {
    VerifiedSource arrival = VerifiedSource.of(exchange);
    // An assembled request has its first block's source, whose level may be out of date.
    request.setSourceContext(arrival);
    if (stackHandlesBlocks && Requests.continuesResponse(request) && !Requests.isSafe(request)) {
      // The response is no longer cached, and the resource would run the request a second time.
      String detail = "A later block was asked of a response that is no longer held.";
      arrival.report(reporter, Reason.TRANSFER_LOST, detail);
      exchange.sendResponse(new Response(ResponseCode.REQUEST_ENTITY_INCOMPLETE, true));
    } else {
      super.receiveRequest(exchange, request);
    }
  }

  /** A cached response is matched to later blocks by its destination, whatever the resource set. */
  @Override
  public void sendResponse(Exchange exchange, Response response) {
    VerifiedSource arrival = VerifiedSource.of(exchange);
    // Setting it takes a lock that all of Californium shares.
    if (!arrival.equals(response.getDestinationContext())) {
      response.setDestinationContext(arrival);
    }
    if (stackHandlesBlocks && response.getPayloadSize() > SMALLEST_BLOCK) {
      tagIfSplit(exchange, response);
    }
    if (isFirstBlock(exchange, response)) {
      sendUncut(exchange, response);
    } else {
      super.sendResponse(exchange, response);
    }
  }

  /** Whether the resource has cut a first block itself, no larger than the request allows. */
  private static boolean isFirstBlock(Exchange exchange, Response response) {
    BlockOption own = response.getOptions().getBlock2();
    BlockOption asked = own == null ? null : exchange.getRequest().getOptions().getBlock2();
    return asked != null && asked.getNum() == 0 && response.getPayloadSize() <= asked.getSize();
  }

  /** Californium would take a block above its preferred size for a whole body, and split that. */
  private void sendUncut(Exchange exchange, Response block) {
    OptionSet request = exchange.getRequest().getOptions();
    BlockOption asked = request.getBlock2();
    request.removeBlock2();
    super.sendResponse(exchange, block);
    request.setBlock2(asked);
  }

  /**
   * A later block may come from another response to the same URI. Clients notice by the ETag, which
   * depends on the content so that a response which is made again still matches.
   */
  private void tagIfSplit(Exchange exchange, Response response) {
    if (response.getPayloadSize() > maxMessageBytes
        || exchange.getRequest().getOptions().hasBlock2()) {
      OptionSet options = response.getOptions();
      if (options.getETagCount() == 0 && !options.hasBlock2()) {
        byte[] none = {};
        options.addETag(Hkdf.derive(response.getPayload(), none, none, ETAG_BYTES));
      }
      ResponseBody.attach(exchange, response);
    }
  }

  public void tick() {
    untagged.expire();
  }
}
