package org.ubipri.prisec.gateway.inbox;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.ubipri.prisec.gateway.database.Changes;
import org.ubipri.prisec.gateway.database.Database;

/** The one value that waits for each device. */
public final class InboxTable {
  /** A value, with the number of its CoAP Content-Format. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Value(int contentFormat, byte[] content) {}

  private final Database database;
  private final Changes changes;

  public InboxTable(Database database, Changes changes) {
    this.database = database;
    this.changes = changes;
  }

  public Optional<Value> of(String device) {
    return database.first(
        "SELECT content_format, content FROM inbox WHERE device = ?",
        (row, n) ->
            new Value(row.getInt(1), Objects.requireNonNullElse(row.getBytes(2), new byte[0])),
        device);
  }

  public void put(String device, Value value) {
    clear(device);
    database.update(
        "INSERT INTO inbox (device, content_format, content) VALUES (?, ?, ?)",
        device,
        value.contentFormat(),
        value.content());
  }

  public void clear(String device) {
    database.update("DELETE FROM inbox WHERE device = ?", device);
    changes.note(Changes.Kind.INBOX, List.of(device));
  }
}
