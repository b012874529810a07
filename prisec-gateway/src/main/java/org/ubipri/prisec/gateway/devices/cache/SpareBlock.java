package org.ubipri.prisec.gateway.devices.cache;

import java.util.OptionalLong;

/**
 * The sequence numbers that are reserved ahead for one secret. Each block is handed out once, and
 * none after a later one.
 */
public final class SpareBlock {
  private long first;
  private int size;
  private long handedOutBelow;

  public synchronized void fill(long start, int count) {
    if (size == 0 || start > first) {
      first = start;
      size = count;
    }
  }

  public synchronized boolean has(int count) {
    return size >= count && first >= handedOutBelow;
  }

  public synchronized OptionalLong take(int count) {
    if (!has(count)) {
      size = 0;
      return OptionalLong.empty();
    }
    size = 0;
    return OptionalLong.of(handOut(first, count));
  }

  public synchronized boolean isUnused() {
    return size == 0 && handedOutBelow == 0;
  }

  public synchronized long handOut(long start, int count) {
    handedOutBelow = start + count;
    return start;
  }
}
