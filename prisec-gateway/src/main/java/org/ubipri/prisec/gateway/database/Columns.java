package org.ubipri.prisec.gateway.database;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.policy.AccessLevel;

/** Converts values that may be absent to and from their columns. */
public final class Columns {
  private Columns() {}

  public static @Nullable String text(@Nullable Object value) {
    return value == null ? null : value.toString();
  }

  public static @Nullable Long millis(@Nullable Instant time) {
    return time == null ? null : time.toEpochMilli();
  }

  public static @Nullable Instant instant(ResultSet row, String column) throws SQLException {
    long millis = row.getLong(column);
    return row.wasNull() ? null : Instant.ofEpochMilli(millis);
  }

  public static @Nullable AccessLevel level(ResultSet row, String column) throws SQLException {
    String text = row.getString(column);
    return text == null ? null : AccessLevel.parse(text);
  }
}
