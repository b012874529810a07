package org.ubipri.prisec.gateway.forwarding.destination;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ServerSocketFactory;

/** An HTTP server on loopback whose every byte and hang-up a test chooses. */
final class ScriptedServer implements AutoCloseable {

  interface Script {
    void serve(Visit visit) throws Exception;
  }

  /** The head of each request that was read. */
  final List<String> requests = new CopyOnWriteArrayList<>();

  final List<Socket> connections = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final ServerSocket listener;

  ScriptedServer(ServerSocketFactory factory, Script script) throws IOException {
    listener = factory.createServerSocket(0, 100, InetAddress.getLoopbackAddress());
    var unused =
        threads.submit(
            () -> {
              while (true) {
                Socket socket = listener.accept();
                connections.add(socket);
                var unusedToo =
                    threads.submit(
                        () -> {
                          try (socket) {
                            script.serve(new Visit(socket));
                          }
                          return null;
                        });
              }
            });
  }

  int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : connections) {
      socket.close();
    }
    threads.shutdownNow();
  }

  final class Visit {
    final Socket socket;

    Visit(Socket socket) {
      this.socket = socket;
    }

    /** Reads a request without a body, and throws once the client has hung up. */
    Visit read() throws IOException {
      DataInputStream in = new DataInputStream(socket.getInputStream());
      StringBuilder head = new StringBuilder();
      while (head.indexOf("\r\n\r\n") < 0) {
        head.append((char) in.readUnsignedByte());
      }
      requests.add(head.toString());
      return this;
    }

    /** A bar stands for the end of a line. */
    Visit write(String text) throws IOException {
      return write(text.replace("|", "\r\n").getBytes(ISO_8859_1));
    }

    Visit write(byte[] bytes) throws IOException {
      socket.getOutputStream().write(bytes);
      return this;
    }

    void answerAll(String response) throws IOException {
      while (true) {
        read().write(response);
      }
    }
  }
}
