package org.ubipri.prisec.coap.internal.channel;

import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32C;
import org.ubipri.prisec.coap.internal.bounds.QuotaMap;

/**
 * Numbers a session's requests, and gives a retransmission the number of its original. The
 * transport protects a retransmission anew, so its replay window does not know one, and a message
 * id alone comes round again. A retransmission is the same bytes as one of the latest requests.
 */
final class RecentRequests {
  static final int MAX_KEPT = 256;

  private static final int FEWEST_KEPT = 2;
  private static final long LIFETIME_SECONDS = QuotaMap.EXCHANGE_LIFETIME.toSeconds();

  /** Both are rings, indexed by a request's number. They grow only for a session that is busy. */
  private long[] fingerprints = new long[FEWEST_KEPT];

  private int[] seconds = new int[FEWEST_KEPT];
  private long oldest;
  private long next;

  /** The number that the next new request gets. Those below it are retransmissions. */
  long next() {
    return next;
  }

  /** With {@code anew}, it gets a new number even if it has come before. */
  long numberOf(int messageId, byte[] message, long nanos, boolean anew) {
    CRC32C content = new CRC32C();
    content.update(message);
    // Only the device could make two collide, and it would lose its own request.
    long fingerprint = (long) messageId << Integer.SIZE | content.getValue();
    int now = (int) TimeUnit.NANOSECONDS.toSeconds(nanos);
    while (oldest < next && now - seconds[slotOf(oldest)] > LIFETIME_SECONDS) {
      oldest++;
    }
    for (long number = next - 1; number >= oldest && !anew; number--) {
      if (fingerprints[slotOf(number)] == fingerprint) {
        return number;
      }
    }
    if (next - oldest == MAX_KEPT) {
      oldest++;
    } else if (next - oldest == fingerprints.length) {
      grow();
    }
    fingerprints[slotOf(next)] = fingerprint;
    seconds[slotOf(next)] = now;
    return next++;
  }

  private int slotOf(long number) {
    return (int) number & (fingerprints.length - 1);
  }

  /** With the old ring in both halves, each number finds its entry under the longer mask. */
  private void grow() {
    int length = fingerprints.length;
    fingerprints = Arrays.copyOf(fingerprints, 2 * length);
    seconds = Arrays.copyOf(seconds, 2 * length);
    System.arraycopy(fingerprints, 0, fingerprints, length, length);
    System.arraycopy(seconds, 0, seconds, length, length);
  }
}
