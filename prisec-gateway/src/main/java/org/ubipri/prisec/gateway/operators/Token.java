package org.ubipri.prisec.gateway.operators;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Locale;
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

  /** A token is 256 random bits, so a fast hash without salt is enough. */
  public static String hashOf(String secret) {
    try {
      byte[] hash = MessageDigest.getInstance("SHA-256").digest(secret.getBytes(UTF_8));
      return HexFormat.of().formatHex(hash);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256", e);
    }
  }
}
