package org.ubipri.prisec.avr;

import org.ubipri.prisec.internal.names.Names;

/** GCC's optimisation levels. The Arduino IDE and PlatformIO build with {@link #OS}. */
public enum Optimization {
  O0,
  O1,
  O2,
  O3,
  OS;

  /** Reads a level in any letter case, with or without its dash. */
  public static Optimization parse(String text) {
    return Names.parse("optimization level", text.strip().replaceFirst("^-", ""), values());
  }

  /** As GCC spells it, without the dash. */
  @Override
  public String toString() {
    return this == OS ? "Os" : name();
  }
}
