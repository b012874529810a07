package org.ubipri.prisec.gateway.commands;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.error.UnavailableException;

/** One protected request to a device, which ends within a known time. */
final class DeviceCall extends MessageObserverAdapter {
  static final Duration PATIENCE = Duration.ofSeconds(45);

  /** After this, the gateway that sent a request has stored how it ended, or has gone. */
  static final Duration LONGEST = PATIENCE.plusSeconds(15);

  static final String NO_ANSWER = "No response came. The request may or may not have run.";

  private final Request request;
  private final CompletableFuture<Response> response = new CompletableFuture<>();

  private DeviceCall(Request request) {
    this.request = request;
  }

  /** No copy of the request leaves after {@code patience}. */
  static DeviceCall send(
      Request request, DeviceAddresses.Way way, Duration patience, ScheduledExecutorService timer) {
    DeviceCall call = new DeviceCall(request);
    request.setMaxResourceBodySize(Commands.MAX_BYTES);
    request.setDestinationContext(way.destination());
    request.addMessageObserver(call);
    Future<?> limit = timer.schedule(call::cancel, patience.toMillis(), TimeUnit.MILLISECONDS);
    var unused = call.response.whenComplete((it, error) -> limit.cancel(false));
    way.listener().sendRequest(request);
    return call;
  }

  /** Any protected response shows that the device is awake, and that it may be sent data. */
  static Request probe() {
    Request request = Request.newGet();
    request.getOptions().setUriPath(".well-known/prisec/awake");
    return request;
  }

  /** It fails with a message that is fit to be a command's reason. */
  CompletableFuture<Response> response() {
    return response;
  }

  void cancel() {
    request.cancel();
  }

  @Override
  public void onResponse(Response it) {
    response.complete(it);
  }

  @Override
  public void onSendError(Throwable error) {
    end(
        error instanceof ProtectionException
            ? String.valueOf(error.getMessage())
            : "The request could not be sent.");
  }

  @Override
  public void onResponseHandlingError(Throwable error) {
    end("The request ran, but its response is broken, or over " + Commands.MAX_BYTES + " bytes.");
  }

  @Override
  public void onCancel() {
    failed();
  }

  @Override
  protected void failed() {
    end(NO_ANSWER);
  }

  private void end(String reason) {
    response.completeExceptionally(new UnavailableException(reason));
  }
}
