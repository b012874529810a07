package org.ubipri.prisec.gateway.commands;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.Payload;
import org.ubipri.prisec.gateway.requests.ValueReader;

/** A device that reads or observes {@code /commands}, and what it was told last. */
final class CommandReader extends ValueReader {
  /** CoAP's default. An observer that hears nothing for so long registers again. */
  private static final long MAX_AGE_SECONDS = 60;

  private static final long NO_COMMAND = 0;
  private static final long NOTHING_YET = -1;

  private final Handouts handouts;

  /** Only the exchange's executor touches these two. */
  private long shown = NOTHING_YET;

  private BooleanSupplier holds = () -> true;

  CommandReader(DeviceRequest request, Handouts handouts) {
    super(request);
    this.handouts = handouts;
  }

  /** Call it on the exchange's executor. A command behind the oldest changes nothing for it. */
  void show(@Nullable StoredCommand oldest) {
    if (oldest != null && oldest.id() == shown) {
      return;
    }
    StoredCommand command =
        oldest != null && handouts.whileOpen(oldest).getAsBoolean() ? oldest : null;
    long id = command == null ? NO_COMMAND : command.id();
    if (id == shown || request().isCancelled()) {
      return;
    }
    shown = id;
    holds = command == null ? () -> true : handouts.whileOpen(command);
    Response response = new Response(ResponseCode.CONTENT);
    if (command != null) {
      long left = Duration.between(Instant.now(), command.expiresAt()).toSeconds();
      Payload payload = command.instruction().payload();
      response
          .setPayload(payload.bytes())
          .getOptions()
          .setContentFormat(payload.format())
          .addETag(ByteBuffer.allocate(Long.BYTES).putLong(id).array())
          .setMaxAge(Math.min(MAX_AGE_SECONDS, Math.max(0, left)));
      PrisecServer.repeatOnlyWhile(response, holds);
    }
    response.addMessageObserver(new EndGuard(id));
    send(response);
  }

  /**
   * A notification is repeated for over a minute, and the next waits for its acknowledgement. At
   * both moments Californium takes the newest, so an empty one put there keeps an ended one back.
   */
  private final class EndGuard extends MessageObserverAdapter {
    private final long id;

    EndGuard(long id) {
      this.id = id;
    }

    @Override
    public void onRetransmission() {
      withdrawIfEnded();
    }

    @Override
    public void onAcknowledgement() {
      request()
          .exchange()
          .execute(
              () -> {
                if (shown != id) {
                  withdrawIfEnded();
                }
              });
    }

    private void withdrawIfEnded() {
      if (request().observes() && !holds.getAsBoolean()) {
        show(null);
      }
    }
  }
}
