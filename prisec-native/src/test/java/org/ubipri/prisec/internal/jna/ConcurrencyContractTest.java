package org.ubipri.prisec.internal.jna;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.ubipri.prisec.internal.jna.Subject.bytes;
import static org.ubipri.prisec.internal.jna.Subject.open;
import static org.ubipri.prisec.internal.jna.Subject.seal;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.ubipri.prisec.internal.backend.RawKey;

/** One key serves many threads, and can be closed under them, on every backend. */
class ConcurrencyContractTest {
  private static final int THREADS = 4;
  private static final ExecutorService POOL = Executors.newFixedThreadPool(THREADS);

  @AfterAll
  static void stopThreads() {
    POOL.shutdownNow();
  }

  @EverySubject
  void threadsShareAKey(Subject subject) throws Exception {
    try (RawKey key = subject.key()) {
      Consumer<Runnable> repeat =
          roundTrip -> IntStream.range(0, 100).forEach(i -> roundTrip.run());
      for (Future<?> worker : start(subject, key, repeat)) {
        assertThat(worker.get(60, SECONDS)).isNull();
      }
    }
  }

  @EverySubject
  void closingDuringUseGivesRightAnswersAndThenRefuses(Subject subject) throws Exception {
    RawKey key = subject.key();
    CountDownLatch running = new CountDownLatch(THREADS);
    List<Future<?>> workers =
        start(
            subject,
            key,
            roundTrip -> {
              roundTrip.run();
              running.countDown();
              while (!Thread.interrupted()) {
                roundTrip.run();
              }
            });
    boolean started = running.await(60, SECONDS);

    key.close();

    assertThat(started).isTrue();
    for (Future<?> worker : workers) {
      assertThatThrownBy(() -> worker.get(60, SECONDS))
          .cause()
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("closed");
    }
  }

  /** Gives each thread a checked round trip of its own message; the last is too long to copy. */
  private static List<Future<?>> start(Subject subject, RawKey key, Consumer<Runnable> work) {
    try (RawKey reference = subject.reference().key()) {
      return IntStream.range(0, THREADS)
          .<Future<?>>mapToObj(
              thread -> {
                byte[] nonce = subject.nonce(thread);
                byte[] aad = bytes(25, thread);
                byte[] plain = bytes(20 + 1100 * thread, thread);
                byte[] sealed = seal(reference, nonce, aad, plain);
                Runnable roundTrip =
                    () -> {
                      assertArrayEquals(sealed, seal(key, nonce, aad, plain));
                      assertArrayEquals(plain, open(key, nonce, aad, sealed));
                    };
                return POOL.submit(() -> work.accept(roundTrip));
              })
          .toList();
    }
  }
}
