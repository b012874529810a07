package org.ubipri.prisec.internal.backend;

import java.util.Optional;
import org.ubipri.prisec.cipher.Cipher;

/**
 * One implementation of some ciphers. Every backend gives the same bytes for the same input, so the
 * choice between them is about speed and side channels only.
 */
public interface Backend {

  /** A short, stable, lower-case name such as {@code jdk}. Profiles refer to backends by it. */
  String name();

  /** The name with whatever else tells a person what runs, such as {@code kernel (avx2)}. */
  default String description() {
    return name();
  }

  boolean supports(Cipher cipher);

  /** Why a cipher that this backend implements is not supported here, in a few words. */
  default Optional<String> obstacle(Cipher cipher) {
    return Optional.empty();
  }

  /** Whether no branch and no memory address depends on the key or the data, on this machine. */
  boolean isConstantTime(Cipher cipher);

  /**
   * A rough time for one seal. It orders the backends of a cipher until this machine has been
   * measured. All built-in figures come from one machine, by {@code benchmarks/ciphers/compare
   * --backends}.
   */
  double estimatedNanos(Cipher cipher, int messageBytes);

  /** Expands a key for a supported cipher. The caller keeps the array, and may wipe it. */
  RawKey rawKey(Cipher cipher, byte[] key);
}
