package org.ubipri.prisec.coap.internal.grant;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Names one protected request, at no cost on the wire.
 *
 * @param grant the grant's name: its server's tenure, and then a serial number
 * @param number the request's sequence number
 */
public record RequestId(long grant, long number) {
  /** The inner option with which a repeated request names its first copy. It is elective. */
  public static final int COPY_OF_OPTION = 65020;

  /** The same for a copy that may run only where copies are dropped. It is critical. */
  public static final int COPY_IN_DOUBT_OPTION = 65021;

  public static final int BYTES = Long.BYTES + Integer.BYTES;

  /** Returns null if the value has another length. */
  public static @Nullable RequestId decode(byte[] value) {
    return value.length == BYTES ? read(ByteBuffer.wrap(value)) : null;
  }

  static RequestId read(ByteBuffer in) {
    return new RequestId(in.getLong(), Integer.toUnsignedLong(in.getInt()));
  }

  public byte[] encode() {
    return ByteBuffer.allocate(BYTES).putLong(grant).putInt((int) number).array();
  }

  public int tenure() {
    return (int) (grant >>> Integer.SIZE);
  }
}
