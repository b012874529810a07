package org.ubipri.prisec.comparison.coap;

import java.net.DatagramPacket;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.elements.Connector;
import org.eclipse.californium.elements.EndpointContextMatcher;
import org.eclipse.californium.elements.RawData;
import org.eclipse.californium.elements.RawDataChannel;
import org.eclipse.californium.elements.UdpEndpointContext;
import org.eclipse.californium.elements.util.ClockUtil;

/** A network in memory. Datagrams wait in one queue until the caller's thread moves them on. */
final class Wire {
  private static final int PORTS_PER_HOST = 50_000;

  private record Datagram(InetSocketAddress from, RawData data) {}

  private final Map<InetSocketAddress, RawDataChannel> receivers = new ConcurrentHashMap<>();
  private final Queue<Datagram> queue = new ConcurrentLinkedQueue<>();
  private int ports;

  /** A connector with an address that no other has had. */
  Connector newPort() {
    int number = ports++;
    String host = "127.0.0." + (1 + number / PORTS_PER_HOST);
    return new Port(new InetSocketAddress(host, 1024 + number % PORTS_PER_HOST));
  }

  /** Delivers datagrams, and those that they cause, until none is left. */
  void flush() {
    for (Datagram next = queue.poll(); next != null; next = queue.poll()) {
      Objects.requireNonNull(receivers.get(next.data().getInetSocketAddress()))
          .receiveData(inbound(next));
    }
  }

  /** Takes the next datagram off the wire, as its receiver would have got it. */
  RawData intercept() {
    return inbound(queue.remove());
  }

  /** Delivers a datagram that came from outside the wire. */
  void inject(byte[] bytes, InetSocketAddress from, InetSocketAddress to) {
    Objects.requireNonNull(receivers.get(to)).receiveData(inbound(bytes, from, to));
  }

  private static RawData inbound(Datagram datagram) {
    return inbound(
        datagram.data().getBytes(), datagram.from(), datagram.data().getInetSocketAddress());
  }

  private static RawData inbound(byte[] bytes, InetSocketAddress from, InetSocketAddress to) {
    return RawData.inbound(
        bytes, new UdpEndpointContext(from), false, ClockUtil.nanoRealtime(), to);
  }

  private final class Port implements Connector {
    private final InetSocketAddress address;

    Port(InetSocketAddress address) {
      this.address = address;
    }

    @Override
    public void send(RawData data) {
      data.onContextEstablished(new UdpEndpointContext(data.getInetSocketAddress()));
      queue.add(new Datagram(address, data));
      data.onSent();
    }

    @Override
    public void setRawDataReceiver(RawDataChannel receiver) {
      receivers.put(address, receiver);
    }

    @Override
    public void destroy() {
      receivers.remove(address);
    }

    @Override
    public boolean isRunning() {
      return receivers.containsKey(address);
    }

    @Override
    public InetSocketAddress getAddress() {
      return address;
    }

    @Override
    public String getProtocol() {
      return CoAP.PROTOCOL_UDP;
    }

    @Override
    public void start() {}

    @Override
    public void stop() {}

    @Override
    public void setEndpointContextMatcher(EndpointContextMatcher matcher) {}

    @Override
    public void processDatagram(DatagramPacket datagram) {
      throw new UnsupportedOperationException();
    }
  }
}
