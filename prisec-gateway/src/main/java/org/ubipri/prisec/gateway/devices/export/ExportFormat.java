package org.ubipri.prisec.gateway.devices.export;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.common.Labels;
import org.ubipri.prisec.internal.names.Names;

/** What an export writes: one client's files, and perhaps the same secret for Wireshark. */
public record ExportFormat(CredentialFormat client, boolean withWireshark) {
  private static final String WIRESHARK = "wireshark";

  public static List<String> names() {
    return Stream.concat(
            Stream.of(CredentialFormat.values()).map(Object::toString), Stream.of(WIRESHARK))
        .toList();
  }

  /** Reads names that are separated by commas, such as {@code libcoap,wireshark}. */
  public static ExportFormat parse(String text) {
    List<String> named = new ArrayList<>();
    for (String name : Labels.split(text).isEmpty() ? List.of(text) : Labels.split(text)) {
      named.add(Names.parse("format", name, names().toArray(String[]::new)));
    }
    boolean withWireshark = named.removeIf(WIRESHARK::equals);
    if (named.isEmpty()) {
      throw new InvalidInputException(
          "Every export makes a new secret, which the device needs too. Name its format as well, as in 'libcoap,wireshark'.");
    } else if (named.stream().distinct().count() > 1) {
      throw new InvalidInputException(
          "Name one client's format, since two holders of a secret would reuse nonces.");
    }
    return new ExportFormat(CredentialFormat.parse(named.get(0)), withWireshark);
  }

  /** The C client's firmware derives its keys for an empty server id. */
  boolean takesServerId() {
    return client != CredentialFormat.C;
  }

  Map<String, String> files(Credentials credentials, String folder) {
    Map<String, String> files = new HashMap<>(client.files(credentials, folder));
    if (withWireshark) {
      files.put("oscore_contexts", wiresharkRow(credentials));
    }
    return files;
  }

  /** A row of Wireshark's table of OSCORE contexts, which has this one algorithm. */
  private static String wiresharkRow(Credentials credentials) {
    if (credentials.cipher() != Cipher.AES_CCM_16_64_128) {
      throw new InvalidInputException(
          ExportText.needsDefaultCipher("Wireshark decrypts", credentials.cipher()));
    }
    // An export has neither a salt nor an ID Context.
    return "\"%s\",\"%s\",\"%s\",\"\",\"\",\"AES-CCM-16-64-128 (CCM*)\"\n"
        .formatted(
            ExportText.hex(credentials.senderId()),
            ExportText.hex(credentials.recipientId()),
            ExportText.hex(credentials.masterSecret()));
  }

  @Override
  public String toString() {
    return withWireshark ? client + "," + WIRESHARK : client.toString();
  }
}
