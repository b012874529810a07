package org.ubipri.prisec.internal.jna;

import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * A bounded number of {@link CallFrame}s, however many threads there are. A thread starts looking
 * at a slot of its own, so it normally gets the same one each time without contention.
 *
 * <p>A slot is taken by writing the address of a key into it, which doubles as a hazard pointer:
 * whoever frees a key first bars new use, then waits until no slot names it. A message so costs one
 * atomic operation, on memory that no other thread is writing.
 */
@SuppressWarnings("ThreadPriorityCheck") // Yielding only shortens a wait; nothing relies on it.
final class CallPool {
  /** Takes a slot for work that uses no key. */
  static final long NO_KEY = -1;

  private static final long FREE = 0;

  /** Keeps the slots two cache lines apart, as processors fetch lines in pairs. */
  private static final int STRIDE = 16;

  private final AtomicLongArray keysInUse;
  private final @Nullable CallFrame[] calls;

  CallPool(int processors) {
    // Threads can lose the processor while they hold a slot, so there are several for each.
    int slots = Integer.highestOneBit(Math.max(processors, 4) * 8 - 1);
    keysInUse = new AtomicLongArray(slots * STRIDE);
    calls = new CallFrame[slots];
  }

  /** Returns a slot, which the caller must {@link #release}. */
  int acquire(long key) {
    int mask = calls.length - 1;
    int home = (int) Thread.currentThread().getId() & mask;
    int slot = home;
    while (!keysInUse.compareAndSet(slot * STRIDE, FREE, key)) {
      slot = (slot + 1) & mask;
      if (slot == home) {
        Thread.yield();
      }
    }
    return slot;
  }

  CallFrame call(int slot) {
    CallFrame call = calls[slot];
    if (call == null) {
      call = new CallFrame();
      calls[slot] = call;
    }
    return call;
  }

  void release(int slot) {
    keysInUse.setRelease(slot * STRIDE, FREE);
  }

  /** Returns once every call that was using the key has ended. */
  void awaitUnused(long key) {
    for (int slot = 0; slot < calls.length; slot++) {
      while (keysInUse.get(slot * STRIDE) == key) {
        Thread.yield();
      }
    }
  }
}
