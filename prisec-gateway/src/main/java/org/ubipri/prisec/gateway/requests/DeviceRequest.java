package org.ubipri.prisec.gateway.requests;

import java.time.Instant;
import java.util.Optional;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.elements.util.ClockUtil;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.SessionContext;
import org.ubipri.prisec.gateway.activity.Recorder;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;

/** A verified request from a device, and the ways to answer it. */
public record DeviceRequest(
    Exchange exchange, Peer peer, LoadedDevice loaded, Recorder recorder, Review review) {
  /**
   * Decides anew on a request that has waited, and deals with it unless it stays with its handler.
   */
  public interface Review {
    Optional<DeviceRequest> of(Exchange exchange, RequestHandler handler);
  }

  /**
   * The request as its device stands now. Call it after the last wait, and send only what it
   * returns.
   *
   * @throws Diverted if its handler must neither send nor answer it
   */
  public DeviceRequest readmittedTo(RequestHandler handler) {
    return review.of(exchange, handler).orElseThrow(Diverted::new);
  }

  public DeviceRequest with(Peer current, LoadedDevice itsRecord) {
    return new DeviceRequest(exchange, current, itsRecord, recorder, review);
  }

  public Request message() {
    return exchange.getRequest();
  }

  public Sender sender() {
    long waited = ClockUtil.nanoRealtime() - message().getNanoTimestamp();
    return new Sender(
        peer,
        loaded.owner(),
        PrisecServer.idempotencyKeyOf(message()).orElse(null),
        Instant.now().minusNanos(waited));
  }

  public OptionSet options() {
    return message().getOptions();
  }

  /** Whether the device has asked to observe, and Californium has room for that. */
  public boolean observes() {
    return exchange.getRelation() != null;
  }

  public boolean isCancelled() {
    return observes() && exchange.getRelation().isCanceled();
  }

  /** Sends the only response, or the one that ends an observation. */
  public void answer(Response response) {
    exchange.execute(
        () -> {
          if (observes()) {
            if (isCancelled() && exchange.isComplete()) {
              return;
            }
            if (exchange.getRelation().isEstablished()) {
              exchange.retransmitResponse();
              response.setType(CoAP.Type.CON);
            }
            exchange.getRelation().onSend(response);
          }
          exchange.sendResponse(response);
        });
  }

  /** Sends a notification. Each is numbered, so that the device can put them in order. */
  public void notifyWith(Response response, int number) {
    exchange.execute(() -> notifyNow(response, number));
  }

  /** The same, from the exchange's executor. */
  void notifyNow(Response response, int number) {
    response.getOptions().setObserve(number & 0xffffff);
    if (!isCancelled()) {
      exchange.sendResponse(response);
    }
  }

  /** Answers with the failure's code, and keeps its detail for the operator. */
  public void fail(Failure failure) {
    note(failure.kind().name(), String.valueOf(failure.getMessage()));
    answer(failure.response());
  }

  public void note(String problem, String detail) {
    recorder.failed(
        peer.device(), problem, SessionContext.addressOf(message().getSourceContext()), detail);
  }
}
