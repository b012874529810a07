package org.ubipri.prisec.coap.context;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.ubipri.prisec.internal.io.PrivateFiles;

/**
 * A copy of a credentials file's counter, beside that file. A client without grants is not paced,
 * so the clock alone would not cover its numbers if the file were put back from a backup.
 */
final class CounterMark {
  private static final Pattern FORM = Pattern.compile("(\\d{1,13}) (\\p{XDigit}+)\n");

  private final Path file;
  private final Credentials credentials;

  CounterMark(Path credentialsFile, Credentials credentials) {
    this.file = credentialsFile.resolveSibling(credentialsFile.getFileName() + ".mark");
    this.credentials = credentials;
  }

  /** Returns 0 if it is missing, damaged, or was left by another secret. */
  long read() {
    Matcher mark;
    try {
      mark = FORM.matcher(new String(Files.readAllBytes(file), US_ASCII));
    } catch (NoSuchFileException e) {
      return 0;
    } catch (IOException e) {
      throw PrivateFiles.failure("read", file, e);
    }
    long number = mark.matches() ? Long.parseLong(mark.group(1)) : 0;
    return number > 0 && checksumOf(number).equals(mark.group(2)) ? number : 0;
  }

  void write(long number) {
    PrivateFiles.replace(file, (number + " " + checksumOf(number) + "\n").getBytes(US_ASCII));
  }

  private String checksumOf(long number) {
    return new ContextRecord(null, credentials, number).checksum();
  }
}
