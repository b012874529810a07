package org.ubipri.prisec.internal.jna;

import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.Cipher.Family;
import org.ubipri.prisec.internal.backend.Backend;
import org.ubipri.prisec.internal.backend.RawKey;

/** Crypto++, or the kernels at one level. The library says what each offers on this processor. */
final class NativeBackend implements Backend {
  private final Library library;
  private final int number;
  private final String implementation;
  private final Map<Cipher, Integer> traits = new EnumMap<>(Cipher.class);

  NativeBackend(Library library, int number) {
    this.library = library;
    this.number = number;
    this.implementation = Objects.requireNonNull(Abi.prisec_implementation_name(number));
    for (Cipher cipher : Cipher.values()) {
      traits.put(cipher, Abi.prisec_traits(number, cipher.coseId()));
    }
  }

  /** {@code cryptopp}, or a level such as {@code avx2}. */
  String implementation() {
    return implementation;
  }

  @Override
  public String name() {
    return number == Abi.CRYPTOPP ? "cryptopp" : "kernel";
  }

  @Override
  public String description() {
    return number == Abi.CRYPTOPP ? name() : name() + " (" + implementation + ")";
  }

  @Override
  public boolean supports(Cipher cipher) {
    return has(cipher, Abi.SUPPORTED);
  }

  @Override
  public Optional<String> obstacle(Cipher cipher) {
    Family family = cipher.family();
    if (number == Abi.CRYPTOPP || family == Family.ACORN || supports(cipher)) {
      return Optional.empty();
    }
    if (number == Abi.PORTABLE) {
      return Optional.of("needs AVX2 with PCLMUL, or 64-bit NEON");
    }
    return Optional.of("needs hardware AES, which is absent or off");
  }

  @Override
  public boolean isConstantTime(Cipher cipher) {
    return has(cipher, Abi.CONSTANT_TIME);
  }

  @Override
  public double estimatedNanos(Cipher cipher, int messageBytes) {
    SealTime cost =
        number == Abi.CRYPTOPP
            ? SealTime.ofCryptopp(cipher.family(), has(cipher, Abi.HARDWARE_AES))
            : SealTime.ofKernel(cipher.family());
    return cost.nanos(messageBytes, has(cipher, Abi.CARRYLESS_MULTIPLY));
  }

  @Override
  public RawKey rawKey(Cipher cipher, byte[] key) {
    if (!supports(cipher)) {
      throw new IllegalArgumentException("Backend " + name() + " has no " + cipher + " here");
    }
    return new NativeKey(library, number, cipher, key);
  }

  private boolean has(Cipher cipher, int trait) {
    return (traits.getOrDefault(cipher, 0) & trait) != 0;
  }
}
