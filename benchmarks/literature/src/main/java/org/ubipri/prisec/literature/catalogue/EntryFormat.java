package org.ubipri.prisec.literature.catalogue;

import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.names.Names;
import org.ubipri.prisec.internal.table.Column;
import org.ubipri.prisec.internal.table.Row;
import org.ubipri.prisec.internal.text.Text;
import org.ubipri.prisec.literature.catalogue.VectorFile.Reading;

/**
 * Reads one line of a catalogue.
 *
 * @param folder where the user's own files are; empty for the built-in catalogue
 */
record EntryFormat(Row row, Optional<Path> folder) {
  private static final int MAX_BITS = 512;
  private static final int MAX_LABEL_LENGTH = 200;
  private static final Pattern SPACES = Pattern.compile("[\\s\\h]+");
  private static final Pattern ENGINE =
      Pattern.compile("(?:(ECB|CBC|CFB|OFB|CTR|GCM)/)?(\\w+Engine)(?::(\\w+))?");
  private static final Map<String, Reading> READINGS =
      Map.of(
          "reversed", Reading.REVERSED,
          "counter-block", Reading.COUNTER_BLOCK,
          "counter-mode", Reading.COUNTER_MODE);

  static Column[] columns() {
    return Stream.concat(
            Stream.of("name", "suites", "implementation", "block_bits", "key_bits", "rounds")
                .map(Column::required),
            Stream.of("iv_bits", "tag_bits", "structure", "standing", "vectors", "digest", "note")
                .map(Column::optional))
        .toArray(Column[]::new);
  }

  Entry read() {
    Entry entry =
        new Entry(
            label("name", required("name")),
            words(required("suites")).stream().map(this::suite).toList(),
            implementation(required("implementation")),
            row.text("block_bits").equals("1") ? 1 : bits("block_bits", Byte.SIZE),
            bits("key_bits", Byte.SIZE),
            bits("iv_bits", 0),
            bits("tag_bits", 0),
            matching("rounds", "[1-9]\\d{0,4}(/\\d{1,5}){0,9}", "a number, or several as in 12/6"),
            label("structure", row.text("structure")),
            matching(
                "standing", "(standard|finalist|broken)?", "standard, finalist, broken or empty"),
            words(row.text("vectors")).stream().map(this::vectorFile).toList(),
            matching("digest", "(\\p{XDigit}{8}-\\p{XDigit}{8})?", "as printed, or empty"),
            label("note", row.text("note")));
    requireFit(entry);
    return entry;
  }

  private void requireFit(Entry entry) {
    for (Suite suite : entry.suites()) {
      boolean wholeMessages = suite == Suite.NIST_FINALISTS || suite == Suite.SIZE_SWEEP;
      if (wholeMessages != entry.isAuthenticated() && (wholeMessages || !entry.isC())) {
        throw row.error(
            wholeMessages
                ? suite + " takes only ciphers with a tag. Set tag_bits."
                : suite + " times single steps, which a Java cipher with a tag does not offer.");
      }
      if (suite == Suite.LEGACY_MODES && entry.isC()) {
        throw row.error(suite + " takes only Bouncy Castle's ciphers.");
      }
      if (suite == Suite.LEGACY_MODES && Integer.bitCount(entry.blockBits()) != 1) {
        throw row.error(suite + " does not pad its files, so block_bits must be a power of two.");
      }
    }
  }

  private Suite suite(String name) {
    try {
      return Names.parse("suite", name, Suite.values());
    } catch (InvalidInputException e) {
      throw row.error(String.valueOf(e.getMessage()));
    }
  }

  private Implementation implementation(String text) {
    Matcher engine = ENGINE.matcher(text);
    if (engine.matches()) {
      return new Implementation.BouncyCastle(
          Objects.requireNonNullElse(engine.group(1), ""),
          Objects.requireNonNull(engine.group(2)),
          Objects.requireNonNullElse(engine.group(3), ""));
    }
    return text.equals("JDK")
        ? new Implementation.JdkGcm()
        : new Implementation.C(words(text).stream().map(this::source).toList());
  }

  private Path source(String name) {
    if (!name.endsWith(".c")) {
      throw row.error(
          "implementation must be C files or an engine such as CBC/AESEngine, not "
              + Text.quote(name)
              + ".");
    }
    Path path = ownOrRelative(name);
    boolean exists =
        path.isAbsolute()
            ? Files.isRegularFile(path)
            : getClass().getResource("/org/ubipri/prisec/literature/c/" + name) != null;
    if (!exists) {
      throw row.error(Text.quote(name) + " is neither beside the catalogue nor built in.");
    }
    return path;
  }

  private VectorFile vectorFile(String text) {
    List<String> parts = List.of(text.split(":", -1));
    Reading reading = Reading.PLAIN;
    Map<String, String> only = new HashMap<>();
    for (String option : parts.subList(1, parts.size())) {
      String[] pair = option.split("=", 2);
      if (pair.length == 2) {
        only.put(pair[0].toLowerCase(Locale.ROOT), pair[1]);
      } else if (READINGS.containsKey(option)) {
        reading = READINGS.get(option);
      } else {
        throw row.error(
            "vectors take :reversed, :counter-block, :counter-mode or :Field=value, not "
                + Text.quote(option)
                + ".");
      }
    }
    return new VectorFile(ownOrRelative(parts.get(0)), reading, only);
  }

  private Path ownOrRelative(String name) {
    try {
      return folder.map(it -> it.resolve(name)).filter(Files::isRegularFile).orElse(Path.of(name));
    } catch (InvalidPathException e) {
      throw row.error(Text.quote(name) + " is not a file's name.");
    }
  }

  private int bits(String column, int least) {
    double bits = least == 0 && row.text(column).isEmpty() ? 0 : row.number(column);
    if (bits < least || bits > MAX_BITS || bits % Byte.SIZE != 0) {
      throw row.error(
          "%s must be a multiple of 8 from %d to %d.".formatted(column, least, MAX_BITS));
    }
    return (int) bits;
  }

  private String matching(String column, String pattern, String wanted) {
    // Data frames write a whole number as 88.0.
    String text = row.text(column).toLowerCase(Locale.ROOT).replaceFirst("\\.0+$", "");
    if (!text.matches(pattern)) {
      throw row.error(column + " must be " + wanted + ", not " + Text.quote(text) + ".");
    }
    return text;
  }

  /** Text that is printed in tables and messages. */
  private String label(String column, String text) {
    String shown = Text.printable(String.join(" ", words(text)));
    if (shown.length() > MAX_LABEL_LENGTH) {
      throw row.error(column + " has more than " + MAX_LABEL_LENGTH + " characters.");
    }
    return shown;
  }

  private String required(String column) {
    String text = row.text(column);
    if (words(text).isEmpty()) {
      throw row.error(column + " is empty.");
    }
    return text;
  }

  private static List<String> words(String text) {
    return SPACES.splitAsStream(text).filter(word -> !word.isEmpty()).toList();
  }
}
