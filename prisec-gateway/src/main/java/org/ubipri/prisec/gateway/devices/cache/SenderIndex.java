package org.ubipri.prisec.gateway.devices.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.security.SecureRandom;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLongArray;
import org.ubipri.prisec.gateway.devices.OscoreCredential;

/**
 * Tells from memory that a handle is no device's, so that made-up ones do not reach the database.
 * It is a Bloom filter, whose size is fixed: a larger fleet only lets more ids through.
 */
final class SenderIndex {
  /** These let one unknown id in a million through, with 60 bits for each device. */
  private static final int HASHES = 6;

  private static final int HEAP_DIVISOR = 64;
  private static final int MAX_BYTES = 32 << 20;
  private static final int MAX_ABSENT = 4096;

  private final AtomicLongArray words =
      new AtomicLongArray(
          (int) Math.min(MAX_BYTES, Runtime.getRuntime().maxMemory() / HEAP_DIVISOR) / Long.BYTES);

  /** So that nobody can work out which ids get through. */
  private final long salt = new SecureRandom().nextLong();

  /** Those that got through in vain, such as a removed device's. */
  private final Cache<String, Boolean> absent =
      Caffeine.newBuilder().maximumSize(MAX_ABSENT).executor(Runnable::run).build();

  private final Cache<String, Boolean> shared =
      Caffeine.newBuilder().maximumSize(MAX_ABSENT).executor(Runnable::run).build();

  /** A request may leave out its ID Context, so the bare sender id gets through too. */
  void add(String handle) {
    addExactly(handle);
    String bareId = OscoreCredential.bareIdIn(handle);
    if (bareId.length() < handle.length()) {
      addExactly(bareId);
    }
  }

  private void addExactly(String handle) {
    SplittableRandom hashes = hashesOf(handle);
    for (int i = 0; i < HASHES; i++) {
      long hash = hashes.nextLong();
      words.accumulateAndGet(wordOf(hash), 1L << hash, (word, bit) -> word | bit);
    }
    absent.invalidate(handle);
  }

  /** It holds until the id is added again. */
  void noteAbsent(String handle) {
    absent.put(handle, true);
  }

  /** For a sender id that several devices share. It holds until {@link #forgetShared}. */
  void noteShared(String senderId) {
    shared.put(senderId, true);
  }

  void forgetShared() {
    shared.invalidateAll();
  }

  boolean mayHave(String handle) {
    SplittableRandom hashes = hashesOf(handle);
    for (int i = 0; i < HASHES; i++) {
      long hash = hashes.nextLong();
      if ((words.get(wordOf(hash)) & (1L << hash)) == 0) {
        return false;
      }
    }
    return absent.getIfPresent(handle) == null && shared.getIfPresent(handle) == null;
  }

  private SplittableRandom hashesOf(String handle) {
    long seed = salt;
    for (int i = 0; i < handle.length(); i++) {
      seed = new SplittableRandom(seed ^ handle.charAt(i)).nextLong();
    }
    return new SplittableRandom(seed);
  }

  /** By the high bits, since a shift takes the low six. */
  private int wordOf(long hash) {
    return (int) ((hash >>> Integer.SIZE) % words.length());
  }
}
