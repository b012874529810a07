package org.ubipri.prisec.literature.catalogue;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.table.Sheet;
import org.ubipri.prisec.internal.text.Text;

/** The ciphers that the suites time: the built-in ones, and any that a user adds. */
public record Catalogue(List<Entry> entries) {
  private static final String BUILT_IN = "ciphers.csv";
  private static final int MAX_ENTRIES = 1000;

  public Catalogue {
    entries = List.copyOf(entries);
  }

  public static Catalogue builtIn() {
    try (InputStream in = Objects.requireNonNull(Catalogue.class.getResourceAsStream(BUILT_IN))) {
      Sheet sheet = Sheet.parse(in.readAllBytes(), BUILT_IN, EntryFormat.columns());
      return new Catalogue(List.of()).with(sheet, Optional.empty());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Adds the lines of a user's file, whose C sources and vectors may lie beside it. */
  public Catalogue with(Path file) {
    Sheet sheet = Sheet.read(file, EntryFormat.columns());
    Catalogue more = with(sheet, Optional.ofNullable(file.toAbsolutePath().getParent()));
    if (more.entries.size() == entries.size()) {
      throw new InvalidInputException(
          Text.printable(file + ": there is no line below the header."));
    }
    return more;
  }

  public Catalogue inSuite(Suite suite) {
    return new Catalogue(entries.stream().filter(it -> it.suites().contains(suite)).toList());
  }

  /** Keeps the entries whose name starts with one of the given ones; with none given, all. */
  public Catalogue named(List<String> starts) {
    for (String start : starts) {
      if (start.isBlank() || entries.stream().noneMatch(it -> startsWith(it, start))) {
        throw new InvalidInputException(
            "No cipher here has a name that starts with %s. There are: %s."
                .formatted(
                    Text.quote(start),
                    String.join(", ", entries.stream().map(Entry::name).distinct().toList())));
      }
    }
    return new Catalogue(
        entries.stream()
            .filter(it -> starts.isEmpty() || starts.stream().anyMatch(s -> startsWith(it, s)))
            .toList());
  }

  private static boolean startsWith(Entry entry, String start) {
    return entry.name().toLowerCase(Locale.ROOT).startsWith(start.strip().toLowerCase(Locale.ROOT));
  }

  private Catalogue with(Sheet sheet, Optional<Path> folder) {
    List<Entry> all = new ArrayList<>(entries);
    sheet.forEach(
        row -> {
          if (all.size() == MAX_ENTRIES) {
            throw row.error("a catalogue has at most " + MAX_ENTRIES + " ciphers in all.");
          }
          Entry entry = new EntryFormat(row, folder).read();
          if (all.stream().anyMatch(it -> isSameSeries(it, entry))) {
            throw row.error(Text.quote(entry.toString()) + " is listed already. Use another name.");
          }
          all.add(entry);
        });
    return new Catalogue(all);
  }

  private static boolean isSameSeries(Entry one, Entry other) {
    return one.name().equalsIgnoreCase(other.name())
        && one.implementation().getClass() == other.implementation().getClass();
  }
}
