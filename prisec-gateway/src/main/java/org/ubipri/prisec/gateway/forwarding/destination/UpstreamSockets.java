package org.ubipri.prisec.gateway.forwarding.destination;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.Arrays;
import java.util.Objects;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.elements.Connector;
import org.eclipse.californium.elements.EndpointContextMatcher;
import org.eclipse.californium.elements.RawData;
import org.eclipse.californium.elements.RawDataChannel;
import org.eclipse.californium.elements.UdpEndpointContext;
import org.eclipse.californium.elements.util.ClockUtil;
import org.eclipse.californium.elements.util.DaemonThreadFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * UDP sockets toward CoAP upstreams, all read by one thread. Californium's own connector takes two
 * threads for each, and every request under way and every relayed observation has its own.
 */
public final class UpstreamSockets implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(UpstreamSockets.class);
  private static final int MAX_DATAGRAM_BYTES = 65_535;

  private final Selector selector;

  public UpstreamSockets() {
    try {
      selector = Selector.open();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    new DaemonThreadFactory("gateway-upstream-").newThread(this::receive).start();
  }

  /** Its socket is connected, so only that upstream can reach it. */
  Connector connectorTo(InetSocketAddress upstream) throws IOException {
    DatagramChannel channel = DatagramChannel.open();
    try {
      channel.connect(upstream).configureBlocking(false);
      return new Link(channel, upstream, (InetSocketAddress) channel.getLocalAddress());
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  private void receive() {
    byte[] buffer = new byte[MAX_DATAGRAM_BYTES];
    try {
      while (selector.isOpen()) {
        selector.select(key -> ((Link) key.attachment()).read(buffer));
      }
    } catch (IOException | ClosedSelectorException e) {
      LOG.debug("No longer reading from CoAP upstreams", e);
    }
  }

  @Override
  public void close() {
    try {
      selector.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class Link implements Connector {
    private final DatagramChannel channel;
    private final InetSocketAddress upstream;
    private final InetSocketAddress local;
    private volatile @Nullable RawDataChannel receiver;

    Link(DatagramChannel channel, InetSocketAddress upstream, InetSocketAddress local) {
      this.channel = channel;
      this.upstream = upstream;
      this.local = local;
    }

    void read(byte[] buffer) {
      try {
        int length = channel.read(ByteBuffer.wrap(buffer));
        if (length > 0) {
          processDatagram(new DatagramPacket(buffer, length));
        }
      } catch (IOException | RuntimeException e) {
        // Such as a closed port. The request's timeout reports it.
        LOG.debug("Cannot read from {}", upstream, e);
      }
    }

    @Override
    public void processDatagram(DatagramPacket datagram) {
      byte[] bytes = Arrays.copyOf(datagram.getData(), datagram.getLength());
      Objects.requireNonNull(receiver)
          .receiveData(
              RawData.inbound(
                  bytes, new UdpEndpointContext(upstream), false, ClockUtil.nanoRealtime(), local));
    }

    @Override
    public void send(RawData message) {
      try {
        message.onContextEstablished(new UdpEndpointContext(upstream));
        channel.write(ByteBuffer.wrap(message.getBytes()));
        message.onSent();
      } catch (IOException e) {
        message.onError(e);
      }
    }

    @Override
    public void start() throws IOException {
      channel.register(selector, SelectionKey.OP_READ, this);
      selector.wakeup();
    }

    @Override
    public void stop() {
      try {
        channel.close();
      } catch (IOException e) {
        LOG.debug("Cannot close the socket to {}", upstream, e);
      }
      // The descriptor is freed only at the selector's next turn.
      selector.wakeup();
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
    public void setEndpointContextMatcher(EndpointContextMatcher matcher) {}

    @Override
    public InetSocketAddress getAddress() {
      return local;
    }

    @Override
    public String getProtocol() {
      return CoAP.PROTOCOL_UDP;
    }

    @Override
    public boolean isRunning() {
      return channel.isOpen();
    }
  }
}
