package org.ubipri.prisec.gateway.commands;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import org.ubipri.prisec.internal.names.Names;

/** How far a command has come. It is open in the first two states, and never leaves the others. */
public enum CommandState {
  /** It has not left the gateway. */
  QUEUED,
  /** It has been sent, and the device may have acted on it. */
  DELIVERED,
  CONFIRMED,
  FAILED,
  EXPIRED,
  CANCELLED;

  public static CommandState parse(String text) {
    return Names.parse("state", text, values());
  }

  public boolean isOpen() {
    return this == QUEUED || this == DELIVERED;
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
