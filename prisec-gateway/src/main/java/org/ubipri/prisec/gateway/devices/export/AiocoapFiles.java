package org.ubipri.prisec.gateway.devices.export;

import java.util.Map;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.error.InvalidInputException;

/** The credentials file of aiocoap, and the folder of the OSCORE context that it points to. */
final class AiocoapFiles {
  /** aiocoap sends in the clear to a URI that no pattern matches, so this one matches all. */
  private static final String EVERY_URI = "*";

  private AiocoapFiles() {}

  static Map<String, String> of(Credentials credentials, String folder) {
    Map<String, ?> entry =
        Map.of("oscore", Map.of("basedir", folder.replaceAll("/*$", "") + "/context/"));
    return Map.of(
        ExportText.MAIN_FILE,
        ExportText.json(Map.of(EVERY_URI, entry)),
        "context/settings.json",
        ExportText.json(
            Map.of(
                "algorithm", nameOf(credentials.cipher()),
                "kdf-hashfun", "sha256",
                "sender-id_hex", ExportText.hex(credentials.senderId()),
                "recipient-id_hex", ExportText.hex(credentials.recipientId()))),
        "context/secret.json",
        ExportText.json(
            Map.of(
                "secret_hex", ExportText.hex(credentials.masterSecret()),
                "salt_hex", ExportText.hex(credentials.masterSalt()))));
  }

  private static String nameOf(Cipher cipher) {
    return switch (cipher) {
      case AES_128_GCM, AES_192_GCM, AES_256_GCM -> "A" + cipher.keyBits() + "GCM";
      case CHACHA20_POLY1305 -> "ChaCha20/Poly1305";
      case AES_CCM_16_64_128, AES_CCM_16_64_256 -> cipher.toString();
      default ->
          throw new InvalidInputException(
              "aiocoap has no "
                  + cipher
                  + ". Rotate the device to ChaCha20-Poly1305 or AES first.");
    };
  }
}
