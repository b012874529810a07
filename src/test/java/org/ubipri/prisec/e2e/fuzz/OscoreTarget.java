package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.require;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Supplier;
import org.bouncycastle.util.BigIntegers;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.MessageFormatException;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.Token;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.ubipri.prisec.coap.internal.oscore.OscoreOption;
import org.ubipri.prisec.coap.internal.wire.MessageCodec;
import org.ubipri.prisec.coap.internal.wire.WireParser;

/** Reads the input as an OSCORE option, as the plaintext of a message, and as a datagram. */
final class OscoreTarget implements Target {
  private final WireParser parser =
      new WireParser(false, StandardOptionRegistry.getDefaultOptionRegistry());
  private final MessageCodec codec = new MessageCodec(parser);

  @Override
  public List<byte[]> samples() {
    return Inputs.hex(
        "09 14",
        "1d ff00000001 08 37cbf3210017a2d3 0102",
        "01 00",
        "01 b3747631",
        "02 4101 2101 546563686f 113c 33613d31 213c 610e 410e d1140a d2b30102 ff 6869",
        "45 60 62 0101 213c 9106 ff 6869");
  }

  @Override
  public boolean test(byte[] input) {
    boolean isOption = testOption(input);
    // An empty plaintext does not get past decryption.
    boolean isMessage = input.length > 0 && testPlaintext(input);
    return isOption || isMessage;
  }

  /** Each option has one encoding (RFC 8613, section 6.1), so its fields must spell the input. */
  private static boolean testOption(byte[] input) {
    OscoreOption option = OscoreOption.parse(input);
    if (option == null) {
      return false;
    }
    long number = option.sequenceNumber();
    require(number >= OscoreOption.NO_PARTIAL_IV && number < 1L << 40, "a number out of range");
    ByteArrayOutputStream fields = new ByteArrayOutputStream();
    if (number != OscoreOption.NO_PARTIAL_IV) {
      fields.writeBytes(BigIntegers.asUnsignedByteArray(BigInteger.valueOf(number)));
    }
    int flags = fields.size();
    if (option.kidContext() != null) {
      flags |= 0x10;
      fields.write(option.kidContext().length);
      fields.writeBytes(option.kidContext());
    }
    if (option.kid() != null) {
      flags |= 0x08;
      fields.writeBytes(option.kid());
    }
    byte[] start = flags == 0 ? new byte[0] : new byte[] {(byte) flags};
    require(Arrays.equals(input, joined(start, fields.toByteArray())), "a second encoding");
    return true;
  }

  /** Californium must make the same of a datagram with this code, options and payload. */
  private boolean testPlaintext(byte[] plaintext) {
    int code = Byte.toUnsignedInt(plaintext[0]);
    String asRequest = contentOf(() -> codec.request(outer(Request.newPost()), plaintext));
    String asResponse =
        contentOf(() -> codec.response(outer(new Response(ResponseCode.CHANGED)), plaintext));
    byte[] header = {0x40, plaintext[0], 0, 1};
    byte[] datagram = joined(header, Arrays.copyOfRange(plaintext, 1, plaintext.length));
    String expected = contentOf(() -> StrictParser.parse(datagram));
    String outside = contentOf(() -> parser.parseMessage(datagram));
    // Outside the protection, an option that must be refused is left in for a later layer.
    require(expected.isEmpty() || outside.equals(expected), "another datagram");
    require(asRequest.equals(CoAP.isRequest(code) ? expected : ""), "another request");
    require(asResponse.equals(CoAP.isResponse(code) ? expected : ""), "another response");
    return !expected.isEmpty();
  }

  /** Empty for a refusal. */
  private static String contentOf(Supplier<Message> decoder) {
    try {
      Message message = decoder.get();
      StringJoiner content = new StringJoiner(" ").add(String.valueOf(message.getRawCode()));
      for (Option option : message.getOptions().asSortedList()) {
        content.add(option.getNumber() + "=" + HexFormat.of().formatHex(option.getValue()));
      }
      return content.add(HexFormat.of().formatHex(message.getPayload())).toString();
    } catch (MessageFormatException refusal) {
      return "";
    }
  }

  private static <T extends Message> T outer(T message) {
    message.setType(CoAP.Type.CON).setMID(1).setToken(Token.EMPTY);
    return message;
  }

  private static byte[] joined(byte[] start, byte[] rest) {
    return ByteBuffer.allocate(start.length + rest.length).put(start).put(rest).array();
  }
}
