package org.ubipri.prisec.avr;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.ubipri.prisec.error.UnavailableException;

/** Finds and runs other programs, without a shell and for a limited time. */
record Tools(String searchPath) {
  static final String INSTALL = "On Debian or Ubuntu: apt install gcc-avr avr-libc simavr.";

  private static final int MAX_OUTPUT_CHARS = 16 << 20;
  private static final int QUOTED_CHARS = 2000;
  private static final Pattern COLOUR = Pattern.compile("\\e\\[\\d*m");

  static Tools onPath() {
    return new Tools(System.getenv().getOrDefault("PATH", ""));
  }

  /** Names all that are missing at once, so that one installation is enough. */
  void require(String... names) {
    List<String> missing = List.of(names).stream().filter(name -> find(name).isEmpty()).toList();
    if (!missing.isEmpty()) {
      throw missing(String.join(", ", missing));
    }
  }

  /**
   * Returns what a program wrote to both its outputs.
   *
   * @param fatal whether a line means that the program has failed, though it may not exit
   */
  String run(
      Path folder, Duration limit, Predicate<String> fatal, String name, List<String> arguments) {
    ProcessBuilder builder =
        new ProcessBuilder(find(name).orElseThrow(() -> missing(name)).toString());
    builder.command().addAll(arguments);
    // Callers read the messages, so they must not be translated.
    builder.environment().put("LC_ALL", "C");
    try {
      Process process = builder.directory(folder.toFile()).redirectErrorStream(true).start();
      Cleanup kill = new Cleanup(process::destroyForcibly);
      try {
        return collect(process, name, limit, fatal);
      } finally {
        kill.close();
      }
    } catch (IOException e) {
      throw new UnavailableException("Cannot run " + name + ": " + e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UnavailableException(name + " was interrupted.", e);
    }
  }

  static String withoutColours(String output) {
    return COLOUR.matcher(output).replaceAll("");
  }

  private static String collect(
      Process process, String name, Duration limit, Predicate<String> fatal)
      throws IOException, InterruptedException {
    CompletableFuture<Boolean> late =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(true, limit.toMillis(), TimeUnit.MILLISECONDS);
    // Killing through the handle leaves the pipe open, so the output so far can still be read.
    var unused = late.thenRun(process.toHandle()::destroyForcibly);
    process.getOutputStream().close();
    StringBuilder output = new StringBuilder();
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        output.append(line).append('\n');
        if (fatal.test(line) || output.length() > MAX_OUTPUT_CHARS) {
          throw failure(name + " failed", output);
        }
      }
      if (process.waitFor() != 0) {
        throw failure(
            name + (late.isDone() ? " did not end in " + limit.toSeconds() + " s" : " failed"),
            output);
      }
      return output.toString();
    } finally {
      late.cancel(false);
    }
  }

  private Optional<Path> find(String name) {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(searchPath)
        .filter(folder -> !folder.isEmpty())
        .map(folder -> Path.of(folder, name).toAbsolutePath())
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst();
  }

  private static UnavailableException missing(String names) {
    return new UnavailableException("Not on the PATH: " + names + ". " + INSTALL);
  }

  private static UnavailableException failure(String what, StringBuilder output) {
    String last = output.substring(Math.max(0, output.length() - QUOTED_CHARS));
    return new UnavailableException(what + ". Its output ends:\n" + withoutColours(last).strip());
  }
}
