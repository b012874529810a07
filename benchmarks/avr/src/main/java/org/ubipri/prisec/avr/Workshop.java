package org.ubipri.prisec.avr;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.ubipri.prisec.error.UnavailableException;

/**
 * Builds firmware for the ATmega328P and runs it, in a folder of its own. Several threads may use
 * it at once. Whatever fails is an {@link UnavailableException} that quotes the tool.
 */
public final class Workshop implements AutoCloseable {
  public static final String MCU = "atmega328p";
  public static final int HERTZ = 16_000_000;

  private static final int FLASH_BYTES = 32 * 1024;
  private static final Duration BUILD_LIMIT = Duration.ofMinutes(5);
  private static final Pattern SIZES = Pattern.compile("(\\d+)\\s+(\\d+)\\s+(\\d+)");

  private final Tools tools;
  private final Scratch scratch;
  private final Path device;
  private final Path harness;

  private Workshop(Tools tools, Scratch scratch) {
    this.tools = tools;
    this.scratch = scratch;
    this.device = scratch.unpack(Workshop.class, "device");
    // Without avr-libc the compiler would only say that a header is missing.
    if (!run(device, "avr-gcc", List.of("-print-file-name=libc.a")).contains("/")) {
      throw new UnavailableException("avr-gcc has no C library. " + Tools.INSTALL);
    }
    this.harness = library(List.of(device.resolve("bench/harness.c")), Optimization.OS, List.of());
  }

  /** Fails with the packages to install, if the compiler or the simulator is missing. */
  public static Workshop open() {
    return open(Tools.onPath());
  }

  static Workshop open(Tools tools) {
    tools.require("avr-gcc", "avr-ar", "avr-size", "avr-objcopy", "simavr");
    Scratch scratch = new Scratch();
    try {
      return new Workshop(tools, scratch);
    } catch (RuntimeException e) {
      scratch.close();
      throw e;
    }
  }

  /** The C and assembly files directly in a folder, by name. */
  static List<Path> sourcesIn(Path folder) {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.toString().matches(".*\\.[cS]")).sorted().toList();
    } catch (IOException e) {
      throw new UnavailableException("Cannot list " + folder + ": " + e.getMessage(), e);
    }
  }

  /** A copy of {@code prisec-device}'s ciphers and of its folder {@code bench}. */
  Path device() {
    return device;
  }

  /** A new, empty folder that lasts as long as the workshop. */
  public Path newFolder() {
    return scratch.newFolder();
  }

  /** Compiles sources with distinct names into an archive, so that many programs can link them. */
  public Path library(List<Path> sources, Optimization level, List<String> flags) {
    Path build = newFolder();
    List<String> compile = compilerArguments(sources, level, flags);
    compile.add("-c");
    run(build, "avr-gcc", compile);
    List<String> archive = new ArrayList<>(List.of("rcs", "library.a"));
    sources.forEach(file -> archive.add(file.getFileName().toString().replaceFirst(".$", "o")));
    run(build, "avr-ar", archive);
    return build.resolve("library.a");
  }

  /**
   * Builds a program from sources and then archives. It may include {@code harness.h}, and carries
   * only the functions that it uses.
   */
  public Firmware link(List<Path> inputs, Optimization level, List<String> flags) {
    Path build = newFolder();
    List<String> arguments = compilerArguments(inputs, level, flags);
    arguments.addAll(List.of(harness.toString(), "-Wl,--gc-sections", "-o", "firmware.elf"));
    run(build, "avr-gcc", arguments);

    String table = run(build, "avr-size", List.of("--format=berkeley", "firmware.elf"));
    Matcher sizes = SIZES.matcher(table);
    if (!sizes.find()) {
      throw new UnavailableException("avr-size printed no sizes: " + table);
    }
    int data = Integer.parseInt(sizes.group(2));
    int flash = Integer.parseInt(sizes.group(1)) + data;
    if (flash > FLASH_BYTES) {
      throw new UnavailableException(
          "The firmware takes " + flash + " bytes of flash, of " + FLASH_BYTES + ".");
    }
    return new Firmware(
        build.resolve("firmware.elf"), flash, data + Integer.parseInt(sizes.group(3)));
  }

  /** The image in Intel HEX, which avrdude writes to a board. */
  public String hex(Firmware firmware) {
    Path build = newFolder();
    run(build, "avr-objcopy", List.of("-O", "ihex", firmware.elf().toString(), "firmware.hex"));
    try {
      return Files.readString(build.resolve("firmware.hex"));
    } catch (IOException e) {
      throw new UnavailableException("avr-objcopy wrote no image: " + e.getMessage(), e);
    }
  }

  /** Runs firmware to its {@code harness_finish}. The limit is in real time. */
  public Report simulate(Firmware firmware, Duration limit) {
    return Report.parse(Simulator.run(tools, device, firmware.elf(), limit), "simavr's output");
  }

  @Override
  public void close() {
    scratch.close();
  }

  private List<String> compilerArguments(
      List<Path> inputs, Optimization level, List<String> flags) {
    List<String> arguments = new ArrayList<>();
    arguments.addAll(List.of("-mmcu=" + MCU, "-DF_CPU=" + HERTZ + "UL", "-std=c99", "-" + level));
    arguments.addAll(List.of("-ffunction-sections", "-fdata-sections"));
    arguments.addAll(List.of("-I" + device.resolve("bench"), "-I" + device.resolve("src")));
    arguments.addAll(flags);
    inputs.forEach(input -> arguments.add(input.toAbsolutePath().toString()));
    return arguments;
  }

  private String run(Path directory, String tool, List<String> arguments) {
    return tools.run(directory, BUILD_LIMIT, line -> false, tool, arguments);
  }
}
