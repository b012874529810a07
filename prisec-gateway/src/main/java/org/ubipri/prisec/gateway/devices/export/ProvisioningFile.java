package org.ubipri.prisec.gateway.devices.export;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.zip.CRC32;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.error.InvalidInputException;

/**
 * The line that the C client's {@code prisec_provision} takes. It is no C source, since a secret in
 * firmware would restart its counter with every upload.
 */
final class ProvisioningFile {
  private static final byte VERSION = 1;
  private static final int RECORD_BYTES = 49;
  private static final int ID_BYTES = 6;
  private static final int SECRET_BYTES = 32;

  private ProvisioningFile() {}

  static Map<String, String> of(Credentials credentials) {
    Cipher cipher = credentials.cipher();
    if (cipher.family() == Cipher.Family.RC6 || cipher.family() == Cipher.Family.TWOFISH) {
      throw new InvalidInputException(
          "The C client has no "
              + cipher
              + ". Rotate the device to a cipher in its firmware, such as ChaCha20-Poly1305.");
    }
    byte[] secret = credentials.masterSecret();
    if (secret.length != SECRET_BYTES
        || credentials.masterSalt().length > 0
        || credentials.recipientId().length > 0
        || credentials.idContext() != null) {
      throw new InvalidInputException(
          "The C client takes a 32-byte secret, and no salt, recipient id or ID Context.");
    }
    byte[] senderId = credentials.senderId();
    byte[] line = new byte[RECORD_BYTES];
    ByteBuffer fields = ByteBuffer.wrap(line).put(VERSION).put((byte) 0);
    fields.putInt(cipher.coseId()).put((byte) senderId.length);
    fields.put(Arrays.copyOf(senderId, ID_BYTES)).put(secret);
    CRC32 checksum = new CRC32();
    checksum.update(line, 0, fields.position());
    fields.putInt((int) checksum.getValue());
    return Map.of("provisioning.txt", ExportText.hex(line) + "\n");
  }
}
