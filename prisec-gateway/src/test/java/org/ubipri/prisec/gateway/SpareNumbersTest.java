package org.ubipri.prisec.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledIf;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.error.UnavailableException;

class SpareNumbersTest extends StoreCase {
  @Test
  @DisabledIf(value = TestDatabase.IS_SHARED, disabledReason = "There no reservation waits")
  @Timeout(30) // Half of what any other writer waits.
  void aLongImportHoldsUpNoDeviceWithASpareBlockAndAtMostOneWithout() throws Exception {
    Enrolment lamp = new Enrolment("lamp", enrol("lamp"));
    Memory memory = start();
    long first = memory.contexts.reserve(lamp, 64);
    memory.contexts.reserveAhead();

    try (Connection importer = TestDatabase.holdWriteLock(home)) {

      assertThat(memory.contexts.reserve(lamp, 128)).isEqualTo(first + 64);
      assertThatThrownBy(() -> memory.contexts.reserve(lamp, 256))
          .hasMessageContaining("SQLITE_BUSY");
      assertThatThrownBy(() -> memory.contexts.reserve(lamp, 256)).hasMessageContaining("is busy");
      importer.rollback();
    }

    memory.contexts.reserveAhead();
    assertThat(memory.contexts.reserve(lamp, 256)).isEqualTo(first + 192);
    assertThat(memory.contexts.reserve(lamp, 512)).isEqualTo(first + 448);
  }

  @Test
  void numbersOnlyRiseWhileRefillsRaceWithTheDevice() {
    Enrolment lamp = new Enrolment("lamp", enrol("lamp"));
    Memory memory = start();

    long end = 0;
    for (int round = 0; round < 30; round++) {
      CompletableFuture<Void> refill = CompletableFuture.runAsync(memory.contexts::reserveAhead);
      for (int count : new int[] {64, 128}) {
        long first = memory.contexts.reserve(lamp, count);
        assertThat(first).isGreaterThanOrEqualTo(end);
        end = first + count;
      }
      refill.join();
    }
    assertThat(start().contexts.reserve(lamp, 64)).isGreaterThanOrEqualTo(end);
  }

  @Test
  void aMarkThatCannotBeWrittenGivesOutNoNumbersAndUsesUpNone() throws IOException {
    Enrolment lamp = new Enrolment("lamp", enrol("lamp"));
    Memory memory = start();
    long first = memory.contexts.reserve(lamp, 64);
    Path aside = Files.move(home.marks(), folder.resolve("aside"));
    Files.createFile(home.marks());

    for (int i = 0; i < 20; i++) {
      assertThatThrownBy(memory.contexts::reserveAhead).isInstanceOf(UnavailableException.class);
      assertThatThrownBy(() -> memory.contexts.reserve(lamp, 128))
          .isInstanceOf(UnavailableException.class);
    }
    Files.delete(home.marks());
    Files.move(aside, home.marks());
    memory.contexts.reserveAhead();

    long next = memory.contexts.reserve(lamp, 128);
    assertThat(next).isEqualTo(first + 64 + 128);
    assertThat(start().contexts.reserve(lamp, 64)).isGreaterThanOrEqualTo(next + 128);
  }
}
