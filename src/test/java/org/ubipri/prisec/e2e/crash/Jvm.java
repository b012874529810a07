package org.ubipri.prisec.e2e.crash;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.e2e.interop.Child;

/** Starts the test's servers and clients as processes, and holds what they have in common. */
final class Jvm {
  private Jvm() {}

  static Child start(Class<?> main, Object... arguments) {
    return new Child(command(List.of(), main, arguments));
  }

  static Child startWith(List<String> variables, Class<?> main, Object... arguments) {
    List<String> prefix = new ArrayList<>(List.of("env"));
    prefix.addAll(variables);
    return new Child(command(prefix, main, arguments));
  }

  /** A process that can create files, but write no byte to one. */
  static Child startOnFullDisk(Class<?> main, Object... arguments) {
    return new Child(command(List.of("prlimit", "--fsize=0:unlimited"), main, arguments));
  }

  static void freeDisk(Child child) throws IOException, InterruptedException {
    String pid = Long.toString(child.pid());
    if (new ProcessBuilder("prlimit", "--fsize=unlimited", "--pid", pid).start().waitFor() != 0) {
      throw new IOException("Cannot lift the file size limit of process " + pid);
    }
  }

  private static List<String> command(List<String> prefix, Class<?> main, Object... arguments) {
    List<String> command = new ArrayList<>(prefix);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // For a quick start, and so that a killed process leaves no file in the temp folder.
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"));
    command.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    List.of(arguments).forEach(argument -> command.add(argument.toString()));
    return command;
  }

  /** Without the native library, which would have to be unpacked to disk at every start. */
  static Prisec prisec() {
    return Prisec.builder().nativeMode(NativeMode.OFF).build();
  }

  /** Written straight to the pipe, so the test has it even if the process is killed next. */
  static void say(String... words) {
    System.out.println(String.join("\t", words));
  }

  /** Ends the process with standard input, so that none outlives its test. */
  static void obey(Consumer<List<String>> commands) {
    try {
      new BufferedReader(new InputStreamReader(System.in, UTF_8))
          .lines()
          .forEach(line -> commands.accept(List.of(line.split("\t"))));
    } catch (RuntimeException e) {
      say("crashed", e.toString());
    }
    Runtime.getRuntime().halt(0);
  }
}
