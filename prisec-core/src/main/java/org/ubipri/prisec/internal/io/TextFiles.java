package org.ubipri.prisec.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.text.Redaction;
import org.ubipri.prisec.internal.text.Text;

/** Reads users' text files as editors and shells save them: in any Unicode encoding. */
public final class TextFiles {
  public static final int MAX_MEBIBYTES = 8;

  private TextFiles() {}

  /**
   * Reads a whole file, which may be a pipe.
   *
   * @throws InvalidInputException with the file and the cause
   */
  public static String read(Path file) {
    return decode(readBytes(file, MAX_MEBIBYTES), Text.printable(file.toString()));
  }

  /** Like {@link #read}, for a file that may be larger or in another encoding. */
  public static byte[] readBytes(Path file, int maxMebibytes) {
    int maxBytes = maxMebibytes << 20;
    String name = Text.printable(file.toString());
    if (!Files.exists(file) && Redaction.isFileContent(file.toString())) {
      throw new InvalidInputException(
          "No such file. Its name looks like a secret, and is not shown: put that in a file, and name the file.");
    }
    if (Files.isDirectory(file)) {
      throw new InvalidInputException(name + ": this is a folder, not a file.");
    }
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(maxBytes + 1);
      if (bytes.length > maxBytes) {
        throw new InvalidInputException(name + ": the file is over " + maxMebibytes + " MiB.");
      }
      return bytes;
    } catch (NoSuchFileException e) {
      throw new InvalidInputException(name + ": no such file.", e);
    } catch (AccessDeniedException e) {
      throw new InvalidInputException(name + ": permission denied.", e);
    } catch (IOException e) {
      String cause = Text.printable(String.valueOf(e.getMessage()));
      throw new InvalidInputException(name + ": cannot be read (" + cause + ").", e);
    }
  }

  /** Reads a resource that is packed beside a class. */
  public static String resource(Class<?> owner, String name) {
    try (InputStream in = owner.getResourceAsStream(name)) {
      if (in == null) {
        throw new NoSuchFileException(name);
      }
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new IllegalStateException("The build lacks its resource " + name, e);
    }
  }

  /** Decodes a file's bytes. Messages call it {@code name}. */
  public static String decode(byte[] bytes, String name) {
    Charset charset = unicodeOf(bytes, name);
    CharBuffer out = CharBuffer.allocate(bytes.length);
    boolean malformed = charset.newDecoder().decode(ByteBuffer.wrap(bytes), out, true).isError();
    String text = out.flip().toString();
    if (malformed) {
      long line = 1 + text.chars().filter(c -> c == '\n').count();
      int column = text.length() - text.lastIndexOf('\n');
      throw new InvalidInputException(
          name + ":" + line + ":" + column + ": not " + charset + " text. Save the file as UTF-8.");
    }
    return withoutMark(text);
  }

  /** Drops the byte order mark. Saving a file twice can leave two. */
  public static String withoutMark(String text) {
    return text.startsWith("\uFEFF") ? text.replaceFirst("^\uFEFF+", "") : text;
  }

  /** Which of UTF-8, UTF-16 and UTF-32 a text is in, by its first four bytes (RFC 4627, 3). */
  public static Charset unicodeOf(byte[] start, String name) {
    // Jackson takes no notice of a byte order mark in fewer bytes.
    byte[] four = {' ', ' ', ' ', ' '};
    System.arraycopy(start, 0, four, 0, Math.min(start.length, four.length));
    try (JsonParser parser = new JsonFactory().createParser(new ByteArrayInputStream(four))) {
      // It parses UTF-8 as bytes, and has a reader of its own only for UTF-32.
      if (parser.getInputSource() instanceof InputStreamReader reader) {
        return Charset.forName(reader.getEncoding());
      }
      return parser.getInputSource() instanceof Reader
          ? Charset.forName(four[0] == 0 ? "UTF-32BE" : "UTF-32LE")
          : UTF_8;
    } catch (IOException e) {
      throw new InvalidInputException(name + ": not text. Save the file as UTF-8.", e);
    }
  }
}
