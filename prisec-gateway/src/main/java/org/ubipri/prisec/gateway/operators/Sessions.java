package org.ubipri.prisec.gateway.operators;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import org.ubipri.prisec.gateway.audit.AuditTable;
import org.ubipri.prisec.gateway.database.Database;

/** Starts and ends the console's sessions. They are in the store, so every replica knows them. */
public final class Sessions {
  public static final Duration IDLE_LIMIT = Duration.ofMinutes(30);
  public static final Duration AGE_LIMIT = Duration.ofHours(12);
  public static final int MAX_PER_TOKEN = 32;

  /** Use is written down no more often than this, since each write is a durable commit. */
  private static final Duration TOUCH_PERIOD = Duration.ofMinutes(1);

  /**
   * The two halves of a session's secret. Scripts cannot read the cookie, and a browser never sends
   * the proof by itself: not for another site, nor to another port of this host, as it does
   * cookies.
   */
  public record Key(String cookie, String proof) {
    String hash() {
      return Token.hashOf(cookie + " " + proof);
    }

    @Override
    public String toString() {
      return "Key[hidden]";
    }
  }

  private final Database database;
  private final SessionTable table;
  private final AuditTable audit;
  private final InstantSource clock;

  public Sessions(Database database, AuditTable audit, InstantSource clock) {
    this.database = database;
    this.table = new SessionTable(database);
    this.audit = audit;
    this.clock = clock;
  }

  /** Returns nothing if the token has just been revoked. */
  public Optional<Key> start(String actor, Token token) {
    Key key = new Key(Token.newSecret(), Token.newSecret());
    Instant now = clock.instant();
    return database.write(
        () -> {
          table.prune(now.minus(IDLE_LIMIT), token, MAX_PER_TOKEN - 1);
          if (!table.add(key.hash(), token, now)) {
            return Optional.empty();
          }
          audit.admin(actor, null, "Signed in to the console");
          return Optional.of(key);
        });
  }

  public Optional<ConsoleSession> find(Key key) {
    Instant now = clock.instant();
    return table
        .find(key.hash())
        .filter(it -> now.isBefore(it.usedAt().plus(IDLE_LIMIT)))
        .filter(it -> now.isBefore(it.startedAt().plus(AGE_LIMIT)));
  }

  /** Notes that the operator did something, which puts off the idle limit. */
  public void touch(ConsoleSession session) {
    Instant now = clock.instant();
    if (now.isAfter(session.usedAt().plus(TOUCH_PERIOD))) {
      database.record(() -> table.touch(session.hash(), now));
    }
  }

  public void end(String actor, ConsoleSession session) {
    database.change(
        () -> {
          table.remove(session.hash());
          audit.admin(actor, null, "Signed out of the console");
        });
  }
}
