package org.ubipri.prisec.coap.internal.bounds;

import java.util.ArrayList;
import java.util.List;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.MessageObserver;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.jspecify.annotations.Nullable;

/**
 * A transfer that Californium's block-wise layer keeps, and has no call to drop. The layer observes
 * each block that it cuts, and drops the transfer when it hears that one was cancelled. This is an
 * observer only so that it can be kept on its block.
 */
public final class BlockTransfer extends MessageObserverAdapter {
  private final List<MessageObserver> observers;

  private BlockTransfer(List<MessageObserver> observers) {
    super(true);
    this.observers = observers;
  }

  /**
   * Null unless the block was cut from a kept body. Call it as the block leaves the layer, when the
   * observers that it has not inherited are the layer's.
   */
  public static @Nullable BlockTransfer of(Message block, @Nullable Message whole) {
    if (whole == null || block.equals(whole)) {
      return null;
    }
    List<MessageObserver> added = new ArrayList<>(block.getMessageObservers());
    added.removeAll(whole.getMessageObservers());
    return added.isEmpty() ? null : new BlockTransfer(added);
  }

  /** Ends it as cancelling the block would, but tells nobody else. */
  public void drop() {
    observers.forEach(MessageObserver::onCancel);
  }
}
