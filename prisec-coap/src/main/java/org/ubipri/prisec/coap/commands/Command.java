package org.ubipri.prisec.coap.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;

/** A command from the gateway. */
public final class Command {
  private final long id;
  private final byte[] payload;
  private final int contentFormat;

  /** For tests of a {@link CommandHandler}; a {@link CommandReceiver} makes the real ones. */
  public Command(long id, byte[] payload, int contentFormat) {
    this.id = id;
    this.payload = payload.clone();
    this.contentFormat = contentFormat;
  }

  /** As the gateway shows it: 16 hexadecimal digits. */
  public String id() {
    return HexFormat.of().toHexDigits(id);
  }

  public byte[] payload() {
    return payload.clone();
  }

  /** The payload, read as UTF-8. */
  public String text() {
    return new String(payload, UTF_8);
  }

  /** The payload's Content-Format, or -1 if it has none. */
  public int contentFormat() {
    return contentFormat;
  }

  /** Without the payload, which may be secret. */
  @Override
  public String toString() {
    return "Command " + id();
  }
}
