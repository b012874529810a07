package org.ubipri.prisec.coap.context;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.cbor.CborWriter;
import org.ubipri.prisec.internal.json.Json;
import org.ubipri.prisec.internal.json.JsonValue;
import org.ubipri.prisec.internal.kdf.Hkdf;

/**
 * One end's stored form of a base context. The secret and its counter share a file, so that the
 * counter cannot be lost or left behind while the secret lives on.
 *
 * @param device the device's name in a server's record; null in a device's own
 */
record ContextRecord(@Nullable String device, Credentials credentials, long nextSequenceNumber) {
  private static final int SCHEMA_VERSION = 1;
  private static final int CHECKSUM_BYTES = 8;
  private static final HexFormat HEX = HexFormat.of();
  private static final JsonFactory JSON = new JsonFactory();

  static ContextRecord read(Path file) {
    JsonValue json = Json.read(file);
    if (json.has("schemaVersion")) {
      json.requireSchemaVersion(SCHEMA_VERSION);
    }
    json.allowKeys(
        "schemaVersion",
        "device",
        "cipher",
        "masterSecret",
        "masterSalt",
        "senderId",
        "recipientId",
        "idContext",
        "nextSequenceNumber",
        "checksum");
    String device = json.find("device").map(JsonValue::string).orElse(null);
    Credentials credentials = credentialsIn(json);
    if (device == null && !json.has("nextSequenceNumber") && !json.has("checksum")) {
      return new ContextRecord(null, credentials, 0);
    }
    long next = json.get("nextSequenceNumber").longInteger(0, Long.MAX_VALUE / 2);
    ContextRecord record = new ContextRecord(device, credentials, next);
    if (!json.get("checksum").string().equalsIgnoreCase(record.checksum())) {
      throw json.get("checksum")
          .error(
              "the file is damaged or was edited, so its counter cannot be trusted."
                  + " Enrol the device again for a new secret");
    }
    return record;
  }

  private static Credentials credentialsIn(JsonValue json) {
    Cipher cipher = json.get("cipher").as(Cipher::parse);
    byte[] secret = hex(json.get("masterSecret"));
    byte[] salt = json.find("masterSalt").map(ContextRecord::hex).orElse(new byte[0]);
    byte[] senderId = hex(json.get("senderId"));
    byte[] recipientId = hex(json.get("recipientId"));
    byte[] idContext = json.find("idContext").map(ContextRecord::hex).orElse(null);
    try {
      return Credentials.of(cipher, secret, salt, senderId, recipientId).withIdContext(idContext);
    } catch (InvalidInputException e) {
      throw json.error(String.valueOf(e.getMessage()));
    }
  }

  private static byte[] hex(JsonValue value) {
    String digits = value.string().strip();
    try {
      return HEX.parseHex(digits);
    } catch (IllegalArgumentException quotesTheSecret) {
      throw value.error("expected an even number of hexadecimal digits");
    }
  }

  /** Credentials that were never used are plain, so that any tool can read or write them. */
  byte[] toJson() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator out = JSON.createGenerator(bytes).useDefaultPrettyPrinter()) {
      out.writeStartObject();
      out.writeNumberField("schemaVersion", SCHEMA_VERSION);
      if (device != null) {
        out.writeStringField("device", device);
      }
      out.writeStringField("cipher", credentials.cipher().toString());
      out.writeStringField("masterSecret", HEX.formatHex(credentials.masterSecret()));
      out.writeStringField("masterSalt", HEX.formatHex(credentials.masterSalt()));
      out.writeStringField("senderId", HEX.formatHex(credentials.senderId()));
      out.writeStringField("recipientId", HEX.formatHex(credentials.recipientId()));
      byte[] idContext = credentials.idContext();
      if (idContext != null) {
        out.writeStringField("idContext", HEX.formatHex(idContext));
      }
      if (device != null || nextSequenceNumber > 0) {
        out.writeNumberField("nextSequenceNumber", nextSequenceNumber);
        out.writeStringField("checksum", checksum());
      }
      out.writeEndObject();
      out.writeRaw('\n');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Catches damage that leaves valid JSON, above all a lower counter. It reveals no secret. */
  String checksum() {
    byte[] idContext = credentials.idContext();
    CborWriter fields =
        new CborWriter()
            .array(idContext == null ? 7 : 8)
            .text("PRISEC-STORE-1")
            .text(Objects.requireNonNullElse(device, ""))
            .integer(credentials.cipher().coseId())
            .bytes(credentials.masterSalt())
            .bytes(credentials.senderId())
            .bytes(credentials.recipientId())
            .integer(nextSequenceNumber);
    if (idContext != null) {
      fields.bytes(idContext);
    }
    return HEX.formatHex(
        Hkdf.derive(credentials.masterSecret(), new byte[0], fields.toBytes(), CHECKSUM_BYTES));
  }
}
