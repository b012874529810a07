package org.ubipri.prisec.comparison.coap;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.elements.Connector;
import org.eclipse.californium.elements.config.Configuration;
import org.jspecify.annotations.Nullable;

/** A server that prints its address when it is ready. A JVM gets a heap of 512 MB. */
final class ServerProcess implements AutoCloseable {
  private static final Pattern ADDRESS = Pattern.compile("coaps?://127\\.0\\.0\\.1:(\\d+)");
  private static final Path TOOLS = Path.of(System.getProperty("java.home"), "bin");

  private final Process process;
  private final InetSocketAddress address;
  private @Nullable String adminAddress;

  ServerProcess(ProcessBuilder command) throws IOException {
    process = command.start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    String line = process.inputReader(UTF_8).readLine();
    Matcher port = ADDRESS.matcher(String.valueOf(line));
    if (!port.find()) {
      throw new IOException("The server did not start: " + line);
    }
    address =
        new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port.group(1)));
  }

  static ServerProcess of(Class<?> main, Path home) throws IOException {
    return new ServerProcess(
        java(home, "-cp", System.getProperty("java.class.path"), main.getName()));
  }

  static ProcessBuilder java(Path home, String... arguments) {
    ProcessBuilder builder =
        new ProcessBuilder(
            TOOLS.resolve("java").toString(),
            "-XX:+UseG1GC",
            "-Xmx512m",
            "-XX:+ExitOnOutOfMemoryError");
    builder.command().addAll(List.of(arguments));
    builder.environment().put("PRISEC_HOME", home.toString());
    return builder.redirectError(ProcessBuilder.Redirect.INHERIT);
  }

  InetSocketAddress address() {
    return address;
  }

  /** That of a gateway, which prints it next. */
  String adminAddress() throws IOException {
    if (adminAddress == null) {
      adminAddress = process.inputReader(UTF_8).readLine().replaceFirst("^Admin API +", "");
    }
    return adminAddress;
  }

  ProcessHandle handle() {
    return process.toHandle();
  }

  /** The bytes that are reachable after a full collection: the last line of a class histogram. */
  long liveHeap() throws IOException {
    Process jcmd =
        new ProcessBuilder(
                TOOLS.resolve("jcmd").toString(),
                Long.toString(process.pid()),
                "GC.class_histogram")
            .start();
    try (Stream<String> lines = jcmd.inputReader(UTF_8).lines()) {
      String total =
          lines
              .filter(it -> it.startsWith("Total"))
              .reduce((a, b) -> b)
              .orElseThrow(() -> new IOException("The server has ended"));
      return Long.parseLong(total.substring(total.lastIndexOf(' ') + 1));
    }
  }

  @Override
  public void close() {
    process.toHandle().destroy();
    process.onExit().join();
  }

  /** Plain Californium, serving {@link Echo}. */
  public static void main(String[] arguments) {
    serveEchoOn(Contender.udp());
  }

  static void serveEchoOn(Connector connector) {
    // Each turn comes from new ports, and it has no bound in all: 247 seconds would fill its heap.
    Configuration forgetful =
        Contender.settings()
            .set(CoapConfig.EXCHANGE_LIFETIME, 1, TimeUnit.SECONDS)
            .set(CoapConfig.MARK_AND_SWEEP_INTERVAL, 1, TimeUnit.SECONDS);
    Endpoint endpoint = Contender.endpointOn(connector).setConfiguration(forgetful).build();
    new Echo().serverOn(endpoint).start();
    System.out.println("coap://127.0.0.1:" + endpoint.getAddress().getPort());
  }
}
