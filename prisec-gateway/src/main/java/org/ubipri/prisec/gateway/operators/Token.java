package org.ubipri.prisec.gateway.operators;

import java.time.Instant;
import java.util.Locale;
import org.ubipri.prisec.gateway.common.Sha256;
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
  static String hashOf(String secret) {
    return Sha256.hexOf(secret);
  }
}
