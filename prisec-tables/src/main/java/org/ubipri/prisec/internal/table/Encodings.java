package org.ubipri.prisec.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.Optional;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.io.TextFiles;

/** Decodes what spreadsheets save: UTF-8, UTF-16 or UTF-32, else Western Windows text. */
final class Encodings {
  private Encodings() {}

  static String decode(byte[] bytes, String source) {
    String start = HexFormat.of().formatHex(bytes, 0, Math.min(4, bytes.length));
    if (start.equals("504b0304") || start.equals("d0cf11e0")) {
      throw new InvalidInputException(source + ": this is a workbook. Save its sheet as CSV.");
    }
    Optional<Charset> evident = TextFiles.evidentCharset(bytes);
    Charset charset = evident.orElse(UTF_8);
    String text;
    try {
      text = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      if (evident.isPresent()) {
        throw new InvalidInputException(
            source + ": starts as " + charset + " text, but is damaged. Save it again as CSV.", e);
      }
      text = new String(bytes, Charset.forName("windows-1252"));
    }
    return TextFiles.withoutMark(text);
  }
}
