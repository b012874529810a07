package org.ubipri.prisec.coap.internal.udp;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.DatagramPacket;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.channels.DatagramChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.elements.Connector;
import org.eclipse.californium.elements.EndpointContext;
import org.eclipse.californium.elements.EndpointContextMatcher;
import org.eclipse.californium.elements.RawData;
import org.eclipse.californium.elements.RawDataChannel;
import org.eclipse.californium.elements.UdpEndpointContext;
import org.eclipse.californium.elements.config.Configuration;
import org.eclipse.californium.elements.config.UdpConfig;
import org.eclipse.californium.elements.exception.EndpointMismatchException;
import org.eclipse.californium.elements.util.ClockUtil;
import org.eclipse.californium.elements.util.StringUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The sockets of one port. Unlike Californium's connector, it sends without a thread in between,
 * replies from the address that was asked, and lets the kernel spread peers over its readers.
 */
public final class UdpSockets implements Connector {
  private static final Logger LOG = LoggerFactory.getLogger(UdpSockets.class);

  private final InetSocketAddress wanted;
  private final Configuration config;
  private final boolean serves;
  private final int readerCount;

  private volatile List<SocketReader> readers = List.of();
  private volatile InetSocketAddress address;
  private volatile RawDataChannel receiver = datagram -> {};
  private volatile @Nullable EndpointContextMatcher matcher;

  private UdpSockets(
      InetSocketAddress wanted, Configuration config, boolean serves, int readerCount) {
    this.wanted = wanted;
    this.config = config;
    this.serves = serves;
    this.readerCount = readerCount;
    this.address = wanted;
  }

  /** One socket and one thread. */
  public static UdpSockets ofClient(InetSocketAddress address, Configuration config) {
    return new UdpSockets(address, config, false, 1);
  }

  /** Where sockets cannot share a port, as on Windows, it is the same as a client's. */
  public static UdpSockets ofServer(InetSocketAddress address, Configuration config, int readers) {
    return new UdpSockets(address, config, true, readers);
  }

  @Override
  public synchronized void start() throws IOException {
    if (isRunning()) {
      return;
    }
    int maxBytes = config.get(UdpConfig.UDP_DATAGRAM_SIZE);
    List<SocketReader> opened = new ArrayList<>();
    // The first is bound alone, so that a port which another server has is still refused.
    DatagramChannel first = open(wanted, false);
    try {
      address =
          new InetSocketAddress(first.socket().getLocalAddress(), first.socket().getLocalPort());
      boolean shares =
          serves && first.supportedOptions().contains(StandardSocketOptions.SO_REUSEPORT);
      if (shares) {
        first.setOption(StandardSocketOptions.SO_REUSEPORT, true);
      }
      opened.add(new SocketReader(this, first, shares, maxBytes));
      while (shares && opened.size() < readerCount) {
        opened.add(new SocketReader(this, openBeside(wanted.getAddress()), true, maxBytes));
      }
    } catch (IOException e) {
      opened.forEach(SocketReader::stop);
      close(first);
      throw e;
    }
    readers = List.copyOf(opened);
    for (int i = 0; i < opened.size(); i++) {
      opened.get(i).start("prisec-udp-" + address.getPort() + "-" + i);
    }
  }

  /** Another socket on this port. The kernel lets only the same user open one. */
  DatagramChannel openBeside(InetAddress local) throws IOException {
    return open(new InetSocketAddress(local, address.getPort()), true);
  }

  private DatagramChannel open(InetSocketAddress local, boolean shares) throws IOException {
    if (local.isUnresolved()) {
      throw new UnknownHostException(local.getHostString());
    }
    boolean onlyIpv4 = local.getAddress() instanceof Inet4Address it && !it.isAnyLocalAddress();
    DatagramChannel channel =
        onlyIpv4 ? DatagramChannel.open(StandardProtocolFamily.INET) : DatagramChannel.open();
    try {
      Integer receiveBytes = config.get(UdpConfig.UDP_RECEIVE_BUFFER_SIZE);
      Integer sendBytes = config.get(UdpConfig.UDP_SEND_BUFFER_SIZE);
      if (receiveBytes != null) {
        channel.setOption(StandardSocketOptions.SO_RCVBUF, receiveBytes);
      }
      if (sendBytes != null) {
        channel.setOption(StandardSocketOptions.SO_SNDBUF, sendBytes);
      }
      if (shares) {
        channel.setOption(StandardSocketOptions.SO_REUSEPORT, true);
      }
      // The adaptor reports an address of the wrong family as an IOException, and the channel not.
      channel.socket().bind(local);
      return channel;
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  int maxUnsent() {
    return config.get(UdpConfig.UDP_CONNECTOR_OUT_CAPACITY);
  }

  void deliver(byte[] bytes, InetSocketAddress peer) {
    receiver.receiveData(
        RawData.inbound(
            bytes, new UdpEndpointContext(peer), false, ClockUtil.nanoRealtime(), address));
  }

  @Override
  public void processDatagram(DatagramPacket datagram) {
    int start = datagram.getOffset();
    deliver(
        Arrays.copyOfRange(datagram.getData(), start, start + datagram.getLength()),
        (InetSocketAddress) datagram.getSocketAddress());
  }

  @Override
  public void send(RawData datagram) {
    List<SocketReader> running = readers;
    InetSocketAddress peer = datagram.getInetSocketAddress();
    EndpointContext context = new UdpEndpointContext(peer);
    EndpointContextMatcher rule = matcher;
    if (running.isEmpty()) {
      datagram.onError(new InterruptedIOException("The endpoint is not running."));
    } else if (rule != null && !rule.isToBeSent(datagram.getEndpointContext(), context)) {
      datagram.onError(new EndpointMismatchException("It was meant for another kind of endpoint."));
    } else {
      datagram.onContextEstablished(context);
      UdpSocket asked = UdpSocket.thatHeard(peer, this);
      (asked != null ? asked : running.get(0).main()).send(datagram);
    }
  }

  @Override
  public synchronized void stop() {
    List<SocketReader> running = readers;
    readers = List.of();
    running.forEach(SocketReader::stop);
  }

  static void close(Closeable part) {
    try {
      part.close();
    } catch (IOException e) {
      LOG.debug("Cannot close {}", part, e);
    }
  }

  @Override
  public void destroy() {
    stop();
  }

  @Override
  public void setRawDataReceiver(RawDataChannel value) {
    receiver = value;
  }

  @Override
  public void setEndpointContextMatcher(EndpointContextMatcher value) {
    matcher = value;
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
  public boolean isRunning() {
    return !readers.isEmpty();
  }

  @Override
  public String toString() {
    return getProtocol() + "-" + StringUtil.toString(address);
  }
}
