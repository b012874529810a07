package org.ubipri.prisec.e2e.interop;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;

/** Writes the folder in which aiocoap keeps one end of an OSCORE context. */
public final class Aiocoap {
  private static final HexFormat HEX = HexFormat.of();

  private Aiocoap() {}

  public static String clientContext(Path folder, Credentials credentials) throws IOException {
    return write(folder, credentials, credentials.senderId(), credentials.recipientId());
  }

  static String serverContext(Path folder, Credentials credentials) throws IOException {
    return write(folder, credentials, credentials.recipientId(), credentials.senderId());
  }

  private static String write(Path parent, Credentials credentials, byte[] own, byte[] other)
      throws IOException {
    Path folder = Files.createTempDirectory(parent, "aiocoap");
    byte[] idContext = credentials.idContext();
    Files.writeString(
        folder.resolve("settings.json"),
        """
        {"algorithm": "%s", "sender-id_hex": "%s", "recipient-id_hex": "%s"%s}
        """
            .formatted(
                nameOf(credentials.cipher()),
                HEX.formatHex(own),
                HEX.formatHex(other),
                idContext == null
                    ? ""
                    : ", \"id-context_hex\": \"" + HEX.formatHex(idContext) + "\""));
    Files.writeString(
        folder.resolve("secret.json"),
        """
        {"secret_hex": "%s", "salt_hex": "%s"}
        """
            .formatted(
                HEX.formatHex(credentials.masterSecret()),
                HEX.formatHex(credentials.masterSalt())));
    return folder + "/";
  }

  private static String nameOf(Cipher cipher) {
    return switch (cipher.family()) {
      case AES -> "A" + cipher.keyBits() + "GCM";
      case CHACHA20 -> "ChaCha20/Poly1305";
      default -> cipher.toString();
    };
  }
}
