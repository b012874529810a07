package org.ubipri.prisec.cli.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.io.PrivateFiles;
import org.ubipri.prisec.internal.text.Text;
import picocli.CommandLine.Option;

/** The options that give a body and its type. */
public final class PayloadOptions {
  private static final int MAX_CONTENT_FORMAT = 0xFFFF;

  @Option(names = "--payload", paramLabel = "TEXT", description = "The body, as text.")
  private @Nullable String payload;

  @Option(
      names = "--payload-file",
      paramLabel = "FILE",
      description = "Read the body from a file, or with - from standard input.")
  private @Nullable Path payloadFile;

  @Option(
      names = "--content-format",
      paramLabel = "TYPE",
      description = "The body's media type or number. With --payload it is text/plain.")
  private @Nullable String contentFormat;

  public boolean isGiven() {
    return payload != null || payloadFile != null;
  }

  /** The Content-Format's number, or -1 if there is none. */
  public int format() {
    return contentFormat != null || payload != null
        ? formatNumber(contentFormat)
        : MediaTypeRegistry.UNDEFINED;
  }

  /** Empty if none is given. No more of a file is read than the limit. */
  public byte[] body(int maxBytes) {
    if (payloadFile == null) {
      return Objects.requireNonNullElse(payload, "").getBytes(UTF_8);
    }
    if (payload != null) {
      throw new InvalidInputException("Give --payload or --payload-file, not both.");
    }
    try (InputStream in =
        payloadFile.toString().equals("-") ? System.in : Files.newInputStream(payloadFile)) {
      byte[] body = in.readNBytes(maxBytes + 1);
      if (body.length > maxBytes) {
        throw new InvalidInputException(
            "A payload has at most "
                + (maxBytes < 1 << 20 ? maxBytes + " bytes." : (maxBytes >> 20) + " MiB."));
      }
      return body;
    } catch (IOException e) {
      throw new InvalidInputException(
          String.valueOf(PrivateFiles.failure("read", payloadFile, e).getMessage()), e);
    }
  }

  private static int formatNumber(@Nullable String name) {
    if (name == null) {
      return MediaTypeRegistry.TEXT_PLAIN;
    }
    int number = name.matches("\\d{1,5}") ? Integer.parseInt(name) : MediaTypeRegistry.parse(name);
    if (number < 0 || number > MAX_CONTENT_FORMAT) {
      throw new InvalidInputException(
          "Unknown content format "
              + Text.quote(name)
              + ". Give a type such as application/json, or its number.");
    }
    return number;
  }
}
