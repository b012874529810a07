package org.ubipri.prisec.gateway.database;

import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells a running gateway what other processes have changed. */
public record Changes(Database database) {
  public enum Kind {
    DEVICE,
    /** New devices, which are not named: nobody has their secrets until a further change. */
    IMPORT,
    /** Named by the owner. */
    ROLES,
    /** Named by the device. */
    INBOX,
    /** Named by the device, as is the next: the commands that it fetches. */
    COMMAND,
    /** The commands that it is sent as requests. */
    CALL,
    TOKEN,
    POLICY
  }

  public long revision() {
    return database.number("SELECT revision FROM state");
  }

  /** {@code handle} is that of the credential of a device which still exists. */
  public record Change(Kind kind, String name, @Nullable String handle) {}

  /** Reads one at a time, since there may be very many. Call it inside a transaction. */
  void forEachSince(long revision, Consumer<Change> action) {
    database.forEach(
        """
        SELECT kind, name, (SELECT sender_id FROM devices WHERE id = name AND kind = 'DEVICE')
        FROM changes WHERE revision > ?
        """,
        row ->
            action.accept(
                new Change(Kind.valueOf(row.getString(1)), row.getString(2), row.getString(3))),
        revision);
  }

  public boolean hasAny(Kind kind) {
    return database.exists("SELECT 1 FROM changes WHERE kind = ?", kind.name());
  }

  /** Notes the devices that a WHERE clause picks, however many they are. */
  public void noteDevices(String where, Object... values) {
    database.update(
        """
        INSERT INTO changes (kind, name, revision)
        SELECT 'DEVICE', id, (SELECT revision FROM state) FROM devices %s
        ON CONFLICT (kind, name) DO UPDATE SET revision = excluded.revision
        """
            .formatted(where),
        values);
  }

  public void note(Kind kind, Collection<String> names) {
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
