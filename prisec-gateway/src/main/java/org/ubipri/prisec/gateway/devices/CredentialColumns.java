package org.ubipri.prisec.gateway.devices;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.ubipri.prisec.cipher.Cipher;

/** How a credential lies in a device's row. */
final class CredentialColumns {
  static final List<String> NAMES =
      List.of(
          "cipher",
          "sender_id",
          "sealed_secret",
          "secret_state",
          "secret_since",
          "recipient_id",
          "secret_bits",
          "sequence_offset",
          "bare_id",
          "device_key",
          "server_key");

  private CredentialColumns() {}

  static List<?> valuesOf(Credential credential) {
    OscoreCredential oscore = credential instanceof OscoreCredential it ? it : null;
    OscoreCredential.Own own = oscore == null ? null : oscore.own();
    return Arrays.asList(
        Objects.toString(credential.cipher(), ""),
        credential.handle(),
        credential.sealed(),
        credential.state().name(),
        credential.since().toEpochMilli(),
        oscore == null ? "" : oscore.recipientId(),
        credential.isOwn() ? credential.bits() : null,
        own == null ? null : own.offset(),
        own == null || own.idContext() == null ? null : credential.identity(),
        own == null ? null : own.deviceKey(),
        own == null ? null : own.serverKey());
  }

  static Credential read(ResultSet row) throws SQLException {
    String handle = row.getString("sender_id");
    String sealed = row.getString("sealed_secret");
    Credential.State state = Credential.State.valueOf(row.getString("secret_state"));
    Instant since = Instant.ofEpochMilli(row.getLong("secret_since"));
    int bits = row.getInt("secret_bits");
    if (PskCredential.isHandle(handle)) {
      return new PskCredential(PskCredential.identityIn(handle), bits, sealed, state, since);
    }
    return new OscoreCredential(
        Cipher.parse(row.getString("cipher")),
        OscoreCredential.bareIdIn(handle),
        row.getString("recipient_id"),
        bits == 0
            ? null
            : new OscoreCredential.Own(
                bits,
                OscoreCredential.idContextIn(handle),
                row.getLong("sequence_offset"),
                row.getString("device_key"),
                row.getString("server_key")),
        sealed,
        state,
        since);
  }
}
