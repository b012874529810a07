package org.ubipri.prisec.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Objects;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.Terminal;
import org.ubipri.prisec.coap.internal.grant.Signal;
import org.ubipri.prisec.error.RefusedException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.text.Text;
import tools.jackson.databind.node.ObjectNode;

/** Writes responses for a person or for a pipe, and turns errors into the command's failure. */
final class ResponsePrinter {
  private final OutputStream out = new FileOutputStream(FileDescriptor.out);
  private final boolean terminal = Terminal.isPresent();

  /** A pipe gets the exact bytes. A terminal gets text that cannot steer it. */
  void print(Response response, boolean endsLine) {
    try {
      if (terminal) {
        for (String line : response.getPayloadString().lines().toList()) {
          out.write((Text.printable(line) + System.lineSeparator()).getBytes(UTF_8));
        }
      } else {
        out.write(response.getPayload());
        if (endsLine) {
          out.write('\n');
        }
      }
    } catch (IOException e) {
      throw new UnavailableException("Standard output could not be written: " + e.getMessage(), e);
    }
  }

  static ObjectNode json(Response response, @Nullable Cipher cipher) {
    String text = response.getPayloadString();
    boolean isText = Arrays.equals(text.getBytes(UTF_8), response.getPayload());
    OptionSet options = response.getOptions();
    return JsonOutput.object()
        .put("code", response.getCode().toString())
        .put("cipher", Objects.toString(cipher, null))
        .put("contentFormat", options.hasContentFormat() ? options.getContentFormat() : null)
        .put("payload", isText ? text : null)
        .put("payloadHex", HexFormat.of().formatHex(response.getPayload()));
  }

  static void requireSuccess(Response response) {
    if (response.isSuccess()) {
      return;
    }
    boolean hasDetails = response.getOptions().isContentFormat(Signal.CONTENT_FORMAT);
    Signal signal = hasDetails ? Signal.decode(response.getPayload()) : null;
    if (signal != null && response.getCode() == ResponseCode.FORBIDDEN) {
      String ran = signal.hasRun() ? " The request had run by then." : "";
      throw new RefusedException("4.03: " + signal.refusal() + ran);
    }
    String diagnostic =
        hasDetails || response.getPayloadSize() == 0
            ? ""
            : ": " + Text.quote(response.getPayloadString());
    throw new UnavailableException("The server answered " + describe(response) + diagnostic + ".");
  }

  static String describe(Response response) {
    String name = response.getCode().name().replace('_', ' ').toLowerCase(Locale.ROOT);
    return response.getCode() + " (" + name.strip() + ")";
  }
}
