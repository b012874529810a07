package org.ubipri.prisec.coap.exchange;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.function.Function;

/**
 * A socket that proves devices and protects their datagrams itself, as DTLS does. It must drop
 * replays, and bound its sessions. No method but {@code start} and {@code stop} may block.
 */
public interface SecureTransport {
  /** Opens the socket. {@code opened} gets each session before its first datagram. */
  void start(Function<Session, Receiver> opened) throws IOException;

  /** Closes every session, and then the socket. It is not started again. */
  void stop();

  InetSocketAddress address();

  /** What one handshake has set up with one device. */
  interface Session {
    /** The name under which it was enrolled. */
    String device();

    TransportSuite suite();

    /** Equal for the sessions that were made with one secret. */
    Object credential();

    /** Whether that secret is still the device's. Asked for every message. */
    boolean isCurrent();

    /** Where the device is now. */
    InetSocketAddress address();

    void send(byte[] message);

    /** Tells the device, after whatever has been sent. */
    void close();
  }

  /** Takes one session's datagrams, one at a time. Resources run on the thread that calls it. */
  interface Receiver {
    /** {@code number} rises in the order in which the device sent them. */
    void receive(byte[] message, long number);

    /** Called once, however the session ends. */
    void closed();
  }
}
