package org.ubipri.prisec.cli.sealing;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.PrisecException;

/** What {@code --in} names: a file, or with "-" standard input. */
record InputFile(Path path) {
  /** Streams copy each call's bytes to native memory, so large data moves in pieces. */
  private static final int PIECE_BYTES = 1 << 16;

  byte[] read(int limit, Supplier<PrisecException> tooLarge) {
    boolean standard = path.equals(Path.of("-"));
    try (FileInputStream stream =
        standard ? new FileInputStream(FileDescriptor.in) : new FileInputStream(path.toFile())) {
      // A file's whole length, so that it is refused unread or read without a second copy.
      int expected = stream.available();
      if (expected > limit) {
        throw tooLarge.get();
      }
      byte[] known = new byte[expected];
      int length = 0;
      for (int count = 1; count > 0 && length < expected; length += count) {
        count = stream.readNBytes(known, length, Math.min(PIECE_BYTES, expected - length));
      }
      return withRest(known, length, stream, limit).orElseThrow(tooLarge);
    } catch (IOException e) {
      String what = standard ? "standard input: " : "";
      throw new InvalidInputException("Cannot read " + what + e.getMessage() + ".", e);
    }
  }

  /**
   * Adds what a pipe has yet to give, or is empty past the limit. Small pieces are joined once,
   * because the collector cannot move a large array and a growing one leaves the heap in holes.
   */
  private static Optional<byte[]> withRest(byte[] start, int length, InputStream stream, int limit)
      throws IOException {
    List<ByteBuffer> pieces = new ArrayList<>(List.of(ByteBuffer.wrap(start, 0, length)));
    int total = length;
    while (true) {
      byte[] piece = new byte[PIECE_BYTES];
      int count = stream.readNBytes(piece, 0, PIECE_BYTES);
      if (count > limit - total) {
        return Optional.empty();
      } else if (count == 0) {
        break;
      }
      pieces.add(ByteBuffer.wrap(piece, 0, count));
      total += count;
    }
    if (total == length && length == start.length) {
      return Optional.of(start);
    }
    ByteBuffer whole = ByteBuffer.allocate(total);
    pieces.forEach(whole::put);
    return Optional.of(whole.array());
  }
}
