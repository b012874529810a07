package org.ubipri.prisec.gateway.queue;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.coap.exchange.Receipt;
import org.ubipri.prisec.gateway.database.Database;

/** Which requests have been stored, so that a copy is known even after its first was delivered. */
record Receipts(Database database) {
  /** Far longer than a client goes on asking about a request. */
  private static final Duration MEMORY = Duration.ofHours(1);

  record Entry(String device, Receipt receipt) {
    long word() {
      return receipt.number() / Long.SIZE;
    }

    long bit() {
      return 1L << (receipt.number() % Long.SIZE);
    }
  }

  boolean has(Entry it) {
    return database.exists(
        "SELECT 1 FROM queue_receipts WHERE device = ? AND series = ? AND word = ? AND (bits & ?) <> 0",
        it.device(),
        it.receipt().series(),
        it.word(),
        it.bit());
  }

  /** Returns for each whether it is new. */
  List<Boolean> add(List<Entry> entries, long now) {
    List<Boolean> added = new ArrayList<>();
    database.updateEach(
        """
        INSERT INTO queue_receipts (device, series, word, bits, used_at) VALUES (?, ?, ?, ?, ?)
        ON CONFLICT (device, series, word) DO UPDATE
        SET bits = queue_receipts.bits | excluded.bits, used_at = excluded.used_at
        WHERE (queue_receipts.bits & excluded.bits) = 0
        """,
        entries,
        it -> List.of(it.device(), it.receipt().series(), it.word(), it.bit(), now),
        rows -> added.add(rows != 0));
    return added;
  }

  void prune() {
    long before = database.now() - MEMORY.toMillis();
    if (database.exists("SELECT 1 FROM queue_receipts WHERE used_at < ?", before)) {
      database.change(
          () -> database.update("DELETE FROM queue_receipts WHERE used_at < ?", before));
    }
  }
}
