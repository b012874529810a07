package org.ubipri.prisec.internal.io;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.zip.CRC32C;

/** The last four bytes of a binary record, which show a torn write. Zeros alone never pass. */
public final class Checksum {
  public static final int BYTES = Integer.BYTES;

  private Checksum() {}

  /** The whole of a buffer, with the checksum in its last bytes. */
  public static byte[] seal(ByteBuffer record) {
    byte[] whole = new byte[record.capacity()];
    record.get(0, whole);
    ByteBuffer.wrap(whole).putInt(whole.length - BYTES, of(whole));
    return whole;
  }

  /** The record without its checksum, unless it is damaged. */
  public static Optional<ByteBuffer> verify(byte[] record) {
    int end = record.length - BYTES;
    return end > 0 && ByteBuffer.wrap(record).getInt(end) == of(record)
        ? Optional.of(ByteBuffer.wrap(record, 0, end))
        : Optional.empty();
  }

  private static int of(byte[] record) {
    CRC32C crc = new CRC32C();
    crc.update(record, 0, record.length - BYTES);
    return (int) crc.getValue();
  }
}
