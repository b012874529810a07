package org.ubipri.prisec.avr;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;

/**
 * What firmware wrote through {@code harness.h} in one whole run.
 *
 * @param lines from the {@code start} line to the {@code end} line
 */
public record Report(List<Line> lines) {
  /** A terminal may put anything before a line, such as the Arduino IDE's time stamps. */
  private static final Pattern LINE =
      Pattern.compile(
          "(prisec ([a-z0-9-]{1,32}+)((?: (?!crc=)[!-~]{1,200}+){0,16}+)) crc=(\\d{1,5})\\b");

  private static final Pattern FIELD = Pattern.compile(" ([^ =]+)=([^ ]*)");

  /** A run of every cipher has about 200. */
  private static final int MAX_LINES = 1000;

  public Report {
    lines = List.copyOf(lines);
  }

  /**
   * Finds the last whole run. Opening a serial port resets an Arduino, so captures often start with
   * part of another run, or with noise.
   *
   * @param source what to call the text in messages
   * @throws InvalidInputException if no run is whole and undamaged, or the firmware had a fault
   */
  public static Report parse(String serialOutput, String source) {
    List<Line> run = null;
    List<Line> whole = null;
    String problem =
        source + " holds no 'prisec start' line. Capture at 115200 baud, from a reset.";
    int number = 0;
    for (String text : serialOutput.lines().toList()) {
      String place = source + ", line " + ++number;
      Line line = read(text, place);
      if (line != null && line.kind().equals("start")) {
        run = new ArrayList<>();
        problem = source + " stops before the 'prisec end' line. Capture until it appears.";
      }
      if (run == null) {
        continue;
      }
      if (line == null) {
        if (text.contains("prisec ") || text.contains("crc=")) {
          problem = place + " is damaged or cut short. Capture the output again.";
          run = null;
        }
      } else if (line.kind().equals("fault")) {
        throw line.invalid("the firmware stopped with the fault " + line.text("reason"));
      } else if (run.size() == MAX_LINES) {
        throw line.invalid("a run has at most " + MAX_LINES + " lines");
      } else if (!line.kind().equals("end")) {
        run.add(line);
      } else {
        if (line.number("lines") == run.size()) {
          run.add(line);
          whole = run;
        }
        problem = place + ": lines before it were lost or repeated. Capture the output again.";
        run = null;
      }
    }
    if (whole == null) {
      throw new InvalidInputException(problem);
    }
    return new Report(whole);
  }

  /** Whether any line of the text looks like a report's, whole or not. */
  public static boolean appearsIn(String text) {
    return LINE.matcher(text).find();
  }

  /** Whether the text is the {@code simavr} command's own output, which colours each line. */
  public static boolean isSimavrOutput(String text) {
    return text.contains("\u001b[32mprisec start ");
  }

  public List<Line> all(String kind) {
    return lines.stream().filter(line -> line.kind().equals(kind)).toList();
  }

  Line only(String kind) {
    List<Line> found = all(kind);
    if (found.size() != 1) {
      throw lines.get(0).invalid("this run has " + found.size() + " '" + kind + "' lines, not one");
    }
    return found.get(0);
  }

  private static @Nullable Line read(String text, String place) {
    Matcher line = LINE.matcher(text);
    if (!line.find() || crc(line.group(1)) != Integer.parseInt(line.group(4))) {
      return null;
    }
    Map<String, String> fields = new HashMap<>();
    FIELD.matcher(line.group(3)).results().forEach(it -> fields.put(it.group(1), it.group(2)));
    return new Line(line.group(2), fields, place);
  }

  /** CRC-16/XMODEM, as avr-libc has it. */
  static int crc(String ascii) {
    int crc = 0;
    for (int i = 0; i < ascii.length(); i++) {
      crc ^= ascii.charAt(i) << 8;
      for (int bit = 0; bit < 8; bit++) {
        crc = ((crc << 1) ^ ((crc & 0x8000) == 0 ? 0 : 0x1021)) & 0xFFFF;
      }
    }
    return crc;
  }
}
