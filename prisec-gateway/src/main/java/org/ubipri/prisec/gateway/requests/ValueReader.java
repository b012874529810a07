package org.ubipri.prisec.gateway.requests;

import org.eclipse.californium.core.coap.Response;

/** A device that reads or observes a value which the gateway keeps for it. */
public class ValueReader {
  private final DeviceRequest request;

  /** Only the exchange's executor touches it. */
  private int notifications;

  public ValueReader(DeviceRequest request) {
    this.request = request;
  }

  public final DeviceRequest request() {
    return request;
  }

  /** Sends the response, or the next notification. Call it on the exchange's executor. */
  public final void send(Response response) {
    if (request.observes()) {
      request.notifyNow(response, ++notifications);
    } else {
      request.answer(response);
    }
  }
}
