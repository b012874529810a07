package org.ubipri.prisec.coap.internal.wire;

import static org.ubipri.prisec.coap.internal.wire.Encoding.ONE_BYTE_FROM;
import static org.ubipri.prisec.coap.internal.wire.Encoding.TWO_BYTES_FROM;

import java.util.Arrays;
import org.eclipse.californium.core.coap.CoAP.MessageFormat;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.MessageFormatException;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.OptionNumberRegistry;
import org.eclipse.californium.core.coap.OptionNumberRegistry.OptionFormat;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.option.OpaqueOptionDefinition;
import org.eclipse.californium.core.coap.option.OptionDefinition;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.core.network.serialization.DataParser;
import org.eclipse.californium.core.network.serialization.UdpDataParser;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@link Encoding} writes, by the rules of RFC 7252, section 5.4. Californium's parser
 * lets a repeated option replace the first, and refuses a message for a malformed elective one. It
 * also searches all definitions for each option, which takes longer than decrypting the message.
 */
public final class Decoding {
  private static final byte[] LARGEST_SIZE = {0x7F, -1, -1, -1};
  private static final int LARGEST_NUMBER = 0xFFFF;

  /** Stands in a message for a critical option that is unknown, malformed or wrongly repeated. */
  private static final class Unrecognized extends OpaqueOptionDefinition {
    Unrecognized(int number) {
      super(number, "Unrecognized");
    }
  }

  private final byte[] bytes;
  private final boolean isInnerRequest;
  private int position;
  private int unrecognized;

  private Decoding(byte[] bytes, int position, boolean isInnerRequest) {
    this.isInnerRequest = isInnerRequest;
    this.bytes = bytes;
    this.position = position;
  }

  /**
   * Gives a message the options and payload that follow a plaintext's code, and returns its
   * options.
   *
   * @param parser knows the options, the application's own among them
   * @throws MessageFormatException if they are malformed, or an unrecognized one is critical
   */
  static OptionSet fill(Message message, byte[] plaintext, DataParser parser) {
    Decoding in = new Decoding(plaintext, 1, message instanceof Request);
    in.read(message, parser);
    String objection = in.unrecognized == 0 ? null : objectionTo(message);
    if (objection != null) {
      throw new MessageFormatException(objection);
    }
    return message.getOptions();
  }

  /** The same for what follows a datagram's token. The caller must ask {@link #objectionTo}. */
  static void fillOuter(Message message, byte[] rest, DataParser parser) {
    new Decoding(rest, 0, false).read(message, parser);
  }

  /** Names a message's first critical option that is not recognized, or is null. */
  public static @Nullable String objectionTo(Message message) {
    for (Option option : message.getOptions().getOthers()) {
      if (option.getDefinition() instanceof Unrecognized) {
        return "Critical option " + option.getNumber() + " is unknown, malformed or repeated.";
      }
    }
    return null;
  }

  private void read(Message message, DataParser parser) {
    try {
      readOptions(message.getOptions(), message.getRawCode(), parser);
      readPayload(message);
    } catch (IllegalArgumentException | IllegalStateException e) {
      throw new MessageFormatException(e.getMessage());
    }
  }

  /** RFC 7252, section 3.1. */
  private void readOptions(OptionSet options, int code, DataParser parser) {
    int previous = -1;
    while (position < bytes.length && bytes[position] != MessageFormat.PAYLOAD_MARKER) {
      int nibbles = readByte();
      int number = Math.max(previous, 0) + extend(nibbles >>> 4);
      if (number > LARGEST_NUMBER) {
        throw new MessageFormatException("An option's number is out of range");
      }
      Option option = create(parser, code, number, readBytes(extend(nibbles & 0x0F)));
      if (option != null && (number != previous || mayRepeat(option.getDefinition()))) {
        add(option, options);
      } else {
        passOver(number, options);
      }
      previous = number;
    }
    UdpDataParser.assertValidUdpOptions(options);
  }

  private @Nullable Option create(DataParser parser, int code, int number, byte[] value) {
    try {
      return isInnerRequest && number == Requests.COPY_IN_DOUBT.getNumber()
          ? Requests.COPY_IN_DOUBT.create(value)
          : parser.createOption(code, number, value);
    } catch (IllegalArgumentException malformed) {
      return null;
    }
  }

  /** The definitions that Californium makes up for unknown numbers all claim to be single. */
  private static boolean mayRepeat(OptionDefinition definition) {
    return !definition.isSingleValue() || definition.getFormat() == OptionFormat.UNKNOWN;
  }

  /** Each may have cost an exception, and anyone can send a datagram that is full of them. */
  private void passOver(int number, OptionSet options) {
    if (++unrecognized > Requests.MAX_OPTIONS) {
      throw new MessageFormatException("It has over " + Requests.MAX_OPTIONS + " options.");
    }
    if (OptionNumberRegistry.isCritical(number)) {
      options.addOption(new Unrecognized(number).create(new byte[0]));
    }
  }

  private void readPayload(Message message) {
    if (position == bytes.length) {
      return;
    }
    if (++position == bytes.length) {
      throw new MessageFormatException("No payload follows its marker");
    }
    if (!message.isIntendedPayload()) {
      message.setUnintendedPayload();
    }
    message.setPayload(readBytes(bytes.length - position));
    message.assertPayloadMatchsBlocksize();
  }

  /** The everyday options go straight to their setters, past the search in {@code addOption}. */
  @SuppressWarnings("ReferenceEquality") // An equal copy is still served, by addOption.
  private static void add(Option option, OptionSet options) {
    OptionDefinition definition = option.getDefinition();
    if (definition == StandardOptionRegistry.URI_PATH) {
      options.addUriPath(option.getStringValue());
    } else if (definition == StandardOptionRegistry.CONTENT_FORMAT) {
      options.setContentFormat(option.getIntegerValue());
    } else if (definition == StandardOptionRegistry.URI_QUERY) {
      options.addUriQuery(option.getStringValue());
    } else if (definition == StandardOptionRegistry.ACCEPT) {
      options.setAccept(option.getIntegerValue());
    } else if (isSize(option) && option.getIntegerValue() < 0) {
      // Californium takes 2 GiB or more for a negative size, which passes its checks of size, and
      // which it cannot write or print again.
      options.addOption(definition.create(LARGEST_SIZE));
    } else {
      options.addOption(option);
    }
  }

  private static boolean isSize(Option option) {
    return option.getNumber() == OptionNumberRegistry.SIZE1
        || option.getNumber() == OptionNumberRegistry.SIZE2;
  }

  private int extend(int nibble) {
    return switch (nibble) {
      case ONE_BYTE_FROM -> ONE_BYTE_FROM + readByte();
      case ONE_BYTE_FROM + 1 -> TWO_BYTES_FROM + (readByte() << Byte.SIZE | readByte());
      case ONE_BYTE_FROM + 2 -> throw new MessageFormatException("An option has a reserved nibble");
      default -> nibble;
    };
  }

  private int readByte() {
    return Byte.toUnsignedInt(bytes[advance(1)]);
  }

  private byte[] readBytes(int length) {
    int start = advance(length);
    return Arrays.copyOfRange(bytes, start, start + length);
  }

  /** Steps over so many bytes, and returns where they start. */
  private int advance(int length) {
    if (length > bytes.length - position) {
      throw new MessageFormatException("An option is cut short");
    }
    position += length;
    return position - length;
  }
}
