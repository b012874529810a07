package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.URI;
import java.util.concurrent.atomic.AtomicInteger;

/** A relay between one device and the gateway, which can lose what the gateway sends. */
final class LossyLink implements AutoCloseable {
  final AtomicInteger lost = new AtomicInteger();
  volatile boolean loses;

  /** A datagram of up to this size gets through all the same. */
  volatile int sparedBytes;

  private final DatagramSocket socket;

  LossyLink(Site site) throws IOException {
    socket = new DatagramSocket(Site.ANY_PORT);
    int port = URI.create(site.gateway.coapAddresses().get(0)).getPort();
    site.threads.execute(() -> relay(new InetSocketAddress(Site.ANY_PORT.getAddress(), port)));
  }

  String address() {
    return "coap://127.0.0.1:" + socket.getLocalPort();
  }

  private void relay(SocketAddress gateway) {
    SocketAddress device = null;
    try {
      while (true) {
        DatagramPacket packet = new DatagramPacket(new byte[2048], 2048);
        socket.receive(packet);
        boolean isBack = packet.getSocketAddress().equals(gateway);
        device = isBack ? device : packet.getSocketAddress();
        packet.setSocketAddress(isBack ? device : gateway);
        if (isBack && loses && packet.getLength() > sparedBytes) {
          lost.incrementAndGet();
        } else {
          socket.send(packet);
        }
      }
    } catch (IOException e) {
      assertThat(socket.isClosed()).as("%s", e).isTrue();
    }
  }

  @Override
  public void close() {
    socket.close();
  }
}
