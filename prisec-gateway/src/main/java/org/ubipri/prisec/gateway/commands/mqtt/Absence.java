package org.ubipri.prisec.gateway.commands.mqtt;

import java.time.Duration;
import java.time.Instant;

/**
 * The time for which nobody took the session's messages. A broker tells the age only of a message
 * with an expiry, so any other that has waited counts as sent when that time began.
 */
final class Absence {
  /** Each is a write. An absence seems longer by as much. */
  private static final Duration NOTE_INTERVAL = Duration.ofSeconds(5);

  private final TurnTable table;
  private final TurnTable.Turn turn;
  private Instant notedAt;
  private boolean isOver;

  Absence(TurnTable table, TurnTable.Turn turn) {
    this.table = table;
    this.turn = turn;
    this.notedAt = turn.caughtUpAt();
  }

  boolean isOver() {
    return isOver;
  }

  /** Says that no older message is left in the broker. Call it again for as long as that holds. */
  void caughtUp() {
    Instant now = Instant.now();
    if (!isOver || Duration.between(notedAt, now).abs().compareTo(NOTE_INTERVAL) > 0) {
      table.caughtUp(turn, now);
      notedAt = now;
    }
    isOver = true;
  }

  /** The life that is certainly left to a message which comes now. It may be zero. */
  Duration leftOf(Duration ttl) {
    Duration age = Duration.between(notedAt, Instant.now());
    if (isOver || age.isNegative()) {
      return ttl;
    }
    return ttl.minus(age).toMillis() > 0 ? ttl.minus(age) : Duration.ZERO;
  }
}
