package org.ubipri.prisec.coap.internal.grant;

import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A client's question whether a request has run.
 *
 * @param age from the request's first transmission to the arrival of the grant that asks; null if
 *     time may prove nothing about this request
 */
public record Inquiry(RequestId request, @Nullable Duration age) {
  private static final int BYTES = RequestId.BYTES + Integer.BYTES;
  private static final long NO_AGE = 0xFFFFFFFFL;

  /** Returns null if the payload of a claim is no inquiry. */
  public static @Nullable Inquiry decode(byte[] payload) {
    if (payload.length != BYTES) {
      return null;
    }
    ByteBuffer in = ByteBuffer.wrap(payload);
    RequestId request = RequestId.read(in);
    long millis = Integer.toUnsignedLong(in.getInt());
    return new Inquiry(request, millis == NO_AGE ? null : Duration.ofMillis(millis));
  }

  public byte[] encode() {
    // Rounded up, since a request must never look younger than it is.
    long millis = age == null ? NO_AGE : age.plusMillis(1).minusNanos(1).toMillis();
    return ByteBuffer.allocate(BYTES)
        .put(request.encode())
        .putInt((int) Math.min(NO_AGE, Math.max(0, millis)))
        .array();
  }
}
