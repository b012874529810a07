package org.ubipri.prisec.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.io.TextFiles;
import org.ubipri.prisec.internal.text.Text;

/**
 * A table as spreadsheets and instruments save it: in any usual encoding, separator and line
 * ending, with blank rows, and with a title above the header. Every failure is an {@link
 * InvalidInputException} with the file, the line and the cause. Not safe for concurrent use.
 *
 * <pre>{@code
 * Sheet sheet = Sheet.read(file, Column.required("id", "device"), Column.optional("note"));
 * for (Row row : sheet.rows()) add(row.text("id"), row.text("note"));
 * }</pre>
 */
public final class Sheet {
  private static final int MAX_MEBIBYTES = 128;
  private static final int MAX_BYTES = MAX_MEBIBYTES << 20;

  /** How .xlsx and .xls files start. */
  private static final Set<String> WORKBOOKS = Set.of("504b0304", "d0cf11e0");

  /** More characters than a header and all that may stand above it. */
  private static final int HEAD_LENGTH = 3 * RowReader.MAX_ROW_LENGTH;

  /** A table's bytes, which are read from the start for each pass, and so need not be in memory. */
  public interface Content {
    InputStream open() throws IOException;
  }

  private final String source;
  private final Header header;
  private final Content content;
  private final Charset charset;

  /** How many characters come before the header. */
  private final int skipped;

  private final Map<String, Integer> indexes = new HashMap<>();
  private final Map<String, BitSet> paddedLines = new HashMap<>();
  private @Nullable Numbers numbers;

  private Sheet(Content content, String source, List<Column> columns) throws IOException {
    this.source = source;
    this.content = content;
    this.charset = charset();
    String head = head();
    String text = TextFiles.withoutMark(head);
    this.header = Header.find(text, source, columns);
    this.skipped = head.length() - text.length() + header.offset();
    columns.forEach(column -> indexes.put(column.name(), locate(column)));
    unknownHeadings().forEach(heading -> requireNoMisspelling(heading, columns));
  }

  /** Reads a file, which may be a pipe. The header is the first row with all required columns. */
  public static Sheet read(Path file, Column... columns) {
    if (file.toFile().length() > MAX_BYTES) {
      throw tooLarge(file.toString());
    }
    // Anything else can be read only once, or gets its message there.
    return Files.isRegularFile(file) && Files.isReadable(file)
        ? of(() -> Files.newInputStream(file), file.toString(), columns)
        : parse(TextFiles.readBytes(file, MAX_MEBIBYTES), file.toString(), columns);
  }

  /** Like {@link #read}, for bytes in memory. Messages call them {@code source}. */
  public static Sheet parse(byte[] bytes, String source, Column... columns) {
    if (bytes.length > MAX_BYTES) {
      throw tooLarge(source);
    }
    return of(() -> new ByteArrayInputStream(bytes), source, columns);
  }

  /** Like {@link #parse}. The caller bounds its size. */
  public static Sheet of(Content content, String source, Column... columns) {
    String name = Text.printable(source);
    try {
      return new Sheet(content, name, List.of(columns));
    } catch (IOException e) {
      throw unreadable(name, e);
    }
  }

  private static InvalidInputException tooLarge(String source) {
    return new InvalidInputException(
        Text.printable(source) + ": the file is over " + MAX_MEBIBYTES + " MiB.");
  }

  private static InvalidInputException unreadable(String source, IOException e) {
    String cause = Text.printable(String.valueOf(e.getMessage()));
    return new InvalidInputException(source + ": cannot be read (" + cause + ").", e);
  }

  /**
   * Excel saves Windows-1252, which is all but never valid UTF-8. Charset detectors guess from
   * letter frequencies instead, and take some short sheets for Greek, Cyrillic or Thai.
   */
  private Charset charset() throws IOException {
    byte[] start;
    try (InputStream in = content.open()) {
      start = in.readNBytes(4);
    }
    if (WORKBOOKS.contains(HexFormat.of().formatHex(start))) {
      throw new InvalidInputException(source + ": this is a workbook. Save its sheet as CSV.");
    }
    Charset unicode = TextFiles.unicodeOf(start, source);
    try (Reader strict = new InputStreamReader(content.open(), unicode.newDecoder())) {
      strict.transferTo(Writer.nullWriter());
      return unicode;
    } catch (CharacterCodingException e) {
      if (unicode.equals(UTF_8) && !new String(start, UTF_8).startsWith("\uFEFF")) {
        return Charset.forName("windows-1252");
      }
      throw new InvalidInputException(
          source + ": starts as " + unicode + " text, but is damaged. Save it again as CSV.", e);
    }
  }

