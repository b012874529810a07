package org.ubipri.prisec.coap.internal.layer;

import static org.ubipri.prisec.coap.internal.layer.Encoding.ONE_BYTE_FROM;
import static org.ubipri.prisec.coap.internal.layer.Encoding.TWO_BYTES_FROM;

import java.util.Arrays;
import org.eclipse.californium.core.coap.CoAP.MessageFormat;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.MessageFormatException;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.OptionNumberRegistry;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.option.OptionDefinition;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.core.network.serialization.DataParser;
import org.eclipse.californium.core.network.serialization.UdpDataParser;

/**
 * Reads what {@link Encoding} writes, and accepts just what Californium's parser does. That parser
 * searches all option definitions for each option, which takes longer than decrypting the message.
 */
final class Decoding {
  private static final byte[] LARGEST_SIZE = {0x7F, -1, -1, -1};

  private final byte[] plaintext;

  /** The code comes first, and has been read. */
  private int position = 1;

  private Decoding(byte[] plaintext) {
    this.plaintext = plaintext;
  }

  /**
   * Gives a message the options and payload of a plaintext, and returns its options.
   *
   * @param parser knows the options, the application's own among them
   * @throws MessageFormatException if they are malformed, or an unknown one is critical
   */
  static OptionSet fill(Message message, byte[] plaintext, DataParser parser) {
    Decoding in = new Decoding(plaintext);
    OptionSet options = message.getOptions();
    try {
      in.readOptions(options, message.getRawCode(), parser);
      in.readPayload(message);
    } catch (IllegalArgumentException | IllegalStateException e) {
      throw new MessageFormatException(e.getMessage());
    }
    return options;
  }

  /** RFC 7252, section 3.1. */
  private void readOptions(OptionSet options, int code, DataParser parser) {
    int number = 0;
    while (position < plaintext.length && plaintext[position] != MessageFormat.PAYLOAD_MARKER) {
      int nibbles = readByte();
      number += extend(nibbles >>> 4);
      int length = extend(nibbles & 0x0F);
      Option option = parser.createOption(code, number, readBytes(length));
      if (option != null) {
        add(option, options);
      }
    }
    UdpDataParser.assertValidUdpOptions(options);
  }

  private void readPayload(Message message) {
    if (position == plaintext.length) {
      return;
    }
    if (++position == plaintext.length) {
      throw new MessageFormatException("No payload follows its marker");
    }
    if (!message.isIntendedPayload()) {
      message.setUnintendedPayload();
    }
    message.setPayload(readBytes(plaintext.length - position));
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
    return Byte.toUnsignedInt(plaintext[advance(1)]);
  }

  private byte[] readBytes(int length) {
    int start = advance(length);
    return Arrays.copyOfRange(plaintext, start, start + length);
  }

  /** Steps over so many bytes, and returns where they start. */
  private int advance(int length) {
    if (length > plaintext.length - position) {
      throw new MessageFormatException("An option is cut short");
    }
    position += length;
    return position - length;
  }
}
