package org.ubipri.prisec.coap.internal.bounds;

import java.util.function.IntSupplier;
import java.util.function.LongSupplier;

/** The parts of the heap that peers can make an endpoint use. Together they are about half. */
public enum HeapShare {
  RECENT_EXCHANGES(8),
  RECENT_BODIES(16),
  UPLOADS(16),
  FINISHED_UPLOADS(128),
  UPLOAD_LANES(256),
  WAITING_REQUESTS(64),
  DOWNLOADS(16),
  OBSERVATIONS(8),
  HELD_RESPONSES(64),
  OUTCOMES(64),
  BACKLOG(32),
  KEY_EXCHANGES(32),
  FETCHES(64);

  /** An exchange with a small request and response, and its entries in maps. */
  public static final int EXCHANGE_BYTES = 3072;

  private final long bytes;

  HeapShare(int divisor) {
    this.bytes = Runtime.getRuntime().maxMemory() / divisor;
  }

  public long bytes() {
    return bytes;
  }

  /** A server's listeners divide it among them, and one may be added later. */
  public LongSupplier at(IntSupplier endpoints) {
    return () -> bytes / endpoints.getAsInt();
  }
}