  private String head() throws IOException {
    try (Reader in = new InputStreamReader(content.open(), charset)) {
      StringBuilder head = new StringBuilder();
      char[] part = new char[8192];
      for (int count; head.length() < HEAD_LENGTH && (count = in.read(part)) >= 0; ) {
        head.append(part, 0, count);
      }
      return head.toString();
    }
  }

  /** The header's cells, those of unexpected columns too. */
  public List<String> headings() {
    return header.headings();
  }

  /** The headings of columns that the reader does not expect. */
  public List<String> unknownHeadings() {
    return IntStream.range(0, headings().size())
        .filter(index -> !headings().get(index).isEmpty() && !indexes.containsValue(index))
        .mapToObj(headings()::get)
        .toList();
  }

  /** What the file calls an expected column, if it has it. */
  public Optional<String> heading(String column) {
    int index = indexOf(column);
    return index < 0 ? Optional.empty() : Optional.of(headings().get(index));
  }

  /** The rows below the header, without blank ones and repeats of the header. */
  public List<Row> rows() {
    List<Row> rows = new ArrayList<>();
    forEach(rows::add);
    return rows;
  }

  /** Like {@link #rows}, without holding them all. */
  public void forEach(Consumer<Row> action) {
    forEach(header.format(), action);
  }

  private void forEach(CSVFormat format, Consumer<Row> action) {
    try (RowReader in = new RowReader(new InputStreamReader(content.open(), charset))) {
      in.skip(skipped);
      CSVParser parser = CSVParser.parse(in, format);
      Iterator<CSVRecord> records = parser.iterator();
      for (int line = header.line(); hasNext(records, in, line); ) {
        CSVRecord record = records.next();
        List<String> cells = Header.cells(record);
        if (!cells.equals(headings()) && !cells.stream().allMatch(String::isEmpty)) {
          action.accept(new Row(this, line, cells, Arrays.asList(record.values())));
        }
        line = header.line() + (int) parser.getCurrentLineNumber();
      }
    } catch (IOException e) {
      throw unreadable(source, e);
    }
  }

  private boolean hasNext(Iterator<CSVRecord> records, RowReader in, int line) {
    in.startRow();
    try {
      return records.hasNext();
    } catch (UncheckedIOException e) {
      if (in.isOverLimit()) {
        throw Header.tooLong(source, line);
      }
      throw new InvalidInputException(
          source + ":" + line + ": a quoted cell is not closed, or has text after its quote.", e);
    }
  }

  /** Whether it is no Unicode, so that what is not ASCII may have been misread. */
  public boolean isEncodingGuessed() {
    return !charset.name().contains("UTF");
  }

  /** An exception whose message starts with the file and the header's line. */
  public InvalidInputException error(String cause) {
    return error(header.line(), cause);
  }

  public InvalidInputException error(int line, String cause) {
    return new InvalidInputException(source + ":" + line + ": " + cause);
  }

  /** The parser drops the spaces around a cell without quotes, so this takes a pass of its own. */
  boolean isPadded(String column, int line) {
    return paddedLines.computeIfAbsent(column, this::findPadded).get(line);
  }

  private BitSet findPadded(String column) {
    BitSet lines = new BitSet();
    int index = indexOf(column);
    forEach(
        header.format().builder().setIgnoreSurroundingSpaces(false).get(),
        row -> {
          String cell = index < row.untrimmed().size() ? row.untrimmed().get(index) : "";
          lines.set(row.line(), !cell.equals(cell.strip()));
        });
    return lines;
  }

  int indexOf(String column) {
    Integer index = indexes.get(column);
    if (index == null) {
      throw new IllegalArgumentException("The reader did not name the column " + column);
    }
    return index;
  }

  Numbers numbers() {
    if (numbers == null) {
      Numbers seen = new Numbers();
      forEach(row -> row.cells().forEach(seen::observe));
      numbers = seen;
    }
    return numbers;
  }

  /** A sheet may have columns of its owner's, but a slip must not leave one of ours unread. */
  private void requireNoMisspelling(String heading, List<Column> columns) {
    for (Column column : columns) {
      if (indexOf(column.name()) < 0 && column.isMisspeltAs(heading)) {
        throw new InvalidInputException(
            "%s:%s: the column %s looks like a misspelling of %s. Correct it, or name it otherwise."
                .formatted(source, header.line(), Text.quote(heading), column.name()));
      }
    }
  }

  private int locate(Column column) {
    int found = -1;
    for (int i = 0; i < headings().size(); i++) {
      if (column.heading().test(headings().get(i))) {
        if (found >= 0) {
          throw new InvalidInputException(
              "%s:%s: both %s and %s could be the column %s. Keep one."
                  .formatted(
                      source,
                      header.line(),
                      Text.quote(headings().get(found)),
                      Text.quote(headings().get(i)),
                      column.name()));
        }
        found = i;
      }
    }
    return found;
  }
}
