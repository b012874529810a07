package org.ubipri.prisec.coap.internal.wire;

import java.util.List;
import org.eclipse.californium.core.coap.CoAP.MessageFormat;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.OptionNumberRegistry;

/**
 * Encodes an OSCORE plaintext (RFC 8613, section 5.3) and the message around it. Californium's
 * encoder cannot size its buffer, which would cost several copies of every message.
 */
public final class Encoding {
  static final int ONE_BYTE_FROM = 13;
  static final int TWO_BYTES_FROM = 269;

  private Encoding() {}

  /** The code, the Class E options and the payload, followed by room for the tag. */
  static byte[] plaintext(int code, List<Option> sortedOptions, byte[] payload, int tagBytes) {
    byte[] out = encode(1, sortedOptions, payload, tagBytes);
    out[0] = (byte) code;
    return out;
  }

  /** All that follows the token in a datagram. */
  public static byte[] outer(List<Option> sortedOptions, byte[] ciphertext) {
    return encode(0, sortedOptions, ciphertext, 0);
  }

  private static byte[] encode(
      int roomBefore, List<Option> options, byte[] payload, int roomAfter) {
    int size = roomBefore + (payload.length == 0 ? 0 : 1 + payload.length) + roomAfter;
    int previous = 0;
    for (Option option : options) {
      int length = option.getLength();
      size += 1 + extraBytes(option.getNumber() - previous) + extraBytes(length) + length;
      previous = option.getNumber();
    }
    byte[] out = new byte[size];
    int position = roomBefore;
    previous = 0;
    for (Option option : options) {
      position = write(option.getNumber() - previous, option.getValue(), out, position);
      previous = option.getNumber();
    }
    if (payload.length > 0) {
      out[position] = MessageFormat.PAYLOAD_MARKER;
      System.arraycopy(payload, 0, out, position + 1, payload.length);
    }
    return out;
  }

  /** Options that proxies must read stay outside; all others, known or not, go in (section 4.1). */
  static boolean isClassU(int number) {
    return switch (number) {
      case OptionNumberRegistry.URI_HOST,
          OptionNumberRegistry.URI_PORT,
          OptionNumberRegistry.OSCORE,
          OptionNumberRegistry.PROXY_URI,
          OptionNumberRegistry.PROXY_SCHEME ->
          true;
      default -> false;
    };
  }

  /** RFC 7252, section 3.1. */
  private static int write(int delta, byte[] value, byte[] out, int start) {
    out[start] = (byte) (nibble(delta) << 4 | nibble(value.length));
    int position = writeExtra(value.length, out, writeExtra(delta, out, start + 1));
    System.arraycopy(value, 0, out, position, value.length);
    return position + value.length;
  }

  private static int nibble(int value) {
    return value < ONE_BYTE_FROM ? value : ONE_BYTE_FROM - 1 + extraBytes(value);
  }

  private static int extraBytes(int value) {
    return value < ONE_BYTE_FROM ? 0 : value < TWO_BYTES_FROM ? 1 : 2;
  }

  private static int writeExtra(int value, byte[] out, int position) {
    if (value >= TWO_BYTES_FROM) {
      out[position] = (byte) ((value - TWO_BYTES_FROM) >>> Byte.SIZE);
      out[position + 1] = (byte) (value - TWO_BYTES_FROM);
    } else if (value >= ONE_BYTE_FROM) {
      out[position] = (byte) (value - ONE_BYTE_FROM);
    }
    return position + extraBytes(value);
  }
}
