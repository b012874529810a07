package org.ubipri.prisec.e2e.interop;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;

/**
 * A relay on loopback between one client and one server, which records all that either sends. Its
 * own addresses stay the same when they restart.
 */
public final class Wiretap implements AutoCloseable {
  private static final InetAddress HOST = InetAddress.getLoopbackAddress();
  public static final InetSocketAddress ANY_PORT = new InetSocketAddress(HOST, 0);

  private final DatagramSocket front = new DatagramSocket(ANY_PORT);
  private final DatagramSocket back;
  private final BlockingQueue<byte[]> recorded = new LinkedBlockingQueue<>();
  private volatile SocketAddress client;
  private volatile SocketAddress server;

  public Wiretap() throws IOException {
    this(HOST);
  }

  /** The server sees the client at {@code source}. */
  public Wiretap(InetAddress source) throws IOException {
    back = new DatagramSocket(0, source);
    listen(
        front,
        datagram -> {
          client = datagram.getSocketAddress();
          send(back, record(datagram), server);
        });
    listen(back, datagram -> send(front, record(datagram), client));
  }

  public InetSocketAddress address() {
    return new InetSocketAddress(HOST, front.getLocalPort());
  }

  public String uri(String path) {
    return "coap://" + HOST.getHostAddress() + ":" + front.getLocalPort() + "/" + path;
  }

  public void forwardTo(int serverPort) {
    server = new InetSocketAddress(HOST, serverPort);
  }

  /** The client's datagrams are then recorded and dropped. */
  public void forgetServer() {
    server = null;
  }

  /** The server's datagrams are then recorded and dropped, until a client speaks. */
  public void forgetClient() {
    client = null;
  }

  /** Sends to a server from the address by which it knows the client. Only replies are recorded. */
  public void inject(byte[] datagram, int serverPort) {
    send(back, datagram, new InetSocketAddress(HOST, serverPort));
  }

  /** Takes what was recorded since the last call, in order. */
  public List<Packet> drain() {
    List<byte[]> taken = new ArrayList<>();
    recorded.drainTo(taken);
    // nginx sends an empty datagram when it finds a server's port closed.
    return taken.stream().filter(bytes -> bytes.length > 0).map(Packet::new).toList();
  }

  /** The same for requests alone, without the retransmissions that a busy machine can cause. */
  public List<Packet> drainRequests() {
    List<Packet> requests = new ArrayList<>();
    for (Packet packet : drain()) {
      if (packet.isRequest() && requests.stream().noneMatch(packet::isCopyOf)) {
        requests.add(packet);
      }
    }
    return requests;
  }

  private byte[] record(DatagramPacket datagram) {
    byte[] bytes = Arrays.copyOf(datagram.getData(), datagram.getLength());
    recorded.add(bytes);
    return bytes;
  }

  private static void listen(DatagramSocket socket, Consumer<DatagramPacket> handler) {
    Thread listener =
        new Thread(
            () -> {
              byte[] buffer = new byte[0xffff];
              try {
                while (true) {
                  DatagramPacket datagram = new DatagramPacket(buffer, buffer.length);
                  socket.receive(datagram);
                  handler.accept(datagram);
                }
              } catch (IOException e) {
                failUnlessClosed(socket, e);
              }
            });
    listener.setDaemon(true);
    listener.start();
  }

  private static void send(DatagramSocket socket, byte[] bytes, SocketAddress to) {
    try {
      if (to != null) {
        socket.send(new DatagramPacket(bytes, bytes.length, to));
      }
    } catch (IOException e) {
      failUnlessClosed(socket, e);
    }
  }

  private static void failUnlessClosed(DatagramSocket socket, IOException e) {
    if (!socket.isClosed()) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    front.close();
    back.close();
  }
}
