package org.ubipri.prisec.coap.context;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.cbor.CborWriter;
import org.ubipri.prisec.internal.io.Checksum;
import org.ubipri.prisec.internal.io.PrivateFiles;
import org.ubipri.prisec.internal.kdf.Hkdf;
import org.ubipri.prisec.internal.text.Text;

/**
 * A journal of the highest sequence number that was claimed under each secret.
 *
 * <p>The file is a row of slots, filled from the front and zero beyond. Each has a checksum and
 * their order means nothing, so a write that was torn anywhere spoils no other. When the slots run
 * out, or a write fails, the file is written anew from memory.
 */
final class AcceptedNumbers implements AutoCloseable {
  /**
   * A fingerprint, a number, whether it is kept for good, and a checksum. No slot straddles two
   * sectors.
   */
  static final int SLOT_BYTES = 32;

  static final int SPARE_SLOTS = 2048;
  static final int MAX_WAITING = 4096;

  /** Well beyond the 247 seconds in which CoAP's copies of a message can arrive. */
  static final Duration KEPT_FOR = Duration.ofMinutes(10);

  private final Path file;
  private final LongSupplier nanos;
  private final DiskThread writer = new DiskThread("prisec-accepted-numbers");

  /** What is on stable storage. Only the writer changes it, once the file is read. */
  private final Map<Fingerprint, Mark> marks = new ConcurrentHashMap<>();

  private final List<Claim> waiting = new ArrayList<>();
  private int nextSlot;
  private int freeSlots;

  private record Fingerprint(long high, long low) {
    static Fingerprint of(Credentials credentials) {
      byte[] idContext = credentials.idContext();
      CborWriter info =
          new CborWriter()
              .array(4)
              .text("PRISEC-ACCEPTED-1")
              .bytes(credentials.masterSalt())
              .bytes(credentials.senderId());
      if (idContext != null && idContext.length == 0) {
        // It is another context than that without one, with another counter.
        info.nil();
      } else {
        info.bytes(Objects.requireNonNullElse(idContext, new byte[0]));
      }
      return read(
          ByteBuffer.wrap(
              Hkdf.derive(
                  credentials.masterSecret(), new byte[0], info.toBytes(), 2 * Long.BYTES)));
    }

    static Fingerprint read(ByteBuffer in) {
      return new Fingerprint(in.getLong(), in.getLong());
    }

    byte[] slotWith(Mark mark) {
      return Checksum.seal(
          ByteBuffer.allocate(SLOT_BYTES)
              .putLong(high)
              .putLong(low)
              .putLong(mark.highest)
              .putInt(mark.isLasting ? 1 : 0));
    }
  }

  /** The highest numbers of earlier openings, or -1, and of all. */
  private record Mark(long earlier, long highest, long touchedNanos, boolean isLasting) {
    Mark and(Mark newer) {
      return new Mark(
          Math.max(earlier, newer.earlier),
          Math.max(highest, newer.highest),
          newer.touchedNanos,
          isLasting || newer.isLasting);
    }
  }

  private record Claim(
      Fingerprint secret,
      long number,
      boolean isLasting,
      boolean mustBeHighest,
      CompletableFuture<Boolean> answer) {}

