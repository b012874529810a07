package org.ubipri.prisec.gateway.queue;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.ubipri.prisec.gateway.database.Database;

/**
 * Keeps the sums of lanes and routes in step with the messages. Every change to a message's state
 * goes through here, inside a write.
 */
final class Sums {
  private static final class Change {
    long waiting;
    long aside;
    long bytes;

    void add(long moreWaiting, long moreAside, long moreBytes) {
      waiting += moreWaiting;
      aside += moreAside;
      bytes += moreBytes;
    }
  }

  private final Map<Lane, Change> lanes = new HashMap<>();
  private final Map<String, Change> routes = new HashMap<>();

  void add(Lane lane, long waiting, long aside, long bytes) {
    lanes.computeIfAbsent(lane, it -> new Change()).add(waiting, aside, bytes);
    routes.computeIfAbsent(lane.route(), it -> new Change()).add(waiting, aside, bytes);
  }

  /** A lane that gains a waiting message falls due, unless it is being served or is backing off. */
  void write(Database database, long now) {
    database.updateEach(
        """
        INSERT INTO queue_lanes (device, route, bytes, due_at) VALUES (?, ?, ?, ?)
        ON CONFLICT (device, route) DO UPDATE
        SET bytes = queue_lanes.bytes + excluded.bytes, due_at = coalesce(queue_lanes.due_at, excluded.due_at)
        """,
        lanes.entrySet(),
        it ->
            Arrays.asList(
                it.getKey().device(),
                it.getKey().route(),
                it.getValue().bytes,
                it.getValue().waiting > 0 ? now : null));
    database.updateEach(
        """
        INSERT INTO queue_routes (route, waiting, aside, bytes) VALUES (?, ?, ?, ?)
        ON CONFLICT (route) DO UPDATE
        SET waiting = queue_routes.waiting + excluded.waiting, aside = queue_routes.aside + excluded.aside,
          bytes = queue_routes.bytes + excluded.bytes
        """,
        routes.entrySet(),
        it ->
            List.of(it.getKey(), it.getValue().waiting, it.getValue().aside, it.getValue().bytes));
  }
}
