package org.ubipri.prisec.gateway.served;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** Stands before a server on loopback, as a link that can lose all bytes in one direction. */
final class TcpRelay implements AutoCloseable {
  final AtomicBoolean losesToServer = new AtomicBoolean();
  final AtomicBoolean losesToClient = new AtomicBoolean();
  final AtomicLong lost = new AtomicLong();

  private final ServerSocket listener = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  TcpRelay(int serverPort) throws IOException {
    var unused =
        threads.submit(
            () -> {
              while (!listener.isClosed()) {
                Socket client = listener.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
                sockets.addAll(List.of(client, server));
                threads.execute(() -> copy(client, server, losesToServer));
                threads.execute(() -> copy(server, client, losesToClient));
              }
              return null;
            });
  }

  int port() {
    return listener.getLocalPort();
  }

  private void copy(Socket from, Socket to, AtomicBoolean loses) {
    byte[] bytes = new byte[8192];
    try (from;
        to) {
      for (int count = 0; count >= 0; count = from.getInputStream().read(bytes)) {
        if (loses.get()) {
          lost.addAndGet(count);
        } else {
          to.getOutputStream().write(bytes, 0, count);
        }
      }
    } catch (IOException e) {
      // One end has hung up.
    }
  }

  /** Ends its connections. Later ones lose nothing. */
  void cut() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
    losesToServer.set(false);
    losesToClient.set(false);
    lost.set(0);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cut();
    threads.shutdownNow();
  }
}
