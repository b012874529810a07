package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.require;
import static org.ubipri.prisec.e2e.fuzz.Checks.requireFitMessage;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.gateway.forwarding.json.JsonPayloads;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.Payload;
import org.ubipri.prisec.internal.cbor.CborException;
import org.ubipri.prisec.internal.cbor.CborReader;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A payload on a route with {@code format: json}, under each Content-Format that converts. */
final class JsonTarget implements Target {
  private static final int CBOR = 60;
  private static final int SENML_CBOR = 112;
  private static final int MAX_BODY_BYTES = 4096;
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  @Override
  public Syntax syntax() {
    return Syntax.CBOR;
  }

  @Override
  public List<byte[]> samples() {
    return Inputs.hex(
        "39 0100",
        "63 22c3a9",
        "82 a4 216164 006174 02f94d60 06c48221196ab3 a2 04f5 08d742fbff",
        "bf 01 9f c34101 fa41a8cccd f6 ff 7f61616162ff d6 5f41ab41cdff ff");
  }

  @Override
  public boolean test(byte[] input) throws CharacterCodingException {
    for (int format : List.of(-1, 0, 50)) {
      Optional<byte[]> json = converted(format, input);
      if (json.isPresent() && !Arrays.equals(json.get(), input)) {
        require(format == 0 && read(json.get()).asString().equals(text(input)), "text has changed");
      }
    }
    Optional<byte[]> pack = converted(SENML_CBOR, input);
    if (pack.isPresent()) {
      JsonNode records = read(pack.get());
      require(records.isArray(), "a pack is no array");
      for (JsonNode it : records) {
        require(it.isObject() && (!it.has("v") || it.get("v").isNumber()), "an unfit record");
      }
    }
    Optional<byte[]> json = converted(CBOR, input);
    if (json.isPresent()) {
      requireSameValue(input, read(json.get()));
      for (int length : List.of(input.length - 1, input.length + 1)) {
        require(converted(CBOR, Arrays.copyOf(input, length)).isEmpty(), "an item ends elsewhere");
      }
    }
    return json.isPresent();
  }

  /** As far as core's reader, which takes a subset, can tell. */
  private static void requireSameValue(byte[] cbor, JsonNode json) {
    try {
      switch (Byte.toUnsignedInt(cbor[0]) >> 5) {
        case 0, 1 -> require(new CborReader(cbor).integer() == json.longValue(), "another number");
        case 3 -> require(new CborReader(cbor).text().equals(json.asString()), "another text");
        default -> {
          ByteBuffer in = ByteBuffer.wrap(cbor);
          new CborReader(in).skip();
          require(!in.hasRemaining(), "bytes were dropped");
        }
      }
    } catch (CborException e) {
      // It lies outside that subset.
    }
  }

  private static Optional<byte[]> converted(int format, byte[] input) {
    try {
      byte[] json = JsonPayloads.converted(new Payload(format, input), MAX_BODY_BYTES).bytes();
      require(json.length <= Math.max(input.length, 4 * MAX_BODY_BYTES), "it outgrew its bound");
      return Optional.of(json);
    } catch (Failure refusal) {
      require(refusal.kind() == Failure.Kind.BAD_REQUEST, "a refusal is not 4.00");
      requireFitMessage(refusal.getMessage());
      return Optional.empty();
    }
  }

  private static JsonNode read(byte[] json) throws CharacterCodingException {
    return JSON.readTree(text(json));
  }

  private static String text(byte[] bytes) throws CharacterCodingException {
    return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
  }
}
