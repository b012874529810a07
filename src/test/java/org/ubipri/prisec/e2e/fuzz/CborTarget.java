package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.require;
import static org.ubipri.prisec.e2e.fuzz.Checks.requireFitMessage;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ubipri.prisec.internal.cbor.CborException;
import org.ubipri.prisec.internal.cbor.CborReader;
import org.ubipri.prisec.internal.cbor.CborWriter;

/** The reader against a plain walk through RFC 8949, section 3, and against the writer. */
final class CborTarget implements Target {
  private static final int MAX_DEPTH = 8;

  private interface Copy {
    CborWriter apply(CborReader in, CborWriter out) throws CborException;
  }

  private static final List<Copy> COPIES =
      List.of(
          (in, out) -> out.integer(in.integer()),
          (in, out) -> out.integer(in.integer(-300, 300)),
          (in, out) -> out.bytes(in.bytes()),
          (in, out) -> out.bytes(in.bytes(2, 30)),
          (in, out) -> out.text(in.text()),
          (in, out) -> out.bool(in.bool()));

  @Override
  public Syntax syntax() {
    return Syntax.CBOR;
  }

  @Override
  public List<byte[]> samples() {
    return Inputs.hex(
        "1b 7fffffffffffffff",
        "39 0100",
        "43 010203",
        "62 c3a9",
        "f5",
        "d0 83 43a10101 a2 0440 0541ff 80",
        "81818181818181 f93c00");
  }

  @Override
  public boolean test(byte[] input) throws CborException {
    for (Copy copy : COPIES) {
      requireRoundTrip(input, copy);
    }
    ByteBuffer expected = ByteBuffer.wrap(input);
    boolean wellFormed = walk(expected, 1);
    ByteBuffer actual = ByteBuffer.wrap(input);
    try {
      new CborReader(actual).skip();
    } catch (CborException refusal) {
      requireFitMessage(refusal.getMessage());
      require(!wellFormed, "a well-formed item is refused");
      return false;
    }
    require(wellFormed && actual.position() == expected.position(), "an item ends elsewhere");
    return true;
  }

  private static void requireRoundTrip(byte[] input, Copy copy) throws CborException {
    ByteBuffer in = ByteBuffer.wrap(input);
    byte[] written;
    try {
      written = copy.apply(new CborReader(in), new CborWriter()).toBytes();
    } catch (CborException refusal) {
      requireFitMessage(refusal.getMessage());
      return;
    }
    byte[] read = Arrays.copyOf(input, in.position());
    require(written.length < read.length || Arrays.equals(written, read), "a value has changed");
    byte[] again = copy.apply(new CborReader(written), new CborWriter()).toBytes();
    require(Arrays.equals(again, written), "what was written reads as something else");
  }

  private static boolean walk(ByteBuffer in, int depth) {
    if (depth > MAX_DEPTH || !in.hasRemaining()) {
      return false;
    }
    int initial = Byte.toUnsignedInt(in.get());
    int info = initial % 32;
    byte[] following = new byte[info < 24 ? 0 : 1 << (info - 24)];
    if (info > 27 || following.length > in.remaining()) {
      return false;
    }
    in.get(following);
    BigInteger argument = info < 24 ? BigInteger.valueOf(info) : new BigInteger(1, following);
    int count = argument.min(BigInteger.valueOf(in.remaining() + 1L)).intValue();
    return switch (initial / 32) {
      case 2, 3 -> {
        boolean whole = count <= in.remaining();
        in.position(in.position() + (whole ? count : 0));
        yield whole;
      }
      case 4 -> IntStream.range(0, count).allMatch(item -> walk(in, depth + 1));
      case 5 -> IntStream.range(0, 2 * count).allMatch(item -> walk(in, depth + 1));
      case 6 -> walk(in, depth + 1);
      // Section 3.3: a simple value under 32 has only its short form.
      case 7 -> info != 24 || argument.intValue() >= 32;
      default -> true;
    };
  }
}