  AcceptedNumbers(Path file, LongSupplier nanos) {
    this.file = file;
    this.nanos = nanos;
    long opened = nanos.getAsLong();
    try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
      byte[] slot = new byte[SLOT_BYTES];
      while (in.readNBytes(slot, 0, SLOT_BYTES) == SLOT_BYTES) {
        Checksum.verify(slot).ifPresent(fields -> load(fields, opened));
      }
    } catch (NoSuchFileException nothingClaimedYet) {
      // The first claim makes the file.
    } catch (IOException e) {
      throw PrivateFiles.failure("read", file, e);
    }
  }

  private void load(ByteBuffer slot, long opened) {
    Fingerprint secret = Fingerprint.read(slot);
    long number = slot.getLong();
    marks.merge(secret, new Mark(number, number, opened, slot.getInt() != 0), Mark::and);
  }

  CompletionStage<Boolean> claim(Credentials credentials, long number) {
    return claim(credentials, number, false, false);
  }

  CompletionStage<Boolean> claim(
      Credentials credentials, long number, boolean isLasting, boolean mustBeHighest) {
    Claim claim =
        new Claim(
            Fingerprint.of(credentials),
            number,
            isLasting,
            mustBeHighest,
            new CompletableFuture<>());
    Mark mark = marks.get(claim.secret);
    if (mark != null && number <= mark.earlier) {
      return CompletableFuture.completedFuture(false);
    }
    synchronized (waiting) {
      if (waiting.size() >= MAX_WAITING) {
        return CompletableFuture.failedFuture(
            new UnavailableException(Text.printable("Too many requests wait for " + file + ".")));
      }
      // The first to wait calls the writer, which takes all that have come by then.
      if (writer.isClosed()
          || (waiting.isEmpty() && writer.submit(this::commit).isCompletedExceptionally())) {
        return CompletableFuture.failedFuture(DiskThread.closed());
      }
      waiting.add(claim);
    }
    return claim.answer;
  }

  private boolean commit() {
    List<Claim> batch;
    synchronized (waiting) {
      batch = new ArrayList<>(waiting);
      waiting.clear();
    }
    // Here, where every earlier batch is among the marks.
    batch.stream().filter(this::isTooLow).forEach(claim -> claim.answer.complete(false));
    batch.removeIf(claim -> claim.answer.isDone());
    if (batch.isEmpty()) {
      return true;
    }
    try {
      record(batch);
    } catch (RuntimeException | OutOfMemoryError e) {
      // After a failed force, nobody knows what the file holds.
      freeSlots = 0;
      batch.forEach(claim -> claim.answer.completeExceptionally(e));
      return false;
    }
    batch.forEach(claim -> claim.answer.complete(true));
    return true;
  }

  private boolean isTooLow(Claim claim) {
    Mark mark = claim.mustBeHighest ? marks.get(claim.secret) : null;
    return mark != null && claim.number <= mark.highest;
  }

  private void record(List<Claim> batch) {
    long now = nanos.getAsLong();
    Map<Fingerprint, Mark> claimed = new HashMap<>();
    batch.forEach(
        claim ->
            claimed.merge(
                claim.secret, new Mark(-1, claim.number, now, claim.isLasting), Mark::and));
    if (claimed.size() <= freeSlots) {
      append(claimed);
    } else {
      rewrite(claimed, now);
    }
    claimed.forEach((secret, mark) -> marks.merge(secret, mark, Mark::and));
  }

  private void append(Map<Fingerprint, Mark> claimed) {
    ByteBuffer slots = ByteBuffer.allocate(claimed.size() * SLOT_BYTES);
    claimed.forEach((secret, mark) -> slots.put(secret.slotWith(mark)));
    DiskThread.overwrite(file, (long) nextSlot * SLOT_BYTES, slots.array());
    nextSlot += claimed.size();
    freeSlots -= claimed.size();
  }

  private void rewrite(Map<Fingerprint, Mark> claimed, long now) {
    marks
        .values()
        .removeIf(mark -> !mark.isLasting && now - mark.touchedNanos > KEPT_FOR.toNanos());
    int used = marks.size() + claimed.size();
    // As much room again keeps the cost for each claim constant, however many devices there are.
    int free = used + SPARE_SLOTS;
    ByteBuffer slots = ByteBuffer.allocate((used + free) * SLOT_BYTES);
    marks.forEach((secret, mark) -> slots.put(secret.slotWith(mark)));
    claimed.forEach((secret, mark) -> slots.put(secret.slotWith(mark)));
    PrivateFiles.createFolder(Objects.requireNonNull(file.getParent()));
    PrivateFiles.replace(file, slots.array());
    nextSlot = used;
    freeSlots = free;
  }

  @Override
  public void close() {
    writer.close();
  }
}
