package org.ubipri.prisec.gateway.counters;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.ubipri.prisec.internal.io.PrivateFiles;

/**
 * A number above every sequence number that the gateway has used, kept outside the database so that
 * no backup can take it back.
 *
 * @param stamp that of the last reservation, which the database also holds unless it is older
 */
public record HighWaterMark(long above, String stamp) {
  private static final Pattern FORM = Pattern.compile("prisec-mark-1 (\\d{1,18}) (\\S+) \\S+\n");

  /** Empty if the file is missing or damaged. */
  public static Optional<HighWaterMark> read(Path file) {
    String text;
    try {
      text = new String(Files.readAllBytes(file), UTF_8);
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw PrivateFiles.failure("read", file, e);
    }
    Matcher match = FORM.matcher(text);
    return match.matches()
        ? Optional.of(new HighWaterMark(Long.parseLong(match.group(1)), match.group(2)))
            .filter(mark -> mark.text().equals(text))
        : Optional.empty();
  }

  public void write(Path file) {
    PrivateFiles.createFolder(Objects.requireNonNull(file.getParent()));
    PrivateFiles.replace(file, text().getBytes(UTF_8));
  }

  private String text() {
    String content = "prisec-mark-1 " + above + " " + stamp;
    CRC32 checksum = new CRC32();
    checksum.update(content.getBytes(UTF_8));
    return content + " " + Long.toHexString(checksum.getValue()) + "\n";
  }
}
