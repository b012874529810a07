package org.ubipri.prisec.coap.internal.layer;

import java.util.function.BiConsumer;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.MessageObserver;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.stack.BlockwiseStatus;
import org.eclipse.californium.elements.AddressEndpointContext;

/** Reaches the state of Californium's block-wise layer, which has no call to drop a transfer. */
final class CachedBlocks {
  private CachedBlocks() {}

  /** Whether an outgoing block was cut from a body that the layer keeps. */
  static boolean hasTransfer(Message block) {
    return block.getMessageObservers().stream().anyMatch(CachedBlocks::isTransfer);
  }

  /** Drops the transfer of an outgoing block, as cancelling would, but tells nobody else. */
  static void dropTransferOf(Message block) {
    for (MessageObserver observer : block.getMessageObservers()) {
      if (isTransfer(observer)) {
        observer.onCancel();
      }
    }
  }

  private static boolean isTransfer(MessageObserver observer) {
    return observer.getClass().getEnclosingClass() == BlockwiseStatus.class;
  }

  /**
   * Drops the transfer of an incoming block, by showing the layer a block that does not fit it. The
   * layer's error comes down in an exchange that {@link #isDropping}, and must go no further.
   */
  static void dropUploadOf(Exchange block, BiConsumer<Exchange, Request> blockwise) {
    Request genuine = block.getCurrentRequest();
    Request misfit = new Request(genuine.getCode());
    misfit.setScheme(genuine.getScheme());
    misfit.setOptions(genuine.getOptions());
    misfit.getOptions().setBlock1(0, true, 1).setSize1(1);
    misfit.setSourceContext(new AddressEndpointContext(Arrival.of(block).getPeerAddress()));
    blockwise.accept(
        new Exchange(misfit, block.getPeersIdentity(), Exchange.Origin.REMOTE, Runnable::run),
        misfit);
  }

  static boolean isDropping(Exchange exchange) {
    return !(exchange.getCurrentRequest().getSourceContext() instanceof Arrival);
  }
}
