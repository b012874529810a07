package org.ubipri.prisec.gateway.forwarding.json;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.ubipri.prisec.gateway.requests.Failure;

/**
 * Reads any well-formed CBOR (RFC 8949, section 3), where core's reader takes a subset. Jackson's
 * parser would not do: it hides the type of a key, which SenML depends on, and Spring would offer
 * it to the admin API.
 */
final class CborInput {
  private static final int INDEFINITE = 31;
  private static final byte BREAK = (byte) 0xff;

  /** The major types, in the order of their numbers. */
  enum Major {
    UNSIGNED,
    NEGATIVE,
    BYTES,
    TEXT,
    ARRAY,
    MAP,
    TAG,
    SIMPLE;

    private static final Major[] ALL = values();
  }

  /** The start of an item. Its {@code argument} is unsigned. */
  record Head(Major major, int info, long argument) {
    boolean isInteger() {
      return major == Major.UNSIGNED || major == Major.NEGATIVE;
    }

    boolean isFloat() {
      return major == Major.SIMPLE && info > 24;
    }

    boolean isBoolean() {
      return major == Major.SIMPLE && (info == 20 || info == 21);
    }

    boolean isTrue() {
      return info == 21;
    }

    BigInteger integer() {
      BigInteger low = BigInteger.valueOf(argument & Long.MAX_VALUE);
      BigInteger value = argument < 0 ? low.setBit(Long.SIZE - 1) : low;
      return major == Major.NEGATIVE ? value.not() : value;
    }

    double floatValue() {
      return switch (info) {
        case 25 -> half((int) argument);
        case 26 -> Float.intBitsToFloat((int) argument);
        default -> Double.longBitsToDouble(argument);
      };
    }

    private static double half(int bits) {
      int exponent = (bits >> 10) & 0x1f;
      int fraction = bits & 0x3ff;
      double size =
          switch (exponent) {
            case 0 -> Math.scalb((double) fraction, -24);
            case 0x1f -> fraction == 0 ? Double.POSITIVE_INFINITY : Double.NaN;
            default -> Math.scalb(fraction + 1024.0, exponent - 25);
          };
      return bits < 0x8000 ? size : -size;
    }
  }

  private final ByteBuffer in;

  /** Where the latest head began. */
  private int start;

  CborInput(byte[] cbor) {
    this.in = ByteBuffer.wrap(cbor);
  }

  Head head() {
    start = in.position();
    require(1);
    int initial = Byte.toUnsignedInt(in.get());
    Major major = Major.ALL[initial >> 5];
    int info = initial & 0x1f;
    long argument = info < 24 ? info : 0;
    if (info >= 24 && info <= 27) {
      int length = 1 << (info - 24);
      require(length);
      for (int i = 0; i < length; i++) {
        argument = (argument << Byte.SIZE) | Byte.toUnsignedLong(in.get());
      }
    }
    Head head = new Head(major, info, argument);
    boolean hasLength = !head.isInteger() && major != Major.TAG && major != Major.SIMPLE;
    if ((info > 27 && !(info == INDEFINITE && hasLength))
        || (major == Major.SIMPLE && info == 24 && argument < 32)) {
      throw refusal("it is malformed");
    }
    return head;
  }

  /** Whether an array has another item after so many, a map another pair or a string a chunk. */
  boolean continues(Head container, long read) {
    if (container.info != INDEFINITE) {
      return read != container.argument;
    }
    require(1);
    if (in.get(in.position()) != BREAK) {
      return true;
    }
    in.get();
    return false;
  }

  byte[] bytes(Head string) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    readChunks(string, all::writeBytes);
    return all.toByteArray();
  }

  String text(Head string) {
    StringBuilder all = new StringBuilder();
    readChunks(
        string,
        chunk -> {
          String text = JsonPayloads.decoded(chunk);
          if (text == null) {
            throw refusal("its text is not UTF-8");
          }
          all.append(text);
        });
    return all.toString();
  }

  private void readChunks(Head string, Consumer<byte[]> reader) {
    if (string.info != INDEFINITE) {
      require(string.argument);
      byte[] chunk = new byte[(int) string.argument];
      in.get(chunk);
      reader.accept(chunk);
      return;
    }
    while (continues(string, 0)) {
      Head chunk = head();
      if (chunk.major != string.major || chunk.info == INDEFINITE) {
        throw refusal("it is malformed");
      }
      readChunks(chunk, reader);
    }
  }

  private void require(long bytes) {
    if (Long.compareUnsigned(bytes, in.remaining()) > 0) {
      throw JsonPayloads.refusal(
          in.limit() == 0 ? "The CBOR is empty" : "The CBOR ends in the middle of an item");
    }
  }

  void requireEnd() {
    start = in.position();
    if (in.hasRemaining()) {
      throw refusal("more follows its first item");
    }
  }

  /** No cause quotes the payload, since the operator sees it too. */
  Failure refusal(String cause) {
    return JsonPayloads.refusal(
        "The CBOR does not convert to JSON at byte " + start + ": " + cause);
  }
}
