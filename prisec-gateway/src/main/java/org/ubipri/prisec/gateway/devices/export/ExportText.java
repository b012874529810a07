package org.ubipri.prisec.gateway.devices.export;

import java.util.HexFormat;
import java.util.Map;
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

  static String hex(byte[] bytes) {
    return HexFormat.of().formatHex(bytes);
  }
}
