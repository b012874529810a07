package org.ubipri.prisec.gateway.listeners.dtls;

/** How many sessions, and how many unfinished handshakes, one listener keeps. */
public record DtlsLimits(int sessions, int handshakes) {
  private static final int SESSION_BYTES = 4 << 10;
  private static final int HANDSHAKE_BYTES = 16 << 10;

  /** So many listeners divide an eighth of the heap for sessions, and a 32nd for handshakes. */
  public static DtlsLimits amongListeners(int listeners) {
    long heap = Math.min(Runtime.getRuntime().maxMemory(), 1L << 40) / listeners;
    return new DtlsLimits(
        (int) (heap / 8 / SESSION_BYTES), (int) Math.min(4096, heap / 32 / HANDSHAKE_BYTES));
  }
}
