package org.ubipri.prisec.gateway.queue;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Receipt;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.database.Database;

/** Stores messages: each once, and only while its route and its device have room. */
record Intake(Database database) {
  /** About what a row, its seal and its entries in indexes add to a message. */
  static final int ROW_BYTES = 256;

  enum Result {
    STORED,
    /** It had been stored before. */
    COPY,
    NO_ROOM
  }

  /** A message on its way in. */
  static final class Entrant {
    private final Lane lane;
    private final GatewayConfig.Queue bounds;
    private final Receipts.@Nullable Entry receipt;
    private final long receivedAt;
    private final byte[] message;
    private Result result = Result.NO_ROOM;

    Entrant(
        String route,
        GatewayConfig.Queue bounds,
        QueuedMessage message,
        @Nullable Receipt receipt) {
      this.lane = new Lane(message.sender().peer().device(), route);
      this.bounds = bounds;
      this.receipt = receipt == null ? null : new Receipts.Entry(lane.device(), receipt);
      this.receivedAt = message.sender().receivedAt().toEpochMilli();
      this.message = message.encode();
    }

    long size() {
      return (long) message.length + ROW_BYTES;
    }

    /** It holds only once the transaction has committed. */
    Result result() {
      return result;
    }
  }

  /** Call it inside a write. */
  void store(List<Entrant> batch, MessageSeal seal, long now) {
    findRoom(batch);
    findCopies(batch, now);
    List<Entrant> stored = batch.stream().filter(it -> it.result == Result.STORED).toList();
    database.updateEach(
        """
        INSERT INTO queue (device, route, received_at, expires_at, size, sealed_under, content)
        VALUES (?, ?, ?, ?, ?, ?, ?)
        """,
        stored,
        it ->
            List.of(
                it.lane.device(),
                it.lane.route(),
                it.receivedAt,
                now + it.bounds.maxAge().toMillis(),
                it.size(),
                seal.sealedUnder(),
                seal.seal(it.lane, it.message)));
    Sums sums = new Sums();
    stored.forEach(it -> sums.add(it.lane, 1, 0, it.size()));
    sums.write(database, now);
  }

  /**
   * A device may add a message while it holds no more than would then be left. So n greedy devices
   * get equal shares, and leave one more for the others.
   */
  private void findRoom(List<Entrant> batch) {
    Map<String, Long> used = new HashMap<>();
    Map<Lane, Long> held = new HashMap<>();
    Map<Lane, Long> added = new HashMap<>();
    for (Entrant it : batch) {
      long before = used.computeIfAbsent(it.lane.route(), this::usedBy);
      long left = it.bounds.maxBytes() - before - it.size();
      // No device holds more than all do, so its own row is read only past the half.
      if (before <= left
          || held.computeIfAbsent(it.lane, this::heldBy) + added.getOrDefault(it.lane, 0L)
              <= left) {
        it.result = Result.STORED;
        used.put(it.lane.route(), before + it.size());
        added.merge(it.lane, it.size(), Long::sum);
      }
    }
  }

  private long usedBy(String route) {
    return database.number(
        "SELECT coalesce(max(bytes), 0) FROM queue_routes WHERE route = ?", route);
  }

  private long heldBy(Lane lane) {
    return database.number(
        "SELECT coalesce(max(bytes), 0) FROM queue_lanes WHERE device = ? AND route = ?",
        lane.device(),
        lane.route());
  }

  private void findCopies(List<Entrant> batch, long now) {
    Receipts receipts = new Receipts(database);
    List<Entrant> named =
        batch.stream().filter(it -> it.receipt != null && it.result == Result.STORED).toList();
    List<Boolean> isNew =
        receipts.add(named.stream().map(it -> Objects.requireNonNull(it.receipt)).toList(), now);
    for (int i = 0; i < named.size(); i++) {
      named.get(i).result = isNew.get(i) ? Result.STORED : Result.COPY;
    }
    for (Entrant it : batch) {
      // A refusal would make its device send it once more, as a new message.
      if (it.result == Result.NO_ROOM && it.receipt != null && receipts.has(it.receipt)) {
        it.result = Result.COPY;
      }
    }
  }
}
