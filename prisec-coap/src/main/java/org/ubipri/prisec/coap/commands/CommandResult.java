package org.ubipri.prisec.coap.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.eclipse.californium.core.coap.MediaTypeRegistry.MAX_TYPE;
import static org.eclipse.californium.core.coap.MediaTypeRegistry.TEXT_PLAIN;
import static org.eclipse.californium.core.coap.MediaTypeRegistry.UNDEFINED;

import org.ubipri.prisec.error.InvalidInputException;

/** How a command has ended, and what its sender is told. */
public final class CommandResult {
  private final boolean succeeded;
  private final byte[] payload;
  private final int contentFormat;

  private CommandResult(boolean succeeded, byte[] payload, int contentFormat) {
    if (contentFormat < UNDEFINED || contentFormat > MAX_TYPE) {
      throw new InvalidInputException(
          "A Content-Format is from 0 to 65535, or -1 for none, and not " + contentFormat + ".");
    }
    this.succeeded = succeeded;
    this.payload = payload.clone();
    this.contentFormat = contentFormat;
  }

  public static CommandResult confirmed(String text) {
    return confirmed(text.getBytes(UTF_8), TEXT_PLAIN);
  }

  /** A Content-Format of -1 sends none. */
  public static CommandResult confirmed(byte[] payload, int contentFormat) {
    return new CommandResult(true, payload, contentFormat);
  }

  public static CommandResult failed(String text) {
    return failed(text.getBytes(UTF_8), TEXT_PLAIN);
  }

  /** A Content-Format of -1 sends none. */
  public static CommandResult failed(byte[] payload, int contentFormat) {
    return new CommandResult(false, payload, contentFormat);
  }

  public boolean succeeded() {
    return succeeded;
  }

  public byte[] payload() {
    return payload.clone();
  }

  public int contentFormat() {
    return contentFormat;
  }
}
