package org.ubipri.prisec.gateway.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.database.Sqlite;
import org.ubipri.prisec.gateway.keys.Vault;
import org.ubipri.prisec.gateway.queue.Salvage;
import org.ubipri.prisec.gateway.replicas.SoleGateway;
import org.ubipri.prisec.gateway.store.DatabaseChoice;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.internal.io.PrivateFiles;
import org.ubipri.prisec.internal.io.ProcessLock;
import org.ubipri.prisec.internal.lazy.Lazy;
import org.ubipri.prisec.internal.text.Text;

/** Copies an SQLite store out and back in. The keys, the mark and the endings' file stay behind. */
public final class Backups {
  private static final byte[] SQLITE_HEADER = "SQLite format 3\0".getBytes(UTF_8);

  /**
   * The outcome of a restore.
   *
   * @param replaced where the earlier database now lies, if there was one
   * @param messages what became of its queued messages
   */
  public record Restored(
      long devices,
      boolean secretsRefused,
      @Nullable Path replaced,
      Aftermath aftermath,
      Salvage.Result messages) {}

  private Backups() {}

  /** Writes a new file, whole or not at all. The gateway may be running. */
  public static void write(GatewayHome home, Path file, String actor) {
    requireSqlite(home, "Back it up with pg_dump.");
    // Opening would create one, and a job with the wrong home would back up nothing every night.
    if (!Files.exists(home.database())) {
      throw new InvalidInputException(
          Text.printable(
              "There is no database at " + home.database() + " to back up. Check PRISEC_HOME."));
    }
    try (Store store = Store.open(home)) {
      write(store, file, actor);
    }
  }

  private static void write(Store store, Path file, String actor) {
    Path draft = Drafts.beside(file);
    try {
      if (Files.exists(file)) {
        throw new InvalidInputException(
            Text.printable(file + " exists already. Choose another name."));
      }
      // So that the backup names a mark, even if no gateway has run yet.
      store.counters().ensureMark();
      store.endings().ensureFile();
      PrivateFiles.create(draft, new byte[0]);
      store.database().execute("VACUUM INTO ?", draft.toString());
      sync(draft);
      Files.move(draft, file);
      sync(Objects.requireNonNull(draft.getParent()));
    } catch (IOException e) {
      throw PrivateFiles.failure("write", file, e);
    } finally {
      Drafts.delete(draft);
    }
    store.database().change(() -> store.audit().admin(actor, null, "Wrote a backup"));
  }

  /**
   * Replaces the database, once the backup has proved whole and its secrets have opened.
   *
   * @param takeOver the operator's word that no other gateway serves its secrets any more
   */
  @SuppressWarnings("try") // The lock is only held.
  public static Restored restore(GatewayHome home, Path backup, String actor, boolean takeOver) {
    requireSqlite(home, "Restore it with pg_restore, and then run 'prisec gateway recover'.");
    Path draft = Drafts.beside(home.database());
    try (ProcessLock lock = home.lock()) {
      copy(backup, draft);
      long devices;
      Aftermath aftermath;
      Salvage.Result messages;
      try (Store store = Store.open(home, new Sqlite(draft))) {
        devices = check(store, backup);
        boolean markLost = ((SoleGateway) store.deployment()).recoverCounters(actor, takeOver);
        aftermath = Aftermath.settle(store, actor, markLost);
        store.keyRotation().reseal(actor);
        messages = Salvage.run(home.database(), store.database());
        store.database().change(() -> store.audit().admin(actor, null, "Restored a backup"));
        store.database().execute("PRAGMA journal_mode = WAL");
      }
      Path replaced = setAside(home.database(), DatabaseChoice.REPLACED);
      Files.move(draft, home.database(), StandardCopyOption.ATOMIC_MOVE);
      sync(home.folder());
      return new Restored(devices, aftermath.refused() > 0, replaced, aftermath, messages);
    } catch (IOException e) {
      throw PrivateFiles.failure("restore", backup, e);
    } finally {
      Drafts.delete(draft);
    }
  }

  private static void requireSqlite(GatewayHome home, String advice) {
    if (!Files.exists(home.database()) && DatabaseChoice.of(home).address() != null) {
      throw new InvalidInputException("This gateway's database is PostgreSQL. " + advice);
    }
  }

  private static void copy(Path backup, Path draft) throws IOException {
    try (InputStream in = Files.newInputStream(backup)) {
      if (!Arrays.equals(in.readNBytes(SQLITE_HEADER.length), SQLITE_HEADER)) {
        throw notABackup(backup, "it is no SQLite file");
      }
    }
    PrivateFiles.create(draft, new byte[0]);
    try (OutputStream out = Files.newOutputStream(draft)) {
      Files.copy(backup, out);
    }
    sync(draft);
    try (Connection connection = DriverManager.getConnection(new Sqlite(draft).url());
        Statement statement = connection.createStatement()) {
      statement.execute("SELECT revision FROM state");
      try (ResultSet result = statement.executeQuery("PRAGMA integrity_check(1)")) {
        if (!result.next() || !result.getString(1).equals("ok")) {
          throw notABackup(backup, "it is damaged");
        }
      }
    } catch (SQLException e) {
      throw notABackup(backup, String.valueOf(e.getMessage()));
    }
  }

  private static long check(Store store, Path backup) {
    Supplier<Vault> vault = new Lazy<>(store.keys()::vault);
    try {
      store.devices().forEach(device -> device.credential().unseal(vault.get(), device.id()));
    } catch (UnavailableException e) {
      throw new UnavailableException(
          Text.printable(backup + " was not restored. ") + e.getMessage(), e);
    }
    return store.devices().count();
  }

  /** Moves the log too: SQLite would play it into the restored file. */
  static @Nullable Path setAside(Path database, String prefix) throws IOException {
    Path kept = database.resolveSibling(prefix + System.currentTimeMillis() + ".db");
    for (String suffix : List.of("", "-wal", "-shm")) {
      Path part = Path.of(database + suffix);
      if (Files.exists(part)) {
        Files.move(part, Path.of(kept + suffix));
      }
    }
    return Files.exists(kept) ? kept : null;
  }

  private static InvalidInputException notABackup(Path file, String cause) {
    return new InvalidInputException(
        Text.printable(file + " is not a gateway's backup: " + cause + "."));
  }

  private static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }
}
