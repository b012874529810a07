package org.ubipri.prisec.gateway.store;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Tells a running gateway what other processes have changed. */
public final class Changes {
  public enum Kind {
    DEVICE,
    /** Named by the owner. */
    ROLES,
    /** Named by the device. */
    INBOX,
    TOKEN,
    POLICY
  }

  private final Database database;

  Changes(Database database) {
    this.database = database;
  }

  public long revision() {
    return database.number("SELECT revision FROM state");
  }

  public Set<String> since(long revision, Kind kind) {
    return new HashSet<>(
        database.list(
            // The concatenation keeps the planner on the index of revisions.
            "SELECT name FROM changes WHERE revision > ? AND kind || '' = ?",
            (row, n) -> row.getString(1),
            revision,
            kind.name()));
  }

  /** Notes the devices that a WHERE clause picks, however many they are. */
  void noteDevices(String where, Object... values) {
    database.update(
        """
        INSERT INTO changes (kind, name, revision)
        SELECT 'DEVICE', id, (SELECT revision FROM state) FROM devices %s
        ON CONFLICT (kind, name) DO UPDATE SET revision = excluded.revision
        """
            .formatted(where),
        values);
  }

  void note(Kind kind, Collection<String> names) {
    long revision = revision();
    database.updateEach(
        """
        INSERT INTO changes (kind, name, revision) VALUES (?, ?, ?)
        ON CONFLICT (kind, name) DO UPDATE SET revision = excluded.revision
        """,
        names,
        name -> List.of(kind.name(), name, revision));
  }
}
