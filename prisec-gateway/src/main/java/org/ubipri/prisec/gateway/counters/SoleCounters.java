package org.ubipri.prisec.gateway.counters;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.coap.context.SequenceClock;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.audit.AuditEvent;
import org.ubipri.prisec.gateway.audit.AuditTable;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.database.Engine;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.DeviceTable;
import org.ubipri.prisec.internal.io.PrivateFiles;

/** The counters of a gateway that has its database to itself. */
public final class SoleCounters implements Counters {
  private static final Logger LOG = LoggerFactory.getLogger(SoleCounters.class);

  private final Database database;
  private final DeviceTable devices;
  private final AuditTable audit;
  private final Path folder;
  private final Lock turn = new ReentrantLock();
  private Path file;
  private long above;
  private long floor;
  private @Nullable HighWaterMark unwritten;

  public SoleCounters(Database database, DeviceTable devices, AuditTable audit, Path folder) {
    this.database = database;
    this.devices = devices;
    this.audit = audit;
    this.folder = folder;
    this.file = folder;
  }

  @Override
  public void begin() {
    floor = SequenceClock.now();
    if (recover()) {
      LOG.warn(
          "The database's high-water mark is missing from {}, so its secrets are refused.", folder);
    }
  }

  /** Returns whether the mark was lost, in which case every secret is now refused. */
  public boolean recover() {
    return recover(
        lost -> {
          if (lost) {
            refuseEverySecret();
          }
        });
  }

  /** The same, but {@code judge} refuses secrets, in the transaction that begins a new mark. */
  public boolean recover(Consumer<Boolean> judge) {
    return inTurn(
        Engine.LOCK_PATIENCE,
        () ->
            database.write(
                () -> {
                  boolean lost = compareWithMark();
                  judge.accept(lost);
                  return lost;
                }));
  }

  /** Returns whether the mark was lost. */
  private boolean compareWithMark() {
    unwritten = null;
    Optional<String> id = markId();
    Optional<HighWaterMark> mark = id.map(this::fileOf).flatMap(HighWaterMark::read);
    if (mark.isEmpty()) {
      startNewMark();
      return id.isPresent();
    }
    file = fileOf(id.get());
    above = mark.get().above();
    if (database.update(
            "UPDATE state SET mark_stamp = ?1 WHERE mark_stamp <> ?1", mark.get().stamp())
        > 0) {
      devices.raiseCounters(above);
      audit.admin(
          AuditEvent.GATEWAY, null, "Raised every counter to the high-water mark, " + above);
    }
    return false;
  }

  @Override
  public boolean servesEveryDevice() {
    return true;
  }

  /** This alone needs no lock on the home. */
  @Override
  public void ensureMark() {
    if (markId().isEmpty()) {
      inTurn(
          Engine.LOCK_PATIENCE,
          () -> database.write(() -> markId().isEmpty() && compareWithMark()));
    }
  }

  @Override
  public long highWater() {
    return markId()
        .map(this::fileOf)
        .flatMap(HighWaterMark::read)
        .map(HighWaterMark::above)
        .orElse(0L);
  }

  private Optional<String> markId() {
    return database.first(
        "SELECT mark_id FROM state WHERE mark_id IS NOT NULL", (row, n) -> row.getString(1));
  }

  /** Under a new id, so that the same backup restored again still finds no mark. */
  private void startNewMark() {
    String id = UUID.randomUUID().toString();
    file = fileOf(id);
    above = 0;
    new HighWaterMark(above, id).write(file);
    database.update("UPDATE state SET mark_id = ?1, mark_stamp = ?1", id);
  }

  private void refuseEverySecret() {
    String message =
        "The database's high-water mark is missing from %s, so %d devices are refused."
            .formatted(folder, devices.refuseEverySecret());
    audit.admin(AuditEvent.GATEWAY, null, message);
  }

  /** After this, neither the database nor a backup of it can serve the secrets that it has. */
  public void discardMark() {
    markId().map(this::fileOf).ifPresent(PrivateFiles::delete);
  }

  @Override
  public Map<String, Long> reserve(Collection<Device> wanted, int count, Duration patience) {
    return inTurn(patience, () -> advance(wanted, count, patience));
  }

  private Map<String, Long> advance(Collection<Device> wanted, int count, Duration patience) {
    // On a full disk, every try would otherwise use up another block of numbers.
    writeMark();
    String stamp = UUID.randomUUID().toString();
    Map<String, Long> firsts = new HashMap<>();
    changeWithin(
        patience,
        () -> {
          for (Device device : wanted) {
            database.forEach(
                "SELECT next_sequence_number FROM devices WHERE id = ? AND sender_id = ? AND secret_since = ? AND secret_state = ?",
                row -> firsts.put(device.id(), Math.max(floor, row.getLong(1))),
                device.id(),
                device.credential().handle(),
                device.credential().since().toEpochMilli(),
                device.credential().state().name());
          }
          database.updateEach(
              "UPDATE devices SET next_sequence_number = ? WHERE id = ?",
              firsts.entrySet(),
              first -> List.of(first.getValue() + count, first.getKey()));
          database.update("UPDATE state SET mark_stamp = ?", stamp);
        });
    for (long first : firsts.values()) {
      above = Math.max(above, first + count);
    }
    unwritten = new HighWaterMark(above, stamp);
    writeMark();
    return firsts;
  }

  private void writeMark() {
    if (unwritten != null) {
      unwritten.write(file);
      unwritten = null;
    }
  }

  private void changeWithin(Duration patience, Runnable changes) {
    // The outer transaction keeps all three on one connection.
    database.read(
        () -> {
          database.execute("PRAGMA busy_timeout = " + patience.toMillis());
          try {
            database.change(changes);
            return true;
          } finally {
            database.execute("PRAGMA busy_timeout = " + Engine.LOCK_PATIENCE.toMillis());
          }
        });
  }

  /** Marks must reach the disk in the order of their commits. */
  private <T> T inTurn(Duration patience, Supplier<T> work) {
    try {
      if (turn.tryLock(patience.toMillis(), TimeUnit.MILLISECONDS)) {
        try {
          return work.get();
        } finally {
          turn.unlock();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new UnavailableException("The database is busy with another reservation.");
  }

  private Path fileOf(String id) {
    // Hashed, since a backup is not trusted to name a file.
    return folder.resolve(UUID.nameUUIDFromBytes(id.getBytes(UTF_8)) + ".mark");
  }
}
