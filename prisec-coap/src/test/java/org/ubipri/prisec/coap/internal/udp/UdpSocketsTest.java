package org.ubipri.prisec.coap.internal.udp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.BindException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.eclipse.californium.elements.EndpointContext;
import org.eclipse.californium.elements.RawData;
import org.eclipse.californium.elements.config.Configuration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.coap.Transport;

class UdpSocketsTest {
  private static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  private final Configuration config = Transport.defaultConfiguration();
  private final UdpSockets sockets = UdpSockets.ofServer(ANY_PORT, config, 2);
  private final BlockingQueue<RawData> received = new LinkedBlockingQueue<>();

  @BeforeEach
  void start() throws IOException {
    sockets.setRawDataReceiver(received::add);
    sockets.start();
  }

  @AfterEach
  void stop() {
    sockets.destroy();
  }

  @Test
  void aSecondServerIsRefusedThePortUntilTheFirstHasStopped() throws IOException {
    UdpSockets second = UdpSockets.ofServer(sockets.getAddress(), config, 2);

    assertThatThrownBy(second::start).isInstanceOf(BindException.class);
    sockets.stop();
    second.start();
    assertThat(second.getAddress()).isEqualTo(sockets.getAddress());
    second.destroy();
  }

  @Test
  void aDatagramThatIsTooLongIsDroppedAndNotCutShort() throws Exception {
    send(2049, 2048);

    assertThat(received.poll(10, TimeUnit.SECONDS).getSize()).isEqualTo(2048);
  }

  @Test
  void readingGoesOnAfterTheStackHasFailed() throws Exception {
    sockets.setRawDataReceiver(
        datagram -> {
          if (datagram.getSize() == 1) {
            Thread.currentThread().interrupt();
            throw new StackOverflowError();
          }
          received.add(datagram);
        });
    send(1, 2);

    assertThat(received.poll(10, TimeUnit.SECONDS).getSize()).isEqualTo(2);
  }

  @Test
  void aPeerThatWasHeardBeforeARestartCanStillBeSentTo() throws Exception {
    try (DatagramSocket peer = new DatagramSocket(ANY_PORT)) {
      peer.setSoTimeout(10_000);
      peer.send(new DatagramPacket(new byte[1], 1, sockets.getAddress()));
      EndpointContext source = received.poll(10, TimeUnit.SECONDS).getEndpointContext();
      sockets.stop();
      sockets.start();
      sockets.send(RawData.outbound(new byte[3], source, null, false));

      DatagramPacket reply = new DatagramPacket(new byte[8], 8);
      peer.receive(reply);
      assertThat(reply.getLength()).isEqualTo(3);
    }
  }

  private void send(int... sizes) throws IOException {
    try (DatagramSocket peer = new DatagramSocket()) {
      for (int size : sizes) {
        peer.send(new DatagramPacket(new byte[size], size, sockets.getAddress()));
      }
    }
  }
}
