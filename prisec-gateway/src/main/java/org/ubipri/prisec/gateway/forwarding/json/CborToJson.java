package org.ubipri.prisec.gateway.forwarding.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import java.util.function.Function;
import org.ubipri.prisec.gateway.forwarding.json.CborInput.Head;
import org.ubipri.prisec.gateway.forwarding.json.CborInput.Major;

/**
 * Writes one CBOR item as JSON, by RFC 8949, section 6.1, but so that no number loses its value: a
 * bignum and a decimal fraction stay numbers, and what is not finite is refused.
 */
final class CborToJson {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
          .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
          .build();

  /** The time to write one in decimal grows with the square of its length. */
  private static final int MAX_BIGNUM_BYTES = 256;

  private static final BigInteger MAX_EXPONENT = BigInteger.valueOf(9999);

  private static final Function<byte[], String> BASE64URL =
      Base64.getUrlEncoder().withoutPadding()::encodeToString;

  private static final int TAG_BIGNUM = 2;
  private static final int TAG_NEGATIVE_BIGNUM = 3;
  private static final int TAG_DECIMAL_FRACTION = 4;
  private static final int TAG_BASE64URL = 21;
  private static final int TAG_BASE64 = 22;
  private static final int TAG_BASE16 = 23;
  private static final int TAG_STRING_REFERENCE = 25;
  private static final int TAG_SHARED_REFERENCE = 29;

  /** An item past its tags, but for one that makes it a number, and how its bytes are written. */
  private record Item(Head head, Function<byte[], String> encoding) {}

  private final CborInput in;
  private final JsonGenerator out;
  private final ByteArrayOutputStream written;
  private final int maxBytes;

  private CborToJson(CborInput in, JsonGenerator out, ByteArrayOutputStream written, int maxBytes) {
    this.in = in;
    this.out = out;
    this.written = written;
    this.maxBytes = maxBytes;
  }

