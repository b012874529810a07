package org.ubipri.prisec.gateway.config.live;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.gateway.database.Changes;
import org.ubipri.prisec.gateway.database.Database;

/** The policy that was applied, and so holds in place of the settings file's. */
public record PolicyTable(Database database, Changes changes) {
  /** {@code definition} is a built-in policy's dated name, or a policy file's text. */
  public record Applied(String definition, String by, Instant at) {}

  public Optional<Applied> get() {
    return database.first(
        "SELECT definition, applied_by, applied_at FROM policy",
        (row, n) ->
            new Applied(row.getString(1), row.getString(2), Instant.ofEpochMilli(row.getLong(3))));
  }

  public void put(Applied policy) {
    clear();
    database.update(
        "INSERT INTO policy (definition, applied_by, applied_at) VALUES (?, ?, ?)",
        policy.definition(),
        policy.by(),
        policy.at().toEpochMilli());
  }

  public void clear() {
    database.update("DELETE FROM policy");
    changes.note(Changes.Kind.POLICY, List.of(""));
  }
}
