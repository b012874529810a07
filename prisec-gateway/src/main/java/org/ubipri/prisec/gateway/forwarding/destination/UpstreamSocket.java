package org.ubipri.prisec.gateway.forwarding.destination;

import io.netty.channel.nio.NioTask;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.util.Arrays;
import java.util.Objects;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.elements.Connector;
import org.eclipse.californium.elements.EndpointContextMatcher;
import org.eclipse.californium.elements.RawData;
import org.eclipse.californium.elements.RawDataChannel;
import org.eclipse.californium.elements.UdpEndpointContext;
import org.eclipse.californium.elements.util.ClockUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A UDP socket toward a CoAP upstream, read by the loop. Californium's own connector takes two
 * threads, and every request under way and every relayed observation has a socket of its own.
 */
final class UpstreamSocket implements Connector, NioTask<DatagramChannel> {

  private static final Logger LOG = LoggerFactory.getLogger(UpstreamSocket.class);

  private final UpstreamLoop loop;
  private final DatagramChannel channel;
  private final UdpEndpointContext upstream;
  private final InetSocketAddress local;
  private volatile @Nullable RawDataChannel receiver;

  /** It is connected, so only that upstream can reach it. */
  UpstreamSocket(UpstreamLoop loop, InetSocketAddress upstream) throws IOException {
    this.loop = loop;
    this.upstream = new UdpEndpointContext(upstream);
    this.channel = DatagramChannel.open();
    try {
      channel.connect(upstream).configureBlocking(false);
      this.local = (InetSocketAddress) channel.getLocalAddress();
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  @Override
  public void channelReady(DatagramChannel ready, SelectionKey key) {
    try {
      ByteBuffer buffer = loop.datagramBuffer();
      if (channel.read(buffer) > 0) {
        byte[] bytes = new byte[buffer.position()];
        buffer.get(0, bytes);
        receive(bytes);
      }
    } catch (IOException | RuntimeException e) {
      // Such as a closed port. The request's timeout reports it.
      LOG.debug("Cannot read from {}", upstream, e);
    }
  }

  @Override
  public void processDatagram(DatagramPacket datagram) {
    receive(Arrays.copyOf(datagram.getData(), datagram.getLength()));
  }

  private void receive(byte[] bytes) {
    Objects.requireNonNull(receiver)
        .receiveData(RawData.inbound(bytes, upstream, false, ClockUtil.nanoRealtime(), local));
  }

  @Override
  public void send(RawData message) {
    try {
      message.onContextEstablished(upstream);
      channel.write(ByteBuffer.wrap(message.getBytes()));
      message.onSent();
    } catch (IOException e) {
      message.onError(e);
    }
  }

  @Override
  public void start() {
    loop.run(() -> loop.events().register(channel, SelectionKey.OP_READ, this));
  }

  /** On the loop, since the descriptor is freed only at the selector's next turn. */
  @Override
  public void stop() {
    loop.run(() -> channelUnregistered(channel, null));
  }

  @Override
  public void channelUnregistered(DatagramChannel gone, @Nullable Throwable cause) {
    try {
      gone.close();
    } catch (IOException e) {
      LOG.debug("Cannot close the socket to {}", upstream, e);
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