  /** With {@code senml}, it must be a pack, whose labels are translated (RFC 8428, section 6). */
  static byte[] convert(byte[] cbor, boolean senml, int maxBytes) {
    ByteArrayOutputStream json = new ByteArrayOutputStream();
    CborInput in = new CborInput(cbor);
    try (JsonGenerator out = JSON.createGenerator(json)) {
      CborToJson conversion = new CborToJson(in, out, json, maxBytes);
      if (senml) {
        conversion.pack();
      } else {
        conversion.write(conversion.next(BASE64URL), 1);
      }
      conversion.requireRoom();
      in.requireEnd();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return json.toByteArray();
  }

  /** A tag's hint at an encoding holds for every byte string within its item. */
  private Item next(Function<byte[], String> outer) {
    requireRoom();
    Function<byte[], String> encoding = outer;
    Head head = in.head();
    for (; head.major() == Major.TAG; head = in.head()) {
      long tag = head.argument();
      if (tag >= TAG_BIGNUM && tag <= TAG_DECIMAL_FRACTION) {
        break;
      } else if (tag == TAG_STRING_REFERENCE || tag == TAG_SHARED_REFERENCE) {
        // Without its tag, it would pass for a number.
        throw in.refusal("it refers to an earlier item");
      } else if (tag == TAG_BASE64URL) {
        encoding = BASE64URL;
      } else if (tag == TAG_BASE64) {
        encoding = Base64.getEncoder()::encodeToString;
      } else if (tag == TAG_BASE16) {
        encoding = HexFormat.of().withUpperCase()::formatHex;
      }
    }
    return new Item(head, encoding);
  }

  private void requireRoom() {
    if (written.size() + out.getOutputBuffered() > maxBytes) {
      throw JsonPayloads.tooLong(maxBytes);
    }
  }

  private void write(Item item, int depth) throws IOException {
    Head head = item.head;
    if ((head.major() == Major.ARRAY || head.major() == Major.MAP)
        && depth > JsonPayloads.MAX_DEPTH) {
      throw in.refusal("it is nested over " + JsonPayloads.MAX_DEPTH + " deep");
    }
    switch (head.major()) {
      case UNSIGNED, NEGATIVE -> out.writeNumber(head.integer());
      case BYTES -> out.writeString(item.encoding.apply(in.bytes(head)));
      case TEXT -> out.writeString(in.text(head));
      case ARRAY -> array(item, depth);
      case MAP -> map(item, depth);
      case TAG ->
          out.writeNumber(
              head.argument() == TAG_DECIMAL_FRACTION ? decimal() : new BigDecimal(integer(head)));
      case SIMPLE -> simple(head);
    }
  }

  /** A short float is widened first, since its own shortest digits would name another double. */
  private void simple(Head head) throws IOException {
    if (head.isBoolean()) {
      out.writeBoolean(head.isTrue());
    } else if (!head.isFloat()) {
      out.writeNull();
    } else if (Double.isFinite(head.floatValue())) {
      out.writeNumber(head.floatValue());
    } else {
      throw in.refusal("JSON has no NaN or infinity");
    }
  }

  /** A plain one, or a bignum (section 3.4.3). */
  private BigInteger integer(Head head) {
    if (head.isInteger()) {
      return head.integer();
    }
    boolean negative = head.argument() == TAG_NEGATIVE_BIGNUM;
    if (head.major() != Major.TAG || !(negative || head.argument() == TAG_BIGNUM)) {
      throw in.refusal("a decimal fraction is an array of two integers");
    }
    Head content = in.head();
    byte[] bytes = content.major() == Major.BYTES ? in.bytes(content) : null;
    if (bytes == null || bytes.length > MAX_BIGNUM_BYTES) {
      throw in.refusal("a bignum is a string of at most " + MAX_BIGNUM_BYTES + " bytes");
    }
    BigInteger value = new BigInteger(1, bytes);
    return negative ? value.not() : value;
  }

  /** Section 3.4.4. */
  private BigDecimal decimal() {
    Head pair = in.head();
    if (pair.major() == Major.ARRAY && in.continues(pair, 0)) {
      BigInteger exponent = integer(in.head());
      if (exponent.abs().compareTo(MAX_EXPONENT) > 0) {
        throw in.refusal("a decimal fraction's exponent is beyond " + MAX_EXPONENT);
      } else if (in.continues(pair, 1)) {
        BigInteger mantissa = integer(in.head());
        if (!in.continues(pair, 2)) {
          return new BigDecimal(mantissa, -exponent.intValue());
        }
      }
    }
    throw in.refusal("a decimal fraction is an array of two integers");
  }

  private void array(Item array, int depth) throws IOException {
    out.writeStartArray();
    for (long read = 0; in.continues(array.head, read); read++) {
      write(next(array.encoding), depth + 1);
    }
    out.writeEndArray();
  }

  private void map(Item map, int depth) throws IOException {
    Set<String> keys = new HashSet<>();
    out.writeStartObject();
    while (in.continues(map.head, keys.size())) {
      writeKey(nameOf(next(BASE64URL).head), keys);
      write(next(map.encoding), depth + 1);
    }
    out.writeEndObject();
  }

  private String nameOf(Head key) {
    if (key.major() != Major.TEXT && !key.isInteger()) {
      throw in.refusal("a key is neither text nor an integer");
    }
    return key.isInteger() ? key.integer().toString() : in.text(key);
  }

  private void writeKey(String name, Set<String> earlier) throws IOException {
    if (!earlier.add(name)) {
      throw in.refusal("a map has a duplicate key");
    }
    out.writeFieldName(name);
  }

  private void pack() throws IOException {
    Head pack = next(BASE64URL).head;
    if (pack.major() != Major.ARRAY) {
      throw in.refusal("a SenML pack is an array");
    }
    out.writeStartArray();
    for (long read = 0; in.continues(pack, read); read++) {
      senmlRecord(next(BASE64URL).head);
    }
    out.writeEndArray();
  }

  private void senmlRecord(Head record) throws IOException {
    if (record.major() != Major.MAP) {
      throw in.refusal("a SenML record is a map");
    }
    Set<String> keys = new HashSet<>();
    out.writeStartObject();
    while (in.continues(record, keys.size())) {
      Head key = next(BASE64URL).head;
      String name = nameOf(key);
      SenmlField field = key.isInteger() ? SenmlField.numbered(name) : SenmlField.labelled(name);
      if (key.isInteger() && field == null) {
        throw in.refusal("SenML's integer labels are those from -6 to 8");
      }
      writeKey(field == null ? name : field.label, keys);
      Item value = next(BASE64URL);
      if (field != null && !is(field.kind, value.head)) {
        throw in.refusal("SenML's " + field.label + " is " + field.kind.description);
      }
      // Data is in base64url, whatever a tag may hint at (RFC 8428, section 5).
      write(field == SenmlField.VD ? new Item(value.head, BASE64URL) : value, 3);
    }
    out.writeEndObject();
  }

  private static boolean is(SenmlField.Kind kind, Head head) {
    return switch (kind) {
      case UNSIGNED -> head.major() == Major.UNSIGNED;
      case NUMBER -> head.isInteger() || head.isFloat() || head.major() == Major.TAG;
      case TEXT -> head.major() == Major.TEXT;
      case BOOLEAN -> head.isBoolean();
      case BYTES -> head.major() == Major.BYTES;
    };
  }
}
