package org.ubipri.prisec.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.ubipri.prisec.internal.json.Json;
import org.ubipri.prisec.internal.json.JsonValue;

/** Runs the packaged command in a process of its own, with a scratch folder as its home. */
final class Cli {
  static final Path ROOT = Path.of(System.getProperty("prisec.root"));
  private static final int TIMEOUT_SECONDS = 120;

  record Result(int exitCode, String out, String err) {
    /** Fails unless standard output is exactly one JSON value. */
    JsonValue json() {
      return Json.parse(out, "standard output");
    }

    Result expect(int expectedCode) {
      assertThat(exitCode).as("exit code, after:%n%s%s", out, err).isEqualTo(expectedCode);
      assertThat(err).as("no stack trace").doesNotContain("\tat ");
      return this;
    }
  }

  private final Path folder;
  private final List<String> program;
  private final Map<String, String> variables = new HashMap<>();

  Cli(Path folder, String... program) {
    this.folder = folder;
    this.program = List.of(program);
    variables.put("PRISEC_HOME", folder.resolve("home").toString());
  }

  static Cli packaged(Path folder) {
    return new Cli(folder, Packaged.command().toArray(String[]::new));
  }

  Cli with(String variable, String value) {
    variables.put(variable, value);
    return this;
  }

  Result run(String... arguments) {
    List<String> command = new ArrayList<>(program);
    command.addAll(List.of(arguments));
    try {
      Path out = Files.createTempFile(folder, "out", ".txt");
      Path err = Files.createTempFile(folder, "err", ".txt");
      ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
      builder.environment().putAll(variables);
      Process process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
      try {
        process.getOutputStream().close();
        assertThat(process.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS)).as("ends in time").isTrue();
        return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
      } finally {
        process.destroyForcibly();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
