package org.ubipri.prisec.avr;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The {@code simavr} command, and its ways of showing a serial port. */
final class Simulator {
  /** simavr shows a line's CR and LF as dots. */
  private static final Pattern LINE_END = Pattern.compile("\\.\\.$");

  private static final Pattern CRASH = Pattern.compile("CORE: \\*\\*\\*|avr_sadly_crashed");

  private Simulator() {}

  /** Returns the serial output of firmware that ends by sleeping with interrupts off. */
  static String run(Tools tools, Path folder, Path elf, Duration limit) {
    List<String> arguments =
        List.of("-m", Workshop.MCU, "-f", String.valueOf(Workshop.HERTZ), elf.toString());
    // After a crash simavr would wait for a debugger for ever.
    String output = tools.run(folder, limit, CRASH.asPredicate(), "simavr", arguments);
    return Tools.withoutColours(output)
        .lines()
        .map(line -> LINE_END.matcher(line).replaceFirst(""))
        .collect(Collectors.joining("\n"));
  }
}
