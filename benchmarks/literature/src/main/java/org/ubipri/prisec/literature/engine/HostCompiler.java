package org.ubipri.prisec.literature.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.avr.Optimization;
import org.ubipri.prisec.avr.Scratch;
import org.ubipri.prisec.literature.catalogue.Entry;

/** Builds C for this machine. A cipher becomes a program of its own, and never enters the JVM. */
public final class HostCompiler {

  private static final byte[] NO_INPUT = {};

  private final List<String> command;
  private final Sources sources;
  private final Scratch scratch;
  private final Path driver;
  private final String name;

  /**
   * Compiles the driver, and so fails if there is no working compiler.
   *
   * @param command the compiler and any flags for it, as in {@code CC}
   */
  public HostCompiler(String command, Sources sources, Scratch scratch) {
    this.command = List.of(command.strip().split("\\s+", -1));
    this.sources = sources;
    this.scratch = scratch;
    this.driver = scratch.newFolder();
    compile(driver, List.of("-O2", "-c", sources.include()), sources.driver("host"));
    String version = new String(compile(driver, List.of("--version"), List.of()), UTF_8);
    this.name = version.lines().findFirst().orElse(command);
  }

  /** As the compiler gives it. */
  public String name() {
    return name;
  }

  public Engine build(Entry entry, Optimization level) {
    Path folder = scratch.newFolder();
    List<String> flags = new ArrayList<>(sources.flags(entry));
    flags.addAll(List.of("-" + level, "-o", "cipher"));
    List<Path> inputs = new ArrayList<>(sources.of(entry));
    inputs.addAll(List.of(driver.resolve("driver.o"), driver.resolve("host.o")));
    compile(folder, flags, inputs);
    return new Program(entry, String.join(" ", command) + " -" + level, folder);
  }

  private record Program(Entry entry, String builtBy, Path folder) implements Engine {
    @Override
    public List<List<Outcome>> run(List<Job> jobs) {
      List<String> program = List.of(folder.resolve("cipher").toString());
      byte[] replies = Programs.run(entry.toString(), program, folder, Wire.encode(entry, jobs));
      return Wire.decode(entry, jobs, replies);
    }
  }

  private byte[] compile(Path folder, List<String> flags, List<Path> inputs) {
    List<String> line = new ArrayList<>(command);
    line.add("-std=c99");
    line.addAll(flags);
    inputs.forEach(input -> line.add(input.toString()));
    return Programs.run("The C compiler " + command.get(0), line, folder, NO_INPUT);
  }
}
