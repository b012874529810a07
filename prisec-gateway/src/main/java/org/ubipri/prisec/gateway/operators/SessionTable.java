package org.ubipri.prisec.gateway.operators;

import java.time.Instant;
import java.util.Optional;
import org.ubipri.prisec.gateway.database.Database;

/** The console's sessions, by the hashes of their secrets. Revoking a token deletes its own. */
public record SessionTable(Database database) {

  public Optional<ConsoleSession> find(String hash) {
    return database.first(
        """
        SELECT name, role, created_at, started_at, used_at
        FROM sessions JOIN tokens ON tokens.name = sessions.token WHERE sessions.sha256 = ?
        """,
        (row, n) ->
            new ConsoleSession(
                hash,
                Token.read(row),
                Instant.ofEpochMilli(row.getLong("started_at")),
                Instant.ofEpochMilli(row.getLong("used_at"))),
        hash);
  }

  /** Returns false if the token has been revoked, even if a newer one has taken its name. */
  public boolean add(String hash, Token token, Instant now) {
    return database.update(
            """
            INSERT INTO sessions (sha256, token, started_at, used_at)
            SELECT ?, name, ?, ? FROM tokens WHERE name = ? AND created_at = ?
            """,
            hash,
            now.toEpochMilli(),
            now.toEpochMilli(),
            token.name(),
            token.createdAt().toEpochMilli())
        > 0;
  }

  public void touch(String hash, Instant now) {
    database.update("UPDATE sessions SET used_at = ? WHERE sha256 = ?", now.toEpochMilli(), hash);
  }

  public void remove(String hash) {
    database.update("DELETE FROM sessions WHERE sha256 = ?", hash);
  }

  /** Removes the sessions last used before a time, and all but a token's most recently used. */
  public void prune(Instant usedBefore, Token token, int kept) {
    database.update("DELETE FROM sessions WHERE used_at < ?", usedBefore.toEpochMilli());
    database.update(
        """
        DELETE FROM sessions WHERE token = ? AND sha256 NOT IN
          (SELECT sha256 FROM sessions WHERE token = ? ORDER BY used_at DESC LIMIT ?)
        """,
        token.name(),
        token.name(),
        kept);
  }
}
