package org.ubipri.prisec.gateway.endings;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.database.Changes;
import org.ubipri.prisec.gateway.database.Database;

/**
 * The record of what has ended access: rotations, removals, blocks and revoked tokens. It is in the
 * database, and again in a file of each home, so that a database which has gone back in time lacks
 * something that the file has. It has one entry for each subject.
 */
public final class Endings {
  private static final int PAGE = 5000;

  /** The first format of the database that has the record. */
  private static final int FIRST_FORMAT = 7;

  /** A block's stamp rises even if the clock is set back. */
  private static final String RECORD =
      """
      INSERT INTO endings (kind, name, stamp, holds, revision) VALUES (?, ?, ?, ?, ?)
      ON CONFLICT (kind, name) DO UPDATE
      SET stamp = CASE WHEN excluded.stamp > endings.stamp THEN excluded.stamp ELSE endings.stamp + 1 END,
          holds = excluded.holds, revision = excluded.revision
      """;

  private static final String ADOPT =
      """
      INSERT INTO endings (kind, name, stamp, holds, revision) VALUES (?, ?, ?, ?, ?)
      ON CONFLICT (kind, name) DO UPDATE
      SET stamp = excluded.stamp, holds = excluded.holds, revision = excluded.revision
      WHERE excluded.stamp > endings.stamp
      """;

  private final Database database;
  private final Changes changes;
  private final EndingsFile file;
  private long copied;

  public Endings(Database database, Changes changes, GatewayHome home) {
    this.database = database;
    this.changes = changes;
    this.file = new EndingsFile(home.endings());
  }

  /** Call it in the change's transaction, whose caller then waits for the file too. */
  public void record(List<Ending> endings) {
    if (endings.isEmpty()) {
      return;
    }
    long revision = write(RECORD, endings);
    // Not before, or a change that fails would take effect at the next start.
    database.afterCommit(new Copy(this, revision));
  }

  /** A record, so that a change which comes in many pages is copied once. */
  private record Copy(Endings endings, long revision) implements Runnable {
    @Override
    public void run() {
      try {
        endings.copy("revision = ?", revision);
      } catch (UnavailableException e) {
        throw new UnavailableException("The change is in force, but " + e.getMessage(), e);
      }
    }
  }

  /** Copies to the file what other replicas have recorded, or a command that was killed. */
  public synchronized void follow() {
    long revision = changes.revision();
    if (revision != copied) {
      copy("revision > ?", copied);
      copied = revision;
    }
  }

  /** So that a restore can tell a home in which nothing has ended from one without a record. */
  public void ensureFile() {
    file.add(List.of());
    follow();
  }

  /** False on a new machine, and for a database or a home from before there was such a record. */
  public boolean reachesBack() {
    return file.exists() && database.formatFound() >= FIRST_FORMAT;
  }

  /** Hands over what only the file has, a page in each transaction, and adds it to the database. */
  public void forEachMissing(Consumer<Ending> action) {
    List<Ending> page = file.page(null, PAGE);
    while (!page.isEmpty()) {
      List<Ending> candidates = page;
      if (!database.read(() -> missingAmong(candidates)).isEmpty()) {
        database.change(
            () -> {
              List<Ending> missing = missingAmong(candidates);
              missing.forEach(action);
              write(ADOPT, missing);
            });
      }
      page = file.page(page.get(page.size() - 1), PAGE);
    }
  }

  /** Many to a query, since every start asks about each entry. */
  private List<Ending> missingAmong(List<Ending> endings) {
    List<Ending> missing = new ArrayList<>();
    for (Ending.Kind kind : Ending.Kind.values()) {
      List<Ending> ofKind = endings.stream().filter(it -> it.kind() == kind).toList();
      Map<String, Long> stamps = storedStamps(kind, ofKind.stream().map(Ending::name).toList());
      ofKind.stream()
          .filter(it -> stamps.getOrDefault(it.name(), Long.MIN_VALUE) < it.stamp())
          .forEach(missing::add);
    }
    return missing;
  }

  /** The latest stamp of each name that has one. The file counts too, as the database may lag. */
  public Map<String, Long> stampsOf(Ending.Kind kind, List<String> names) {
    Map<String, Long> stamps = storedStamps(kind, names);
    if (file.exists() && !names.isEmpty()) {
      file.stampsOf(kind, names).forEach((name, stamp) -> stamps.merge(name, stamp, Math::max));
    }
    return stamps;
  }

  private Map<String, Long> storedStamps(Ending.Kind kind, List<String> names) {
    Map<String, Long> stamps = new HashMap<>();
    database
        .listAmong(
            "SELECT name, stamp FROM endings WHERE kind = '" + kind.name() + "' AND name IN (%s)",
            (row, n) -> Map.entry(row.getString(1), row.getLong(2)),
            names)
        .forEach(it -> stamps.put(it.getKey(), it.getValue()));
    return stamps;
  }

  private long write(String statement, List<Ending> endings) {
    long revision = changes.revision();
    database.updateEach(
        statement,
        endings,
        it -> List.of(it.kind().name(), it.name(), it.stamp(), it.holds(), revision));
    return revision;
  }

  private void copy(String condition, long revision) {
    List<Ending> page = new ArrayList<>();
    database.forEach(
        "SELECT * FROM endings WHERE " + condition,
        row -> {
          page.add(Ending.read(row));
          if (page.size() == PAGE) {
            file.add(page);
            page.clear();
          }
        },
        revision);
    if (!page.isEmpty()) {
      file.add(page);
    }
  }
}
