package org.ubipri.prisec.bench.internal.energy;

import java.io.IOException;

/** A sensor of the energy that this machine uses. */
interface Meter {
  /** What is measured, such as "the battery gauge". */
  String name();

  /** The joules used since the meter was found. It must be read several times a second. */
  double joules() throws IOException;

  /** Whether readings take seconds to follow a change of load, and not milliseconds. */
  boolean isSlow();
}
