package org.ubipri.prisec.gateway.listeners.dtls;

import java.net.InetSocketAddress;
import java.security.Principal;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.eclipse.californium.elements.DtlsEndpointContext;
import org.eclipse.californium.elements.EndpointContext;
import org.eclipse.californium.elements.EndpointContextMatcher;
import org.eclipse.californium.elements.RawData;
import org.eclipse.californium.elements.UdpEndpointContextMatcher;
import org.eclipse.californium.elements.util.ClockUtil;
import org.eclipse.californium.scandium.dtls.Connection;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.SecureTransport;
import org.ubipri.prisec.coap.exchange.TransportSuite;

/** One device's session. It is the principal of its connection, so each record leads to it. */
final class DtlsSession implements SecureTransport.Session, Principal {
  private final DtlsSocket socket;
  private final Connection connection;
  private final KeyHolder holder;
  private final TransportSuite suite;
  private volatile EndpointContext destination;
  private volatile long heardAt = ClockUtil.nanoRealtime();

  /** Only the connection's executor touches these. */
  private SecureTransport.@Nullable Receiver receiver;

  private long received;
  private boolean wornOut;

  DtlsSession(DtlsSocket socket, Connection connection, KeyHolder holder) {
    this.socket = socket;
    this.connection = connection;
    this.holder = holder;
    this.suite =
        DtlsSuites.describe(connection.getEstablishedSession().getCipherSuite(), holder.keyBits());
    this.destination = new AddressEndpointContext(connection.getPeerAddress(), this);
  }

  /** Scandium sends by address, and that may have passed to another device's session. */
  static EndpointContextMatcher matcher() {
    return new UdpEndpointContextMatcher() {
      @Override
      public boolean isToBeSent(EndpointContext message, @Nullable EndpointContext connection) {
        return connection != null && message.getPeerIdentity().equals(connection.getPeerIdentity());
      }
    };
  }

  void deliverTo(SecureTransport.Receiver value) {
    receiver = value;
  }

  void receive(RawData record) {
    EndpointContext source = record.getEndpointContext();
    if (!source.getPeerAddress().equals(address())) {
      destination = new AddressEndpointContext(source.getPeerAddress(), this);
    }
    heardAt = record.getReceiveNanoTimestamp();
    received++;
    if (receiver != null) {
      long number = source.get(DtlsEndpointContext.DTLS_READ_SEQUENCE_NUMBER).longValue();
      receiver.receive(record.getBytes(), number);
    }
  }

  /** True once, when its keys have been used as much as a grant's may. */
  boolean wearsOut() {
    boolean was = wornOut;
    wornOut |=
        received >= suite.cipher().messageLimit()
            || connection.getEstablishedDtlsContext().getMacErrors()
                >= suite.cipher().forgeryLimit();
    return wornOut && !was;
  }

  long heardAt() {
    return heardAt;
  }

  void ended() {
    if (receiver != null) {
      receiver.closed();
    }
    holder.release();
  }

  @Override
  public String device() {
    return holder.device();
  }

  @Override
  public String getName() {
    return device();
  }

  @Override
  public TransportSuite suite() {
    return suite;
  }

  @Override
  public Object credential() {
    return holder.credential();
  }

  @Override
  public boolean isCurrent() {
    return holder.isCurrent();
  }

  @Override
  public InetSocketAddress address() {
    return destination.getPeerAddress();
  }

  @Override
  public void send(byte[] message) {
    try {
      socket.send(RawData.outbound(message, destination, null, false));
    } catch (IllegalStateException stopped) {
      // It is lost, as any datagram may be.
    }
  }

  @Override
  public void close() {
    socket.end(connection);
  }

  @Override
  public String toString() {
    return "DtlsSession[" + suite.name() + "]";
  }
}
