package org.ubipri.prisec.gateway.database;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LeaseTest {
  private final Lease lease = new Lease();

  @ParameterizedTest
  @CsvSource({"0, 0, true", "200, 200, true", "301, 0, false", "0, 301, false", "301, -999, false"})
  void itEndsAfterFiveMinutesByEitherClock(long running, long onTheWall, boolean holds) {
    Lease.Moment now = Lease.Moment.now();

    lease.renew(
        new Lease.Moment(
            now.nanos() - TimeUnit.SECONDS.toNanos(running), now.millis() - onTheWall * 1000));

    assertThat(lease.holds()).isEqualTo(holds);
  }
}
