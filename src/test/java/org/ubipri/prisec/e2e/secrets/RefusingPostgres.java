package org.ubipri.prisec.e2e.secrets;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Speaks enough of PostgreSQL's protocol to ask for a password and turn it down. */
final class RefusingPostgres implements AutoCloseable {
  private static final int CLEARTEXT_PASSWORD = 3;

  final List<String> passwords = new CopyOnWriteArrayList<>();
  private final ServerSocket server = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());

  RefusingPostgres() throws IOException {
    Thread listener = new Thread(this::serve);
    listener.setDaemon(true);
    listener.start();
  }

  String url() {
    return "postgresql://prisec@127.0.0.1:" + server.getLocalPort() + "/prisec?sslmode=disable";
  }

  private void serve() {
    try {
      while (true) {
        try (Socket client = server.accept()) {
          refuse(
              new DataInputStream(client.getInputStream()),
              new DataOutputStream(client.getOutputStream()));
        }
      }
    } catch (IOException closed) {
      // The test checks that a password came.
    }
  }

  private void refuse(DataInputStream in, DataOutputStream out) throws IOException {
    in.skipNBytes(in.readInt() - Integer.BYTES);
    send(out, 'R', ByteBuffer.allocate(Integer.BYTES).putInt(CLEARTEXT_PASSWORD).array());
    in.skipNBytes(1);
    passwords.add(new String(in.readNBytes(in.readInt() - Integer.BYTES), UTF_8).trim());
    send(out, 'E', "SFATAL\0C28P01\0Mpassword authentication failed\0\0".getBytes(UTF_8));
  }

  private static void send(DataOutputStream out, char type, byte[] body) throws IOException {
    out.writeByte(type);
    out.writeInt(Integer.BYTES + body.length);
    out.write(body);
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
