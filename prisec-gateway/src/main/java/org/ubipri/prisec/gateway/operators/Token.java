package org.ubipri.prisec.gateway.operators;

import java.security.SecureRandom;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Base64;
import java.util.Locale;
import org.apache.commons.codec.digest.DigestUtils;
import org.ubipri.prisec.internal.names.Names;

/** One that opens the admin API. Only its hash is kept. */
public record Token(String name, Scope role, Instant createdAt) {
  public enum Scope {
    ADMIN,
    READ_ONLY;

    public static Scope parse(String text) {
      return Names.parse("role", text, values());
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  static Token read(ResultSet row) throws SQLException {
    return new Token(
        row.getString("name"),
        Scope.parse(row.getString("role")),
        Instant.ofEpochMilli(row.getLong("created_at")));
  }

  static String newSecret() {
    byte[] bytes = new byte[32];
    new SecureRandom().nextBytes(bytes);
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  /** A secret is 256 random bits, so a fast hash without salt is enough. */
  static String hashOf(String secret) {
    return DigestUtils.sha256Hex(secret);
  }
}
