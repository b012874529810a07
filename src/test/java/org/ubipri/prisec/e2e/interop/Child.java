package org.ubipri.prisec.e2e.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;

/** A process that takes commands and gives answers, each a line of tab-separated words. */
public final class Child implements AutoCloseable {
  /** Only a failing test waits this long. */
  public static final int PATIENCE_SECONDS = 120;

  private static final List<String> END = List.of("(the process ended)");

  private final Process process;
  private final BlockingQueue<List<String>> lines = new LinkedBlockingQueue<>();
  private final StringWriter errors = new StringWriter();
  private final Thread errorReader;

  public Child(List<String> command) {
    try {
      process = new ProcessBuilder(command).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    read(
        process.inputReader(UTF_8),
        line -> lines.add(List.of(line.split("\t", -1))),
        () -> lines.add(END));
    errorReader = read(process.errorReader(UTF_8), line -> errors.append(line + "\n"), () -> {});
  }

  private static Thread read(BufferedReader in, Consumer<String> eachLine, Runnable atEnd) {
    Thread reader =
        new Thread(
            () -> {
              try {
                in.lines().forEach(eachLine);
              } finally {
                atEnd.run();
              }
            });
    reader.setDaemon(true);
    reader.start();
    return reader;
  }

  public void tell(String... words) {
    try {
      process.getOutputStream().write((String.join("\t", words) + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      throw new AssertionError("The process has ended, after:\n" + errors, e);
    }
  }

  public List<String> ask(String... words) throws InterruptedException {
    tell(words);
    return next();
  }

  public List<String> next() throws InterruptedException {
    List<String> line = lines.poll(PATIENCE_SECONDS, SECONDS);
    if (END.equals(line)) {
      errorReader.join();
    }
    assertThat(line).as("the next line, after:%n%s", errors).isNotNull().isNotEqualTo(END);
    return line;
  }

  /** The second word of the next line, whose first must be this one. */
  public String expect(String word) throws InterruptedException {
    List<String> line = next();
    assertThat(line).as("the next line, after:%n%s", errors).startsWith(word);
    return line.size() > 1 ? line.get(1) : "";
  }

  /** Takes the lines that have come so far. */
  public List<List<String>> drain() {
    List<List<String>> taken = new ArrayList<>();
    lines.drainTo(taken);
    assertThat(taken.contains(END)).as("the process ended, after:%n%s", errors).isFalse();
    return taken;
  }

  /** All that it has written to standard error. */
  public String errors() {
    return errors.toString();
  }

  public long pid() {
    return process.pid();
  }

  /** Sends SIGKILL, and returns the exit code. */
  public int kill() {
    // Process.destroyForcibly would also close the pipes under their readers.
    process.toHandle().destroyForcibly();
    return process.onExit().join().exitValue();
  }

  @Override
  public void close() {
    kill();
  }
}
