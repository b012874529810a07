package org.ubipri.prisec.gateway.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.error.UnavailableException;

class PeriodicTasksTest {
  @Test
  void eachProblemIsOneSentence() {
    try (PeriodicTasks tasks = new PeriodicTasks()) {
      tasks.run("Reading", failure("Connection refused"));
      tasks.run("Writing", failure("The disk is full."));

      assertThat(tasks.problems())
          .containsExactlyInAnyOrder(
              "Reading fails: Connection refused.", "Writing fails: The disk is full.");
    }
  }

  @Test
  void aTaskThatFailsOnAndOffIsLoggedOnce() {
    PrintStream standardError = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try (PeriodicTasks tasks = new PeriodicTasks()) {
      for (int i = 0; i < 10; i++) {
        tasks.run("Flapping", failure("The disk is full."));
        assertThat(tasks.problems()).hasSize(1);
        tasks.run("Flapping", () -> {});
      }
    } finally {
      System.setErr(standardError);
    }

    assertThat(log.toString(UTF_8)).containsOnlyOnce("Flapping fails");
  }

  @Test
  void aTaskOutlivesAHeapThatWasFull() {
    try (PeriodicTasks tasks = new PeriodicTasks()) {
      tasks.run(
          "Following",
          () -> {
            throw new OutOfMemoryError("Java heap space");
          });

      assertThat(tasks.problems())
          .containsExactly("Following fails: java.lang.OutOfMemoryError: Java heap space.");
    }
  }

  private static Runnable failure(String cause) {
    return () -> {
      throw new UnavailableException(cause);
    };
  }
}
