package org.ubipri.prisec.gateway.queue;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.common.Batches;
import org.ubipri.prisec.gateway.database.Changes;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.keys.Keys;
import org.ubipri.prisec.gateway.keys.Vault;

/**
 * The one thread that writes a gateway's queues. What devices bring and what couriers have done
 * share a commit, since the disk takes as long for one message as for hundreds.
 */
final class QueueWriter implements AutoCloseable {
  private static final int AT_ONCE = 512;
  private static final long MAX_WAITING_BYTES = Runtime.getRuntime().maxMemory() / 32;

  /** It has one of the two. */
  private record Job(Intake.@Nullable Entrant entrant, @Nullable LongConsumer work) {}

  private final Database database;
  private final Keys keys;
  private final Batches<Job> batches =
      new Batches<>("queue", AT_ONCE, this::commit, it -> it.entrant() != null);
  private final AtomicLong waitingBytes = new AtomicLong();
  private final AtomicLong taken = new AtomicLong();
  private @Nullable MessageSeal seal;

  /** The last revision at which the seal's key was known to be the one that seals. */
  private long checkedAt = -1;

  QueueWriter(Database database, Keys keys) {
    this.database = database;
    this.keys = keys;
  }

  /** Completes once the message is on disk, or is known to have no place there. */
  CompletableFuture<Intake.Result> store(Intake.Entrant entrant) {
    long size = entrant.size();
    CompletableFuture<?> done;
    try {
      if (waitingBytes.getAndAdd(size) > MAX_WAITING_BYTES) {
        throw new UnavailableException("Too many messages wait for the database.");
      }
      done = batches.add(new Job(entrant, null));
    } catch (UnavailableException e) {
      done = CompletableFuture.failedFuture(e);
    }
    return done.whenComplete((it, error) -> waitingBytes.addAndGet(-size))
        .thenApply(it -> entrant.result());
  }

  /** Runs work inside the next write, and gives it the database's time. */
  CompletableFuture<?> run(LongConsumer work) {
    return batches.add(new Job(null, work));
  }

  /** How many messages have come so far. */
  long taken() {
    return taken.get();
  }

  private void commit(List<Job> batch) {
    List<Intake.Entrant> entrants =
        batch.stream().map(Job::entrant).filter(Objects::nonNull).toList();
    taken.addAndGet(entrants.size());
    checkedAt =
        database.write(
            () -> {
              database.preferIndexes();
              long revision = new Changes(database).revision();
              if (revision != checkedAt + 1) {
                followKeys();
              }
              long now = database.now();
              new Intake(database).store(entrants, Objects.requireNonNull(seal), now);
              batch.stream().map(Job::work).filter(Objects::nonNull).forEach(it -> it.accept(now));
              return revision;
            });
  }

  /** A rotation is a write, so the keys' file is read only after someone else has written. */
  private void followKeys() {
    Vault vault = keys.vault();
    if (seal == null || !seal.sealedUnder().equals(vault.sealingKey())) {
      seal = new MessageSeal(vault);
    }
  }

  @Override
  public void close() {
    batches.close();
  }
}
