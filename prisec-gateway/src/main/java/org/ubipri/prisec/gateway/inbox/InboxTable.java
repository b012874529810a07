package org.ubipri.prisec.gateway.inbox;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.database.Changes;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.keys.Keys;
import org.ubipri.prisec.gateway.keys.SealedRows;
import org.ubipri.prisec.gateway.keys.Vault;
import org.ubipri.prisec.gateway.requests.Payload;
import org.ubipri.prisec.internal.table.Row;
import org.ubipri.prisec.internal.text.Text;

/** The one value that waits for each device. It is sealed, since it may be a command or a key. */
public record InboxTable(Database database, Changes changes, Keys keys) implements SealedRows {
  /** Values of the default largest size then come to 4 MiB. */
  private static final int PAGE = 64;

  /** {@code key} is null for a value in the clear, which no start has sealed yet. */
  private record Stored(Payload content, @Nullable String key) {}

  public Optional<Payload> of(String device) {
    return stored(device).map(it -> open(device, it, keys::vaultFor));
  }

  /** Call it inside a write, as the next. */
  public void put(String device, Payload value) {
    clear(device);
    write(device, value, keys.vault());
  }

  public void clear(String device) {
    database.update("DELETE FROM inbox WHERE device = ?", device);
    changes.note(Changes.Kind.INBOX, List.of(device));
  }

  @Override
  public String name() {
    return "inboxes";
  }

  @Override
  public List<Row> page(String after) {
    return database.list(
        "SELECT device, coalesce(sealed_under, '') FROM inbox WHERE device > ? ORDER BY device LIMIT ?",
        (row, n) -> new Row(row.getString(1), row.getString(2)),
        after,
        PAGE);
  }

  /** One at a time, since each may have megabytes. */
  @Override
  public List<UnavailableException> reseal(List<String> devices, Vault vault) {
    List<UnavailableException> failures = new ArrayList<>();
    for (String device : devices) {
      Optional<Stored> old = stored(device);
      Optional<Payload> value;
      try {
        value = old.map(it -> open(device, it, key -> vault));
      } catch (UnavailableException e) {
        failures.add(e);
        continue;
      }
      value.ifPresent(it -> write(device, it, vault));
    }
    return failures;
  }

  private Optional<Stored> stored(String device) {
    return database.first(
        "SELECT content_format, content, sealed_under FROM inbox WHERE device = ?",
        (row, n) ->
            new Stored(
                new Payload(
                    row.getInt(1), Objects.requireNonNullElse(row.getBytes(2), new byte[0])),
                row.getString(3)),
        device);
  }

  private static Payload open(String device, Stored stored, Function<String, Vault> vaults) {
    Payload it = stored.content();
    String key = stored.key();
    return key == null
        ? it
        : new Payload(
            it.format(),
            vaults
                .apply(key)
                .open(it::bytes, placeOf(device, it), () -> "The inbox of " + Text.quote(device)));
  }

  private void write(String device, Payload value, Vault vault) {
    database.update(
        """
        INSERT INTO inbox (device, content_format, content, sealed_under) VALUES (?, ?, ?, ?)
        ON CONFLICT (device) DO UPDATE
        SET content = excluded.content, sealed_under = excluded.sealed_under
        """,
        device,
        value.format(),
        vault.seal(value.bytes(), placeOf(device, value)),
        vault.sealingKey());
  }

  private static String placeOf(String device, Payload value) {
    return "prisec-gateway-inbox-1/" + value.format() + "/" + device;
  }
}
