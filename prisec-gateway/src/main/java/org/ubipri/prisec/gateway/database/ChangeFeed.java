package org.ubipri.prisec.gateway.database;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/** Keeps what a running gateway holds in memory in step with every process's changes. */
public final class ChangeFeed {
  /** Its methods run one at a time. After a failure, the same changes come again. */
  public interface Follower {
    /** Runs in the transaction that reads the changes, as does the next. */
    default void note(Changes.Change change) {}

    /** Runs once each change has been noted. */
    default void catchUp(Set<Changes.Kind> kinds) {}

    /** Runs once every follower has caught up. Nothing may be sent to a device before that. */
    default void inForce() {}
  }

  private final Database database;
  private final Changes changes;
  private final BooleanSupplier expelled;
  private final Lease lease = new Lease();
  private final List<Follower> followers = new CopyOnWriteArrayList<>();

  /**
   * Held to read into memory, so that an old row cannot get there after its change has been passed
   * over. Fair, so that such reads hold up no change.
   */
  private final Lock turn = new ReentrantLock(true);

  private volatile boolean behind;
  private long revision;

  /**
   * Starts from now. Add each follower before the first {@link #sync}.
   *
   * @param expelled whether the database has been found to have gone back in time
   */
  public ChangeFeed(Database database, Changes changes, BooleanSupplier expelled) {
    this.database = database;
    this.changes = changes;
    this.expelled = expelled;
    this.revision = changes.revision();
  }

  public void add(Follower follower) {
    followers.add(follower);
  }

  public void after(Changes.Kind kind, Runnable action) {
    add(
        new Follower() {
          @Override
          public void catchUp(Set<Changes.Kind> kinds) {
            if (kinds.contains(kind)) {
              action.run();
            }
          }
        });
  }

  /** Catches up with the database. If that fails, the next call starts from the same place. */
  public void sync() {
    turn.lock();
    try {
      Lease.Moment start = Lease.Moment.now();
      if (changes.revision() != revision) {
        revision = database.read(this::catchUp);
      }
      lease.renew(start);
      behind = false;
      followers.forEach(Follower::inForce);
    } catch (RuntimeException e) {
      behind = true;
      throw e;
    } finally {
      turn.unlock();
    }
  }

  private long catchUp() {
    Set<Changes.Kind> kinds = EnumSet.noneOf(Changes.Kind.class);
    changes.forEachSince(
        revision,
        change -> {
          kinds.add(change.kind());
          followers.forEach(it -> it.note(change));
        });
    followers.forEach(it -> it.catchUp(kinds));
    return changes.revision();
  }

  /** Puts a committed change in force before it is acknowledged. */
  public <T> T applied(T result) {
    sync();
    return result;
  }

  /** Runs a transaction that reads into memory, between two syncs. */
  public void inTurn(Runnable reading) {
    turn.lock();
    try {
      database.read(Database.done(reading));
    } finally {
      turn.unlock();
    }
  }

  public Lease lease() {
    return lease;
  }

  /** Whether the last try to catch up failed. */
  public boolean isBehind() {
    return behind;
  }

  /** Whether memory must not be trusted: the lease has run out, or the database has gone back. */
  public boolean isStale() {
    return !lease.holds() || expelled.getAsBoolean();
  }
}
