package org.ubipri.prisec.coap.internal.bounds;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.InetSocketAddress;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.eclipse.californium.elements.Connector;
import org.eclipse.californium.elements.EndpointContextMatcher;
import org.eclipse.californium.elements.RawData;
import org.eclipse.californium.elements.RawDataChannel;

/**
 * A connector that drops datagrams while too many wait for the stack. Californium empties the
 * socket into a queue without a bound, so anyone who sends faster than it verifies could fill the
 * heap.
 */
public final class BoundedConnector implements Connector {
  /** What a waiting datagram takes beside its bytes. */
  private static final int OVERHEAD_BYTES = 400;

  /** A longer queue would only hold datagrams that have been retransmitted by then. */
  private static final int MAX_BYTES = 16 << 20;

  private static final int MIN_BYTES = 64 << 10;

  private final Connector socket;
  private final Executor fromSocket;
  private final Executor fromElsewhere;
  private final LongSupplier maxBytes;
  private volatile AtomicLong waiting = new AtomicLong();

  private volatile RawDataChannel receiver = datagram -> {};

  /** The executors take a datagram into the stack: one that is new, and one that has waited. */
  public BoundedConnector(
      Connector socket, Executor fromSocket, Executor fromElsewhere, LongSupplier maxBytes) {
    this.socket = socket;
    this.fromSocket = fromSocket;
    this.fromElsewhere = fromElsewhere;
    this.maxBytes = maxBytes;
  }

  @Override
  public void setRawDataReceiver(RawDataChannel channel) {
    receiver = channel;
    socket.setRawDataReceiver(datagram -> admit(datagram, fromSocket));
  }

  /** Takes a datagram that has come from the socket before. */
  void readmit(RawData datagram) {
    if (isRunning()) {
      admit(datagram, fromElsewhere);
    }
  }

  private void admit(RawData datagram, Executor stack) {
    AtomicLong queued = waiting;
    if (queued.get() >= Math.max(MIN_BYTES, Math.min(MAX_BYTES, maxBytes.getAsLong()))) {
      return;
    }
    int bytes = datagram.getSize() + OVERHEAD_BYTES;
    queued.addAndGet(bytes);
    stack.execute(
        () -> {
          queued.addAndGet(-bytes);
          receiver.receiveData(datagram);
        });
  }

  /** A stack that was stopped may have lost its queue. */
  @Override
  public void start() throws IOException {
    waiting = new AtomicLong();
    socket.start();
  }

  @Override
  public void stop() {
    socket.stop();
  }

  @Override
  public void destroy() {
    socket.destroy();
  }

  @Override
  public void send(RawData datagram) {
    socket.send(datagram);
  }

  @Override
  public void setEndpointContextMatcher(EndpointContextMatcher matcher) {
    socket.setEndpointContextMatcher(matcher);
  }

  @Override
  public InetSocketAddress getAddress() {
    return socket.getAddress();
  }

  @Override
  public String getProtocol() {
    return socket.getProtocol();
  }

  @Override
  public boolean isRunning() {
    return socket.isRunning();
  }

  @Override
  public void processDatagram(DatagramPacket datagram) {
    socket.processDatagram(datagram);
  }

  /** Californium names an endpoint's threads after it. */
  @Override
  public String toString() {
    return socket.toString();
  }
}
