package org.ubipri.prisec.gateway.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BatchesTest {
  private final List<List<Integer>> done = new CopyOnWriteArrayList<>();

  @Test
  void callersThatAreExpectedBackAndStayAwayHoldNobodyUp() throws Exception {
    try (Batches<Integer> batches = new Batches<>("test", 8, done::add, it -> true)) {
      for (int count : new int[] {20, 1, 3}) {
        done.clear();
        CompletableFuture<?>[] all =
            IntStream.range(0, count).mapToObj(batches::add).toArray(CompletableFuture<?>[]::new);
        CompletableFuture.allOf(all).get(20, TimeUnit.SECONDS);

        assertThat(done).allMatch(it -> it.size() <= 8);
        assertThat(done.stream().flatMap(List::stream))
            .containsExactlyElementsOf(IntStream.range(0, count).boxed().toList());
      }
    }
  }
}
