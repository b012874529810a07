package org.ubipri.prisec.coap.exchange;

import java.util.concurrent.CompletionStage;
import org.eclipse.californium.core.coap.Request;

/**
 * Stands for resources that store each request with its {@link Receipt}, in one durable step,
 * answer 2.04, and drop a request whose receipt they have. A crash leaves no request to them in
 * doubt, since its device can send it again. No method may block.
 */
public interface CopyCheck {
  /** Whether the device may use any such resource. */
  boolean covers(String device);

  /**
   * Whether this request, or the upload that it is a block of, goes to one. <b>A wrong yes can have
   * a request run twice.</b>
   */
  boolean covers(String device, Request request);

  /** Whether a request of this device with that receipt has been stored. */
  CompletionStage<Boolean> has(String device, Receipt receipt);
}
