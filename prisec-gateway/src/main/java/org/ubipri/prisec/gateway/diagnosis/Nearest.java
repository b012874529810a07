package org.ubipri.prisec.gateway.diagnosis;

import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Keeps the first few of very many things by their ids, and counts them all. */
final class Nearest<T> {
  private final int limit;
  private final Comparator<String> order;
  private final NavigableMap<String, T> kept;
  private int offered;

  Nearest(int limit, Comparator<String> order) {
    this.limit = limit;
    this.order = order;
    this.kept = new TreeMap<>(order);
  }

  void offer(String id, T value) {
    offered++;
    if (kept.size() < limit) {
      kept.put(id, value);
    } else if (order.compare(id, kept.lastKey()) < 0) {
      kept.put(id, value);
      kept.pollLastEntry();
    }
  }

  int offered() {
    return offered;
  }

  List<T> values() {
    return List.copyOf(kept.values());
  }

  String lastId() {
    return kept.lastKey();
  }
}
