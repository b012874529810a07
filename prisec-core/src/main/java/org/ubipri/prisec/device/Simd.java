package org.ubipri.prisec.device;

import java.util.Locale;
import org.ubipri.prisec.internal.names.Names;

/** The widest vector instructions that a processor has, among those that matter to ciphers. */
public enum Simd {
  NONE,
  SSE2,
  SSSE3,
  AVX2,
  AVX512,
  NEON,
  /** The RISC-V vector extension. */
  RVV,
  UNKNOWN;

  /**
   * Reads a name in any letter case.
   *
   * @throws org.ubipri.prisec.error.InvalidInputException with the valid names
   */
  public static Simd parse(String text) {
    return Names.parse("SIMD set", text, values());
  }

  /** The lower-case name used in files and on the wire. It never changes. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
