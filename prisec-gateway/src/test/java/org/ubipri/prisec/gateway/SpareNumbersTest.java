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
import org.ubipri.prisec.gateway.devices.cache.DeviceCache;

class SpareNumbersTest extends StoreCase {
  @Test
  @DisabledIf(value = TestDatabase.IS_SHARED, disabledReason = "There no reservation waits")
  @Timeout(30) // Half of what any other writer waits.
  void aLongImportHoldsUpNoDeviceWithASpareBlockAndAtMostOneWithout() throws Exception {
    Enrolment lamp = new Enrolment("lamp", enrol("lamp"));
    DeviceCache mirror = start();
    long first = mirror.reserve(lamp, 64);
    mirror.reserveAhead();

    try (Connection importer = TestDatabase.holdWriteLock(home)) {

      assertThat(mirror.reserve(lamp, 128)).isEqualTo(first + 64);
      assertThatThrownBy(() -> mirror.reserve(lamp, 256)).hasMessageContaining("SQLITE_BUSY");
      assertThatThrownBy(() -> mirror.reserve(lamp, 256)).hasMessageContaining("is busy");
      importer.rollback();
    }

    mirror.reserveAhead();
    assertThat(mirror.reserve(lamp, 256)).isEqualTo(first + 192);
    assertThat(mirror.reserve(lamp, 512)).isEqualTo(first + 448);
  }

  @Test
  void numbersOnlyRiseWhileRefillsRaceWithTheDevice() {
    Enrolment lamp = new Enrolment("lamp", enrol("lamp"));
    DeviceCache mirror = start();

    long end = 0;
    for (int round = 0; round < 30; round++) {
      CompletableFuture<Void> refill = CompletableFuture.runAsync(mirror::reserveAhead);
      for (int count : new int[] {64, 128}) {
        long first = mirror.reserve(lamp, count);
        assertThat(first).isGreaterThanOrEqualTo(end);
        end = first + count;
      }
      refill.join();
    }
    assertThat(start().reserve(lamp, 64)).isGreaterThanOrEqualTo(end);
  }

  @Test
  void aMarkThatCannotBeWrittenGivesOutNoNumbersAndUsesUpNone() throws IOException {
    Enrolment lamp = new Enrolment("lamp", enrol("lamp"));
    DeviceCache mirror = start();
    long first = mirror.reserve(lamp, 64);
    Path aside = Files.move(home.marks(), folder.resolve("aside"));
    Files.createFile(home.marks());

    for (int i = 0; i < 20; i++) {
      assertThatThrownBy(mirror::reserveAhead).isInstanceOf(UnavailableException.class);
      assertThatThrownBy(() -> mirror.reserve(lamp, 128)).isInstanceOf(UnavailableException.class);
    }
    Files.delete(home.marks());
    Files.move(aside, home.marks());
    mirror.reserveAhead();

    long next = mirror.reserve(lamp, 128);
    assertThat(next).isEqualTo(first + 64 + 128);
    assertThat(start().reserve(lamp, 64)).isGreaterThanOrEqualTo(next + 128);
  }
}
