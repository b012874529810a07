package org.ubipri.prisec.gateway.audit;

import com.fasterxml.jackson.annotation.JsonValue;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.internal.names.Names;

/**
 * One line of the audit log. It never holds a payload or a secret.
 *
 * @param id rises with each event; 0 until it is stored
 * @param actor who made an admin change, or else {@code gateway}
 */
public record AuditEvent(
    long id, Instant time, Kind kind, String actor, @Nullable String device, String detail) {

  public static final String GATEWAY = "gateway";

  public enum Kind {
    ADMIN,
    DECISION,
    REFUSAL;

    public static Kind parse(String text) {
      return Names.parse("kind of event", text, values());
    }

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
