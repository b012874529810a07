package org.ubipri.prisec.e2e.crash;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import org.ubipri.prisec.e2e.interop.Child;
import org.ubipri.prisec.e2e.interop.Wiretap;

/** The C client's test firmware as a process, with its serial line (SLIP) bridged to UDP. */
final class Board implements AutoCloseable {
  private static final Path BUILD = Replica.ROOT.resolve("src/test/target/device");
  private static final int END = 0xc0;
  private static final int ESCAPE = 0xdb;
  private static final int ESCAPED_END = 0xdc;
  private static final int ESCAPED_ESCAPE = 0xdd;

  /** Starts a frame that is a command or a report, and no datagram. */
  private static final char TEXT = '\n';

  private final BlockingQueue<byte[]> reports = new LinkedBlockingQueue<>();
  private final ExecutorService bridge = Executors.newFixedThreadPool(2);
  private final DatagramSocket socket = new DatagramSocket(Wiretap.ANY_PORT);
  private final Process process;
  private final Path log;

  /** Its storage is {@code storage.bin} in the folder. */
  Board(String firmware, Path folder, InetSocketAddress gateway) throws IOException {
    socket.connect(gateway);
    log = folder.resolve(firmware + ".log");
    process =
        new ProcessBuilder(BUILD.resolve("test").resolve(firmware).toString())
            .directory(folder.toFile())
            .redirectError(log.toFile())
            .start();
    var unused = bridge.submit((Callable<Void>) this::carryFromBoard);
    unused = bridge.submit((Callable<Void>) this::carryToBoard);
  }

  static void buildFirmware() throws IOException, InterruptedException {
    Path source = Replica.ROOT.resolve("prisec-device");
    run("cmake", "-S", source.toString(), "-B", BUILD.toString(), "-DPRISEC_TESTS=ON");
    run("cmake", "--build", BUILD.toString(), "--target", "provisioner", "remote", "steady");
  }

  private static void run(String... command) throws IOException, InterruptedException {
    Process build = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(build.getInputStream().readAllBytes(), UTF_8);
    assertThat(build.waitFor()).as(output).isZero();
  }

  void tell(String command) throws IOException {
    write((TEXT + command).getBytes(UTF_8));
  }

  /** The fields of the next report on a subject, from its status on. */
  byte[] expect(char subject) throws IOException, InterruptedException {
    while (true) {
      byte[] report = reports.poll(Child.PATIENCE_SECONDS, SECONDS);
      assertThat(report).as("a report, after:%n%s", Files.readString(log)).isNotNull();
      if (report[1] == subject) {
        return Arrays.copyOfRange(report, 2, report.length);
      }
    }
  }

  private Void carryFromBoard() throws IOException {
    InputStream line = process.getInputStream();
    ByteArrayOutputStream frame = new ByteArrayOutputStream();
    for (int next = line.read(); next >= 0; next = line.read()) {
      if (next == ESCAPE) {
        frame.write(line.read() == ESCAPED_END ? END : ESCAPE);
      } else if (next != END) {
        frame.write(next);
      } else if (frame.size() > 0) {
        byte[] bytes = frame.toByteArray();
        frame.reset();
        if (bytes[0] == TEXT) {
          reports.add(bytes);
        } else {
          socket.send(new DatagramPacket(bytes, bytes.length));
        }
      }
    }
    return null;
  }

  private Void carryToBoard() throws IOException {
    while (true) {
      DatagramPacket datagram = new DatagramPacket(new byte[2048], 2048);
      socket.receive(datagram);
      write(Arrays.copyOf(datagram.getData(), datagram.getLength()));
    }
  }

  private synchronized void write(byte[] frame) throws IOException {
    OutputStream line = process.getOutputStream();
    line.write(END);
    for (byte each : frame) {
      int value = each & 0xff;
      if (value == END || value == ESCAPE) {
        line.write(ESCAPE);
        value = value == END ? ESCAPED_END : ESCAPED_ESCAPE;
      }
      line.write(value);
    }
    line.write(END);
    line.flush();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    socket.close();
    bridge.shutdownNow();
  }
}
