package org.ubipri.prisec.gateway.commands.mqtt;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.forwarding.mqtt.BrokerLink;
import org.ubipri.prisec.gateway.replicas.Deployment;

/**
 * Which replica has the session with the broker, and which of its messages are commands already.
 */
public record TurnTable(Database database, Deployment deployment) {
  /**
   * The right to connect once. A later turn ends it, so a replica that was frozen with a message in
   * hand cannot make a command of it after another has.
   *
   * @param filter what the session was last subscribed to
   * @param caughtUpAt when a replica last had all of its messages
   */
  record Turn(long number, String clientId, @Nullable String filter, Instant caughtUpAt) {}

  /** Empty while a running replica has the session. */
  Optional<Turn> take() {
    return deployment.isExpelled() || isAnothers()
        ? Optional.empty()
        : database.write(this::takeIfFree);
  }

  private Optional<Turn> takeIfFree() {
    if (isAnothers()) {
      return Optional.empty();
    }
    return database.first(
        """
        INSERT INTO mqtt_session (id, client_id, holder, turn) VALUES (1, ?, ?, 1)
        ON CONFLICT (id) DO UPDATE SET holder = excluded.holder, turn = mqtt_session.turn + 1
        RETURNING turn, client_id, topic_filter, caught_up_at
        """,
        (row, n) ->
            new Turn(
                row.getLong(1),
                row.getString(2),
                row.getString(3),
                Instant.ofEpochMilli(row.getLong(4))),
        BrokerLink.newClientId(),
        deployment.replicaId());
  }

  private boolean isAnothers() {
    return database
        .first(
            "SELECT holder FROM mqtt_session WHERE holder <> ?",
            (row, n) -> row.getString(1),
            deployment.replicaId())
        .filter(deployment::isRunning)
        .isPresent();
  }

  boolean lasts(Turn turn) {
    return !deployment.isExpelled()
        && database.exists("SELECT 1 FROM mqtt_session WHERE turn = ?", turn.number);
  }

  void release(Turn turn) {
    update("UPDATE mqtt_session SET holder = NULL WHERE turn = ?", turn.number);
  }

  void subscribed(Turn turn, String filter) {
    update("UPDATE mqtt_session SET topic_filter = ? WHERE turn = ?", filter, turn.number);
  }

  void caughtUp(Turn turn, Instant now) {
    update(
        "UPDATE mqtt_session SET caught_up_at = ? WHERE turn = ?", now.toEpochMilli(), turn.number);
  }

  /** The command that a message with this packet id has made, if it may come again. */
  Optional<Long> receiptOf(int packetId) {
    return database.first(
        "SELECT command FROM mqtt_receipts WHERE packet_id = ?",
        (row, n) -> row.getLong(1),
        packetId);
  }

  /** In the transaction that makes the command. */
  void addReceipt(int packetId, long command) {
    database.update(
        """
        INSERT INTO mqtt_receipts (packet_id, command) VALUES (?, ?)
        ON CONFLICT (packet_id) DO UPDATE SET command = excluded.command
        """,
        packetId,
        command);
  }

  /** Once the broker has the acknowledgements, it may give those ids to other messages. */
  void dropReceipts(Turn turn, List<Integer> packetIds) {
    database.change(
        () ->
            database.updateEach(
                "DELETE FROM mqtt_receipts WHERE packet_id = ? AND (SELECT turn FROM mqtt_session) = ?",
                packetIds,
                id -> List.of(id, turn.number)));
  }

  private void update(String statement, Object... values) {
    database.change(() -> database.update(statement, values));
  }
}
