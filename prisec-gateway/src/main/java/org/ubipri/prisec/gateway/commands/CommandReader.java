package org.ubipri.prisec.gateway.commands;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.Payload;
import org.ubipri.prisec.gateway.requests.ValueReader;

/** A device that reads or observes {@code /commands}, and what it was told last. */
final class CommandReader extends ValueReader {
  /** CoAP's default. An observer that hears nothing for so long registers again. */
  private static final long MAX_AGE_SECONDS = 60;

  private static final long NO_COMMAND = 0;
  private static final long NOTHING_YET = -1;

  /** Only the exchange's executor touches these two. */
  private long shown = NOTHING_YET;

  private Instant expiry = Instant.MAX;

  CommandReader(DeviceRequest request) {
    super(request);
  }

  /** Call it on the exchange's executor. A command behind the oldest changes nothing for it. */
  void show(@Nullable StoredCommand oldest) {
    Instant now = Instant.now();
    StoredCommand command = oldest != null && oldest.expiresAt().isAfter(now) ? oldest : null;
    long id = command == null ? NO_COMMAND : command.id();
    if (id == shown || request().isCancelled()) {
      return;
    }
    shown = id;
    expiry = command == null ? Instant.MAX : command.expiresAt();
    Response response = new Response(ResponseCode.CONTENT);
    if (command != null) {
      Payload payload = command.instruction().payload();
      response
          .setPayload(payload.bytes())
          .getOptions()
          .setContentFormat(payload.format())
          .addETag(ByteBuffer.allocate(Long.BYTES).putLong(id).array())
          .setMaxAge(Math.min(MAX_AGE_SECONDS, Duration.between(now, expiry).toSeconds()));
    }
    response.addMessageObserver(new ExpiryGuard());
    send(response);
  }

  /**
   * A notification is repeated for over a minute, and the next waits for its acknowledgement. At
   * both moments Californium takes the newest, so an empty one put there keeps an expired one back.
   */
  private final class ExpiryGuard extends MessageObserverAdapter {
    @Override
    public void onRetransmission() {
      withdrawIfExpired();
    }

    @Override
    public void onAcknowledgement() {
      request().exchange().execute(this::withdrawIfExpired);
    }

    private void withdrawIfExpired() {
      if (request().observes() && !expiry.isAfter(Instant.now())) {
        show(null);
      }
    }
  }
}
