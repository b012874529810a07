package org.ubipri.prisec.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.Optional;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.io.TextFiles;

/** Tells what spreadsheets save: UTF-8, UTF-16 or UTF-32, else Western Windows text. */
final class Encodings {
  private Encodings() {}

  static Charset of(Sheet.Content content, String source) throws IOException {
    byte[] first;
    try (InputStream in = content.open()) {
      first = in.readNBytes(4);
    }
    String start = HexFormat.of().formatHex(first);
    if (start.equals("504b0304") || start.equals("d0cf11e0")) {
      throw new InvalidInputException(source + ": this is a workbook. Save its sheet as CSV.");
    }
    Optional<Charset> evident = TextFiles.evidentCharset(first);
    Charset charset = evident.orElse(UTF_8);
    try (Reader strict = new InputStreamReader(content.open(), charset.newDecoder())) {
      strict.transferTo(Writer.nullWriter());
      return charset;
    } catch (CharacterCodingException e) {
      if (evident.isPresent()) {
        throw new InvalidInputException(
            source + ": starts as " + charset + " text, but is damaged. Save it again as CSV.", e);
      }
      return Charset.forName("windows-1252");
    }
  }
}
