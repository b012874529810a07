package org.ubipri.prisec.gateway.queue;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.keys.SealedRows;
import org.ubipri.prisec.gateway.keys.Vault;

/** The queued messages, as the keyring is concerned with them. */
public record SealedMessages(Database database) implements SealedRows {
  private static final int PAGE = 2000;
  private static final int PAGE_BYTES = 4 << 20;

  @Override
  public String name() {
    return "content";
  }

  @Override
  public String holders() {
    return "queued messages";
  }

  @Override
  public List<Row> page(String after) {
    List<Row> rows = new ArrayList<>();
    LongAdder bytes = new LongAdder();
    database.forEach(
        "SELECT id, sealed_under, size FROM queue WHERE id > ? ORDER BY id LIMIT ?",
        row -> {
          if (bytes.sum() < PAGE_BYTES) {
            rows.add(new Row(row.getString(1), row.getString(2)));
            bytes.add(row.getLong(3));
          }
        },
        after.isEmpty() ? 0 : Long.parseLong(after),
        PAGE);
    return rows;
  }

  @Override
  public List<UnavailableException> reseal(List<String> ids, Vault vault) {
    MessageSeal seal = new MessageSeal(vault);
    MessageSeal.Opener opener = new MessageSeal.Opener();
    List<UnavailableException> failures = new ArrayList<>();
    List<List<?>> rows = new ArrayList<>();
    database.preferIndexes();
    database.forEach(
        "SELECT id, device, route, content FROM queue WHERE id IN (%s)"
            .formatted(Database.marks(ids.size())),
        row -> {
          Lane lane = Lane.read(row);
          long id = row.getLong("id");
          try {
            byte[] message = opener.open(vault, lane, Lanes.contentOf(row));
            rows.add(List.of(seal.seal(lane, message), seal.sealedUnder(), id));
          } catch (UnavailableException e) {
            failures.add(
                new UnavailableException("Queued message " + id + ": " + e.getMessage(), e));
          }
        },
        ids.stream().map(Long::valueOf).toArray());
    database.updateEach(
        "UPDATE queue SET content = ?, sealed_under = ? WHERE id = ?", rows, row -> row);
    return failures;
  }
}
