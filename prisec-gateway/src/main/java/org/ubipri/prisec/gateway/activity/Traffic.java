package org.ubipri.prisec.gateway.activity;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.ubipri.prisec.cipher.Cipher;

/** Counts requests and refusals since the start. No key comes from a device. */
public final class Traffic {
  private final List<LongAdder> requests =
      Stream.of(Cipher.values()).map(cipher -> new LongAdder()).toList();
  private final Map<String, LongAdder> refusals = new ConcurrentHashMap<>();

  @SuppressWarnings("EnumOrdinal") // It is only an index.
  void request(Cipher cipher) {
    requests.get(cipher.ordinal()).increment();
  }

  void refusal(String cause) {
    refusals.computeIfAbsent(cause, first -> new LongAdder()).increment();
  }

  public Map<String, Long> requestsByCipher() {
    Map<String, Long> counts = new TreeMap<>();
    Iterator<LongAdder> each = requests.iterator();
    for (Cipher cipher : Cipher.values()) {
      counts.put(cipher.toString(), each.next().sum());
    }
    counts.values().removeIf(count -> count == 0);
    return counts;
  }

  public Map<String, Long> refusalsByCause() {
    Map<String, Long> counts = new TreeMap<>();
    refusals.forEach((cause, count) -> counts.put(cause, count.sum()));
    return counts;
  }
}
