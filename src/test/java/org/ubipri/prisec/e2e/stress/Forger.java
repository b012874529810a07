package org.ubipri.prisec.e2e.stress;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.ubipri.prisec.e2e.interop.Packet;

/** An eavesdropper without keys, who sends noise and what can be made of genuine requests. */
final class Forger implements AutoCloseable {
  private static final int SOURCES = 64;
  private static final int HEADER_BYTES = 4;
  private static final int LARGEST_DATAGRAM = 2048;

  private final Random random = new Random(7252);
  private final List<DatagramSocket> sockets = new ArrayList<>();
  private final List<Packet> overheard;
  private final InetSocketAddress gateway;
  private int sent;

  Forger(List<Packet> overheard, InetSocketAddress gateway) throws IOException {
    this.overheard = overheard;
    this.gateway = gateway;
    for (int i = 1; i <= SOURCES; i++) {
      sockets.add(
          new DatagramSocket(0, InetAddress.getByAddress(new byte[] {127, 2, 0, (byte) i})));
    }
  }

  void sendAnything() throws IOException {
    byte[] genuine = pick().bytes();
    send(
        switch (random.nextInt(7)) {
          case 0 -> noise(random.nextInt(LARGEST_DATAGRAM + 100));
          case 1 -> Arrays.copyOf(genuine, random.nextInt(genuine.length));
          case 2 -> overwrite(genuine, genuine.length - 1, 1);
          case 3 -> overwrite(genuine, 0, HEADER_BYTES);
          case 4 -> overwrite(genuine, HEADER_BYTES, Math.min(genuine.length - HEADER_BYTES, 24));
          case 5 ->
              ByteBuffer.wrap(noise(HEADER_BYTES + random.nextInt(24))).put(genuine[0]).array();
          default -> genuine;
        });
  }

  /** It names a real context with a number that is still to come, so its tag must be checked. */
  byte[] costliestForgery() {
    Packet model = pick();
    byte[] kid = model.kid();
    ByteBuffer datagram = ByteBuffer.wrap(noise(LARGEST_DATAGRAM));
    datagram.put(
        new byte[] {0x50, 0x02, 0, 0, (byte) (0x90 | 5 + kid.length), 0x0c, 0x7f, 0, 0, 0});
    return datagram.put(kid).put((byte) 0xff).array();
  }

  void send(byte[] datagram) throws IOException {
    sockets.get(sent++ % SOURCES).send(new DatagramPacket(datagram, datagram.length, gateway));
  }

  int sent() {
    return sent;
  }

  private Packet pick() {
    return overheard.get(random.nextInt(overheard.size()));
  }

  private byte[] overwrite(byte[] datagram, int from, int span) {
    datagram[from + random.nextInt(span)] ^= (byte) (1 + random.nextInt(255));
    return datagram;
  }

  private byte[] noise(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  @Override
  public void close() {
    sockets.forEach(DatagramSocket::close);
  }
}
