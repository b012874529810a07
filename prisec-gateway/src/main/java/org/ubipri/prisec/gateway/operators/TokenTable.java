package org.ubipri.prisec.gateway.operators;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.ubipri.prisec.gateway.database.Changes;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.endings.Ending;
import org.ubipri.prisec.gateway.endings.Endings;

/** The tokens of the admin API. */
public record TokenTable(Database database, Changes changes, Endings endings) {

  /** In order of their names. */
  public Map<String, Token> byHash() {
    Map<String, Token> tokens = new LinkedHashMap<>();
    database.forEach(
        "SELECT * FROM tokens ORDER BY name",
        row -> tokens.put(row.getString("sha256"), Token.read(row)));
    return tokens;
  }

  boolean hasEverHadAny() {
    return changes.hasAny(Changes.Kind.TOKEN);
  }

  public void add(Token token, String hash) {
    database.update(
        "INSERT INTO tokens (name, sha256, role, created_at) VALUES (?, ?, ?, ?)",
        token.name(),
        hash,
        token.role().toString(),
        token.createdAt().toEpochMilli());
    changes.note(Changes.Kind.TOKEN, List.of(token.name()));
  }

  public boolean remove(String name) {
    changes.note(Changes.Kind.TOKEN, List.of(name));
    List<Ending> revoked =
        database.list(
            "DELETE FROM tokens WHERE name = ? RETURNING sha256",
            (row, n) -> new Ending(Ending.Kind.TOKEN, row.getString(1), 0, true),
            name);
    endings.record(revoked);
    return !revoked.isEmpty();
  }
}
