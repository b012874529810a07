package org.ubipri.prisec.gateway.devices.export;

import java.util.Map;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.error.InvalidInputException;

/** The files of libcoap's option {@code -E}, as coap-oscore-conf(5) describes them. */
final class LibcoapFiles {
  private LibcoapFiles() {}

  static Map<String, String> of(Credentials credentials) {
    // It also names AES-CCM-16-64-256, but derives only 16 bytes of any key.
    if (credentials.cipher() != Cipher.AES_CCM_16_64_128) {
      throw new InvalidInputException(
          ExportText.needsDefaultCipher("libcoap runs", credentials.cipher()));
    }
    String settings =
        """
        # Always name the counter's file too, or each run would repeat nonces:
        #   coap-client-openssl -E oscore.conf,oscore.seq coap://GATEWAY/PATH
        master_secret,hex,"%s"
        sender_id,hex,"%s"
        recipient_id,hex,"%s"
        aead_alg,integer,%d
        """
            .formatted(
                ExportText.hex(credentials.masterSecret()),
                ExportText.hex(credentials.senderId()),
                ExportText.hex(credentials.recipientId()),
                credentials.cipher().coseId());
    return Map.of("oscore.conf", settings, "oscore.seq", "0\n");
  }
}
