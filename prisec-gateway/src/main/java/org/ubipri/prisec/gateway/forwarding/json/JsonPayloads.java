package org.ubipri.prisec.gateway.forwarding.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.eclipse.californium.core.coap.MediaTypeRegistry.APPLICATION_CBOR;
import static org.eclipse.californium.core.coap.MediaTypeRegistry.APPLICATION_JSON;
import static org.eclipse.californium.core.coap.MediaTypeRegistry.APPLICATION_SENML_CBOR;
import static org.eclipse.californium.core.coap.MediaTypeRegistry.APPLICATION_SENML_JSON;
import static org.eclipse.californium.core.coap.MediaTypeRegistry.APPLICATION_SENSML_CBOR;
import static org.eclipse.californium.core.coap.MediaTypeRegistry.APPLICATION_SENSML_JSON;
import static org.eclipse.californium.core.coap.MediaTypeRegistry.TEXT_PLAIN;
import static org.eclipse.californium.core.coap.MediaTypeRegistry.UNDEFINED;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.eclipse.californium.core.coap.Request;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.Payload;

/** What {@code format: json} does: a payload becomes JSON, or is refused with the cause. */
public final class JsonPayloads {
  static final int MAX_DEPTH = 64;

  /** How much longer than the longest body its JSON may be. */
  private static final int GROWTH = 4;

  private static final int APPLICATION_MERGE_PATCH = 52;

  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
          .build();

  private JsonPayloads() {}

  /**
   * Leaves the request as it is, and returns a copy if anything differs.
   *
   * @throws Failure if its payload does not convert
   */
  public static Request converted(Request request, int maxBodyBytes) {
    int format = request.getOptions().getContentFormat();
    boolean bodiless = request.getCode() == Code.GET || request.getCode() == Code.DELETE;
    if (request.getPayloadSize() == 0 && (format == UNDEFINED || bodiless)) {
      return request;
    }
    Payload json = converted(new Payload(format, request.getPayload()), maxBodyBytes);
    Request copy = new Request(request.getCode());
    copy.setOptions(request.getOptions());
    copy.getOptions().setContentFormat(json.format());
    if (bodiless) {
      copy.setUnintendedPayload();
    }
    copy.setPayload(json.bytes());
    return copy;
  }

  /** The format is -1 if the device named none. */
  public static Payload converted(Payload sent, int maxBodyBytes) {
    byte[] bytes = sent.bytes();
    int maxBytes = GROWTH * maxBodyBytes;
    return switch (sent.format()) {
      case APPLICATION_CBOR ->
          new Payload(APPLICATION_JSON, CborToJson.convert(bytes, false, maxBytes));
      case APPLICATION_SENML_CBOR ->
          new Payload(APPLICATION_SENML_JSON, CborToJson.convert(bytes, true, maxBytes));
      case APPLICATION_SENSML_CBOR ->
          new Payload(APPLICATION_SENSML_JSON, CborToJson.convert(bytes, true, maxBytes));
      case TEXT_PLAIN -> new Payload(APPLICATION_JSON, fromText(bytes, maxBytes));
      case UNDEFINED -> {
        // Never taken for CBOR, in which the text "1" is the number -18.
        if (faultIn(bytes) != null) {
          throw refusal(
              "The payload is not JSON, and has no Content-Format. For CBOR, set it to 60");
        }
        yield new Payload(APPLICATION_JSON, bytes);
      }
      default -> checked(sent);
    };
  }

  private static Payload checked(Payload sent) {
    int format = sent.format();
    if (format != APPLICATION_MERGE_PATCH
        && !(MediaTypeRegistry.isKnown(format)
            && MediaTypeRegistry.toString(format).endsWith("json"))) {
      throw refusal(
          "Content-Format " + format + " does not convert to JSON. Send CBOR, SenML, JSON or text");
    }
    String fault = faultIn(sent.bytes());
    if (fault != null) {
      throw refusal("The JSON " + fault);
    }
    return sent;
  }

  /** A reading such as 21.5 is JSON already, and a service would not want it in quotes. */
  private static byte[] fromText(byte[] bytes, int maxBytes) {
    String text = decoded(bytes);
    if (text == null) {
      throw refusal("The text is not UTF-8");
    } else if (faultIn(bytes) == null) {
      return bytes;
    }
    StringBuilder quoted = new StringBuilder("\"");
    JsonStringEncoder.getInstance().quoteAsString(text, quoted);
    byte[] json = quoted.append('"').toString().getBytes(UTF_8);
    if (json.length > maxBytes) {
      throw tooLong(maxBytes);
    }
    return json;
  }

  /** Null if it is one JSON value. The parser's own messages would quote it. */
  private static @Nullable String faultIn(byte[] bytes) {
    // Given bytes, the parser would also take UTF-16 and a byte order mark.
    String text = decoded(bytes);
    if (text == null) {
      return "is not UTF-8";
    }
    try (JsonParser parser = JSON.createParser(text)) {
      try {
        if (parser.nextToken() == null) {
          return "is empty";
        }
        return parser.skipChildren().nextToken() == null ? null : "has more after its first value";
      } catch (StreamConstraintsException e) {
        return "is nested over " + MAX_DEPTH + " deep, or has a number or a key that is too long";
      } catch (IOException e) {
        return "is malformed at character " + parser.currentLocation().getCharOffset();
      }
    } catch (IOException e) {
      throw new IllegalStateException("A string cannot fail to be read.", e);
    }
  }

  /** Null unless it is UTF-8. */
  static @Nullable String decoded(byte[] bytes) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      return null;
    }
  }

  static Failure tooLong(int maxBytes) {
    return refusal("As JSON, the payload would have over " + maxBytes + " bytes");
  }

  static Failure refusal(String cause) {
    return new Failure(Failure.Kind.BAD_REQUEST, cause);
  }
}
