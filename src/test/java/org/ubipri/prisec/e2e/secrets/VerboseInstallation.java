package org.ubipri.prisec.e2e.secrets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.ubipri.prisec.e2e.interop.Child;

/** The packaged gateway and command line with every log turned up, and all that they print. */
final class VerboseInstallation implements AutoCloseable {
  private static final Path JAR =
      Path.of(System.getProperty("prisec.root"), "prisec-cli/target/prisec.jar");
  private static final Duration PATIENCE = Duration.ofSeconds(Child.PATIENCE_SECONDS);

  /** Those that the command turns down by default, and those known to print what passes by. */
  private static final List<String> LOGGERS =
      List.of(
          "org.ubipri.prisec.coap",
          "org.ubipri.prisec.gateway",
          "com.zaxxer.hikari",
          "org.springframework.boot",
          "org.springframework.transaction",
          "org.springframework.web",
          "org.apache.coyote.http11.Http11InputBuffer",
          "org.eclipse.californium.core.network.stack.ReliabilityLayer");

  final Path home;
  private final Path folder;
  private final String decoy;
  private final SoftAssertions softly;
  private final List<Process> processes = new ArrayList<>();
  private final Process commands;
  private final StringBuilder answers = new StringBuilder();

  /** The decoy is put among the arguments of each process. */
  VerboseInstallation(Path folder, String decoy, SoftAssertions softly)
      throws IOException, URISyntaxException {
    this.decoy = decoy;
    this.softly = softly;
    this.folder = folder;
    this.home = Files.createDirectory(folder.resolve("home"));
    Files.writeString(
        folder.resolve("logging.properties"),
        """
        .level=ALL
        handlers=java.util.logging.ConsoleHandler
        java.util.logging.ConsoleHandler.level=ALL
        org.apache.coyote.handlers=java.util.logging.ConsoleHandler
        """);
    Path tests =
        Path.of(Commands.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    commands =
        start(java("commands", "-cp", JAR + File.pathSeparator + tests, Commands.class.getName()));
  }

  /** Returns the addresses for CoAP and for the admin API. */
  List<String> startGateway() throws IOException {
    Path out = folder.resolve("gateway.out");
    Process gateway =
        start(java("gateway", "-jar", JAR.toString(), "gateway").redirectOutput(out.toFile()));
    await()
        .atMost(PATIENCE)
        .until(() -> !gateway.isAlive() || Files.readString(out).contains("is ready"));
    assertThat(gateway.isAlive()).as(log("gateway")).isTrue();
    return Pattern.compile("(coap|http)://\\S+")
        .matcher(Files.readString(out))
        .results()
        .map(MatchResult::group)
        .toList();
  }

  /** Runs a command, whose arguments are separated by spaces, and returns its output. */
  String run(int exitCode, String command) throws IOException {
    String out = reveal(exitCode, command);
    answers.append(out);
    return out;
  }

  /** The same for a command whose job is to print a secret. Its standard error is still kept. */
  String reveal(int exitCode, String command) throws IOException {
    commands.outputWriter(UTF_8).append(command.replace(' ', '\t')).append('\n').flush();
    BufferedReader replies = commands.inputReader(UTF_8);
    String[] reply = String.valueOf(replies.readLine()).split("\t", -1);
    assertThat(reply).as(() -> command + ", after:\n" + log("commands")).hasSize(2);
    softly.assertThat(reply[0]).as("exit code of " + command).isEqualTo(Integer.toString(exitCode));
    return new String(Base64.getDecoder().decode(reply[1]), UTF_8);
  }

  /** The arguments of the processes and of their children, as every user of the host sees them. */
  String processArguments() throws IOException {
    StringBuilder all = new StringBuilder();
    for (Process process : processes) {
      for (ProcessHandle each :
          Stream.concat(Stream.of(process.toHandle()), process.descendants()).toList()) {
        all.append(Files.readString(Path.of("/proc/" + each.pid() + "/cmdline"))).append('\n');
      }
    }
    return all.toString();
  }

  String log(String process) {
    try {
      return Files.readString(folder.resolve(process + ".err"), StandardCharsets.ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Stops the processes as an operator would, and returns all that they printed, by place. */
  Map<String, String> stop() throws IOException, InterruptedException {
    for (Process process : processes) {
      process.destroy();
      assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
    }
    return Map.of(
        "the gateway's log", log("gateway") + Files.readString(folder.resolve("gateway.out")),
        "the commands' errors", log("commands"),
        "the commands' output", answers.toString());
  }

  private ProcessBuilder java(String name, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-XX:TieredStopAtLevel=1");
    command.add("-Ddecoy=" + decoy);
    command.add("-Djava.util.logging.config.file=logging.properties");
    command.add("-Djdk.httpclient.HttpClient.log=all");
    command.add("-Dorg.slf4j.simpleLogger.showLogName=true");
    command.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=trace");
    LOGGERS.forEach(it -> command.add("-Dorg.slf4j.simpleLogger.log." + it + "=trace"));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().putAll(Map.of("PRISEC_HOME", home.toString(), "PRISEC_DEBUG", "1"));
    return builder.redirectError(folder.resolve(name + ".err").toFile());
  }

  private Process start(ProcessBuilder builder) throws IOException {
    Process process = builder.start();
    processes.add(process);
    return process;
  }

  @Override
  public void close() {
    processes.forEach(process -> process.destroyForcibly().onExit().join());
  }
}
