package org.ubipri.prisec.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A Mosquitto of a test's own, on loopback, and its stock clients. Sessions outlast a restart. The
 * clients come in by a listener of their own, so the settings under test do not bind them.
 */
public final class Mosquitto implements AutoCloseable {
  private static final int PATIENCE_SECONDS = 30;

  /** The properties are as mosquitto_sub prints them: {@code name:value}, between spaces. */
  public record Message(
      String topic,
      String hex,
      int qos,
      String contentType,
      String properties,
      String correlation) {
    public String text() {
      return new String(HexFormat.of().parseHex(hex), UTF_8);
    }
  }

  /** A running mosquitto_sub, with what it has printed. */
  public record Subscriber(BlockingQueue<Message> messages) {
    public Message next() throws InterruptedException {
      Message message = messages.poll(PATIENCE_SECONDS, TimeUnit.SECONDS);
      if (message == null) {
        throw new AssertionError("No message has come in " + PATIENCE_SECONDS + " seconds.");
      }
      return message;
    }
  }

  private final Path folder;
  private final int port = freePort();
  private final int clientsPort = freePort();
  private final List<Process> processes = new ArrayList<>();
  private Process broker;

  /** Starts it, with further lines for the listener under test. Paths are from the folder. */
  public Mosquitto(Path folder, String... settings) throws IOException, InterruptedException {
    this.folder = Files.createDirectories(folder).toAbsolutePath();
    Files.writeString(
        folder.resolve("mosquitto.conf"),
        """
        per_listener_settings true
        user %s
        persistence true
        max_queued_messages 1000000
        set_tcp_nodelay true
        listener %d 127.0.0.1
        allow_anonymous true
        listener %d 127.0.0.1
        allow_anonymous %b
        %s
        """
            .formatted(
                System.getProperty("user.name"),
                clientsPort,
                port,
                Stream.of(settings).noneMatch(it -> it.startsWith("password_file")),
                String.join("\n", settings)));
    broker = launch();
  }

  /** Writes a file for {@code password_file passwords}. */
  public static void writePassword(Path folder, String user, String password)
      throws IOException, InterruptedException {
    String file = Files.createDirectories(folder).resolve("passwords").toString();
    run(List.of("mosquitto_passwd", "-b", "-c", file, user, password));
  }

  public int port() {
    return port;
  }

  /** The start of a URL, without a slash. */
  public String url() {
    return "mqtt://127.0.0.1:" + port;
  }

  public String log() throws IOException {
    return Files.readString(folder.resolve("mosquitto.log"));
  }

  public void start() throws IOException, InterruptedException {
    broker = launch();
  }

  /** It saves its sessions first. */
  public void stop() {
    broker.destroy();
    broker.onExit().join();
  }

  /** Its sockets stay open, and it answers nothing until it is thawed. */
  public void freeze(boolean frozen) throws IOException, InterruptedException {
    run(List.of("sh", "-c", "kill -" + (frozen ? "STOP " : "CONT ") + broker.pid()));
  }

  /** Returns once the broker keeps messages for it. */
  public Subscriber subscribe(String filter) throws IOException, InterruptedException {
    List<String> session =
        client("mosquitto_sub", "-c", "-i", UUID.randomUUID().toString(), "-t", filter);
    run(with(session, "-E"));
    Process process =
        keep(
            new ProcessBuilder(with(session, "-R", "-F", "%t\\t%x\\t%q\\t%C\\t%P\\t%D"))
                .redirectError(ProcessBuilder.Redirect.DISCARD));
    Subscriber subscriber = new Subscriber(new LinkedBlockingQueue<>());
    Thread reader = new Thread(() -> read(process, subscriber), "mosquitto_sub");
    reader.setDaemon(true);
    reader.start();
    return subscriber;
  }

  private static void read(Process process, Subscriber subscriber) {
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        String[] it = line.split("\t", -1);
        subscriber.messages.add(
            new Message(it[0], it[1], Integer.parseInt(it[2]), it[3], it[4], it[5]));
      }
    } catch (IOException e) {
      // It was ended.
    }
  }

  /** At QoS 1, with any further options of mosquitto_pub. */
  public void publish(String topic, String payload, String... options)
      throws IOException, InterruptedException {
    run(with(client("mosquitto_pub", "-t", topic, "-m", payload), options));
  }

  private List<String> client(String program, String... options) {
    return with(
        List.of(program, "-h", "127.0.0.1", "-p", "" + clientsPort, "-V", "5", "-q", "1"), options);
  }

  private static List<String> with(List<String> start, String... rest) {
    return Stream.concat(start.stream(), Stream.of(rest)).toList();
  }

  private Process launch() throws IOException, InterruptedException {
    // Debian keeps it off a user's path.
    String program = Files.exists(Path.of("/usr/sbin/mosquitto")) ? "/usr/sbin/" : "";
    Process process =
        keep(
            new ProcessBuilder(program + "mosquitto", "-c", "mosquitto.conf")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(
                    ProcessBuilder.Redirect.appendTo(folder.resolve("mosquitto.log").toFile())));
    for (int i = 0; i < PATIENCE_SECONDS * 100 && process.isAlive(); i++) {
      if (listens(port)) {
        return process;
      }
      Thread.sleep(10);
    }
    process.destroyForcibly();
    throw new IllegalStateException("Mosquitto did not start: " + log());
  }

  private static boolean listens(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException e) {
      return false;
    }
  }

  private Process keep(ProcessBuilder builder) throws IOException {
    Process process = builder.start();
    processes.add(process);
    return process;
  }

  private static void run(List<String> command) throws IOException, InterruptedException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    if (!process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
      process.destroyForcibly();
      throw new IllegalStateException(command + " did not end.");
    } else if (process.exitValue() != 0) {
      throw new IllegalStateException(
          command + " failed: " + new String(process.getInputStream().readAllBytes(), UTF_8));
    }
  }

  private static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    processes.forEach(it -> it.destroyForcibly().onExit().join());
  }
}
