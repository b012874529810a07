package org.ubipri.prisec.internal.jna;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.internal.backend.Backend;
import org.ubipri.prisec.internal.backend.Backends;

/** Loads the backends in a JVM of its own, since a process loads its library only once. */
final class Probe {
  private Probe() {}

  /** Prints the backend that serves each cipher, having passed its known answer. */
  public static void main(String[] arguments) {
    Backends backends =
        Boolean.getBoolean("probe.softAes")
            ? Backends.loadWithoutHardwareAes(NativeMode.AUTO)
            : Backends.load(NativeMode.AUTO);
    for (Cipher cipher : Cipher.values()) {
      Backend backend = backends.route(cipher, 64);
      System.out.println(cipher + "=" + backend.description() + " " + backends.obstacles(cipher));
    }
  }

  /** Runs the probe behind a command prefix, and returns the lines of both of its streams. */
  static List<String> run(List<String> prefix, String... options) throws Exception {
    List<String> command = new ArrayList<>(prefix);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of("-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(options));
    command.add(Probe.class.getName());
    Result result = execute(command);
    assertThat(result.status()).as("%s", result.lines()).isZero();
    return result.lines();
  }

  record Result(int status, List<String> lines) {}

  static Result execute(List<String> command) throws IOException, InterruptedException {
    Path log = Files.createTempFile("probe", ".log");
    Process process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      assertThat(process.waitFor(60, SECONDS)).as("%s ends", command).isTrue();
      return new Result(process.exitValue(), Files.readAllLines(log, UTF_8));
    } finally {
      process.destroyForcibly();
      Files.delete(log);
    }
  }
}
