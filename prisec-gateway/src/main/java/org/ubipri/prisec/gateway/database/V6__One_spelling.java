package org.ubipri.prisec.gateway.database;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.flywaydb.core.api.migration.BaseJavaMigration;
import org.flywaydb.core.api.migration.Context;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.ubipri.prisec.gateway.common.Labels;

/**
 * Gives each owner and group {@linkplain Labels#unify one spelling}. It has SQL of its own, since
 * the tables' classes follow later formats. Flyway reads the version from its name.
 */
final class V6__One_spelling extends BaseJavaMigration {
  private static final int ROWS_AT_ONCE = 2000;

  private record Names(String id, @Nullable String owner, String groups) {
    Names unified() {
      String name = Labels.unify(Objects.toString(owner, ""));
      return new Names(
          id,
          name.isEmpty() ? null : name,
          Labels.split(groups).stream()
              .map(Labels::unify)
              .filter(it -> !it.isEmpty())
              .distinct()
              .collect(Collectors.joining(",")));
    }
  }

  private record RoleRow(String owner, String environment, String profile, String frequency) {}

  @Override
  public void migrate(Context context) {
    JdbcTemplate jdbc =
        new JdbcTemplate(new SingleConnectionDataSource(context.getConnection(), true));
    jdbc.update("UPDATE state SET revision = revision + 1");
    unifyDevices(jdbc);
    unifyRoles(jdbc);
  }

  private static void unifyDevices(JdbcTemplate jdbc) {
    Map<String, Set<String>> blockedAs = blockedSpellings(jdbc);
    List<Names> page = pageAfter(jdbc, "");
    while (!page.isEmpty()) {
      for (Names old : page) {
        Names names = old.unified();
        if (!names.equals(old)) {
          jdbc.update(
              "UPDATE devices SET owner = ?, group_names = ? WHERE id = ?",
              names.owner(),
              names.groups(),
              old.id());
          note(jdbc, "DEVICE", old.id());
          audit(jdbc, old.id(), "Gave its owner and groups their plain spelling");
        }
        Set<String> blocked = blockedAs.get(names.owner());
        if (blocked != null && !blocked.contains(old.owner())) {
          extendOwnersBlock(jdbc, old.id());
        }
      }
      page = pageAfter(jdbc, page.get(page.size() - 1).id());
    }
  }

  private static List<Names> pageAfter(JdbcTemplate jdbc, String id) {
    return jdbc.query(
        "SELECT id, owner, group_names FROM devices WHERE id > ? ORDER BY id LIMIT ?",
        (row, n) -> new Names(row.getString(1), row.getString(2), row.getString(3)),
        id,
        ROWS_AT_ONCE);
  }

  /** For each owner who is blocked, the spellings that the block reached. */
  private static Map<String, Set<String>> blockedSpellings(JdbcTemplate jdbc) {
    Map<String, Set<String>> spellings = new HashMap<>();
    RowCallbackHandler add =
        row ->
            spellings
                .computeIfAbsent(Labels.unify(row.getString(1)), it -> new HashSet<>())
                .add(row.getString(1));
    jdbc.query(
        "SELECT DISTINCT owner FROM devices WHERE level = 'blocked' AND level_is_owners AND owner IS NOT NULL",
        add);
    return spellings;
  }

  /** The block was meant for this device too, and missed it only for the spelling. */
  private static void extendOwnersBlock(JdbcTemplate jdbc, String id) {
    jdbc.update(
        "UPDATE devices SET covers_owners_block = TRUE WHERE id = ? AND level = 'blocked'", id);
    jdbc.update(
        """
        UPDATE devices
        SET covered_level = coalesce(level, 'rules'), level = 'blocked', level_is_owners = TRUE
        WHERE id = ? AND NOT covers_owners_block
        """,
        id);
    note(jdbc, "DEVICE", id);
    audit(jdbc, id, "Blocked, as its owner is under another spelling");
  }

  /** Where two spellings have a role in one kind of place, that of the plain spelling stays. */
  private static void unifyRoles(JdbcTemplate jdbc) {
    List<RoleRow> misspelt = new ArrayList<>();
    RowCallbackHandler add =
        row -> {
          String owner = row.getString(1);
          if (!Labels.unify(owner).equals(owner)) {
            misspelt.add(new RoleRow(owner, row.getString(2), row.getString(3), row.getString(4)));
          }
        };
    jdbc.query("SELECT owner, environment, profile, frequency FROM roles ORDER BY owner", add);
    for (RoleRow role : misspelt) {
      String owner = Labels.unify(role.owner());
      jdbc.update(
          "DELETE FROM roles WHERE owner = ? AND environment = ?",
          role.owner(),
          role.environment());
      boolean moved =
          !owner.isEmpty()
              && jdbc.update(
                      "INSERT INTO roles (owner, environment, profile, frequency) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                      owner,
                      role.environment(),
                      role.profile(),
                      role.frequency())
                  > 0;
      note(jdbc, "ROLES", role.owner());
      note(jdbc, "ROLES", owner);
      audit(
          jdbc,
          null,
          "%s the role %s, %s in %s places, which owner %s had under another spelling"
              .formatted(
                  moved ? "Kept" : "Dropped",
                  role.profile(),
                  role.frequency(),
                  role.environment(),
                  owner));
    }
  }

  /** A gateway loads only what this table names. */
  private static void note(JdbcTemplate jdbc, String kind, String name) {
    jdbc.update(
        """
        INSERT INTO changes (kind, name, revision) VALUES (?, ?, (SELECT revision FROM state))
        ON CONFLICT (kind, name) DO UPDATE SET revision = excluded.revision
        """,
        kind,
        name);
  }

  private static void audit(JdbcTemplate jdbc, @Nullable String device, String detail) {
    jdbc.update(
        "INSERT INTO audit (happened_at, kind, actor, device, detail) VALUES (?, 'admin', 'upgrade', ?, ?)",
        System.currentTimeMillis(),
        device,
        detail);
  }
}
