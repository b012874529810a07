package org.ubipri.prisec.gateway.devices.export;

import java.util.HexFormat;
import java.util.Map;
import org.ubipri.prisec.cipher.Cipher;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** What the formats of an export share. */
final class ExportText {
  static final String MAIN_FILE = "credentials.json";

  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(
              SerializationFeature.INDENT_OUTPUT, SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
          .build();

  private ExportText() {}

  static String json(Map<String, ?> members) {
    return JSON.writeValueAsString(members) + "\n";
  }

  /** Why a program that has only OSCORE's default cipher gets no file, and what to do. */
  static String needsDefaultCipher(String programDoes, Cipher base) {
    return "%s only AES-CCM-16-64-128, and the device's base cipher is %s. Change it with 'prisec device rotate ID --cipher AES-CCM-16-64-128', which ends its present secret. Where its floor is over 128 bits, it also needs --accept-key-bits 128."
        .formatted(programDoes, base);
  }

  static String hex(byte[] bytes) {
    return HexFormat.of().formatHex(bytes);
  }
}
