package org.ubipri.prisec.e2e.crash;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The control for {@link ReadingsTest}: each way to break the guarantee is caught. */
class TallyTest {
  @ParameterizedTest
  @CsvSource({
    "false, SUCCESS, 1,  99, 110, 0",
    "false, SUCCESS, 0,  99, 110, 1",
    "false, SUCCESS, 2,  99, 110, 1",
    "false, NOTHING, 0,  99, 110, 1",
    "false, NOTHING, 1,  99, 110, 0",
    "false, FAILED,  0,  50,  51, 0",
    "false, FAILED,  1,  99, 110, 1",
    "false, UNKNOWN, 0, 103, 110, 0",
    "false, UNKNOWN, 1,  99, 110, 0",
    "false, UNKNOWN, 2,  99, 110, 1",
    "false, UNKNOWN, 0, 106, 110, 1",
    "false, UNKNOWN, 0,  90, 110, 1",
    "false, UNKNOWN, 0,  98,  99, 1",
    "true,  UNKNOWN, 0, 106, 110, 0",
    "true,  UNKNOWN, 0, 109, 110, 1"
  })
  void judgesAReadingAroundAnOutageFrom100To108(
      boolean doubtsOutage, Meter.Kind told, int runs, double sent, double ended, int faults) {
    Tally tally = new Tally(reading -> runs);
    tally.add(new Tally.Crash(100, 108));
    tally.add(
        new Tally.Reading(
            "client", doubtsOutage, "reading", sent, ended, new Meter.Told(told, "")));

    assertThat(tally.faults()).hasSize(faults);
  }
}
