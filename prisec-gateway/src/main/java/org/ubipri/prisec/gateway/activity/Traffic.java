package org.ubipri.prisec.gateway.activity;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** Counts requests and refusals since the start. No key comes from a device. */
public final class Traffic {
  private final Map<String, LongAdder> requests = new ConcurrentHashMap<>();
  private final Map<String, LongAdder> refusals = new ConcurrentHashMap<>();

  void request(String cipher) {
    count(requests, cipher);
  }

  void refusal(String cause) {
    count(refusals, cause);
  }

  /** {@code computeIfAbsent} alone may take a lock each time. */
  private static void count(Map<String, LongAdder> counts, String key) {
    LongAdder count = counts.get(key);
    (count != null ? count : counts.computeIfAbsent(key, first -> new LongAdder())).increment();
  }

  /** A DTLS suite counts as a cipher. */
  public Map<String, Long> requestsByCipher() {
    return sumsOf(requests);
  }

  public Map<String, Long> refusalsByCause() {
    return sumsOf(refusals);
  }

  private static Map<String, Long> sumsOf(Map<String, LongAdder> counts) {
    Map<String, Long> sums = new TreeMap<>();
    counts.forEach((key, count) -> sums.put(key, count.sum()));
    return sums;
  }
}
