package org.ubipri.prisec.gateway.replicas;

import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.KeyChange;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.keys.KeyAgreement;

/** The replicas' database names the key that seals, and the one that is to follow it. */
record SharedKey(Database database, ReplicaTable replicas) implements KeyAgreement {
  @Override
  public Optional<String> sealingKey() {
    return keyIn("key_id");
  }

  @Override
  public Optional<String> nextKey() {
    return keyIn("next_key_id");
  }

  @Override
  public KeyChange addition() {
    return KeyChange.addSpare();
  }

  @Override
  public void sealWith(String key) {
    database.update("UPDATE fleet SET key_id = ?, next_key_id = NULL", key);
  }

  @Override
  public void propose(String key) {
    database.update("UPDATE fleet SET next_key_id = ?", key);
  }

  @Override
  public List<String> lacking(String key, boolean onlyRunning) {
    return replicas.list().stream()
        .filter(it -> (!onlyRunning || it.status().isRunning()) && !it.keys().contains(key))
        .map(Replica::name)
        .toList();
  }

  @Override
  public String adviceOnMissingFile() {
    return "Copy it from another replica.";
  }

  private Optional<String> keyIn(String column) {
    return database.first(
        "SELECT %1$s FROM fleet WHERE %1$s IS NOT NULL".formatted(column),
        (row, n) -> row.getString(1));
  }
}
