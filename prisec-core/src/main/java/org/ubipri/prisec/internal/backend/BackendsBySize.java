package org.ubipri.prisec.internal.backend;

import static java.util.Comparator.comparingDouble;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.ToDoubleBiFunction;

/** The cheapest backend of one cipher for each power of two in message size. */
final class BackendsBySize {
  private final List<Backend> backends;
  private final int[] indexByBitLength = new int[Integer.SIZE];

  BackendsBySize(List<Backend> candidates, ToDoubleBiFunction<Backend, Integer> nanos) {
    List<Backend> winners = new ArrayList<>();
    for (int bits = 0; bits < Integer.SIZE && !candidates.isEmpty(); bits++) {
      int messageBytes = (1 << bits) >>> 1;
      Backend cheapest =
          Collections.min(
              candidates, comparingDouble(backend -> nanos.applyAsDouble(backend, messageBytes)));
      if (!winners.contains(cheapest)) {
        winners.add(cheapest);
      }
      indexByBitLength[bits] = winners.indexOf(cheapest);
    }
    backends = List.copyOf(winners);
  }

  /** The backends that are cheapest at some size. */
  List<Backend> backends() {
    return backends;
  }

  int indexFor(int messageBytes) {
    return indexByBitLength[Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(messageBytes, 0))];
  }
}
