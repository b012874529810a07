package org.ubipri.prisec.internal.jna;

import org.ubipri.prisec.cipher.Cipher.Family;

/** The nanoseconds of one seal from Java, with the kernels at their AVX2 level. */
record SealTime(double perMessage, double perByte, boolean usesGhash) {
  private static final SealTime UNSUPPORTED = new SealTime(Double.POSITIVE_INFINITY, 0, false);

  /** Estimated, not measured: about eight cycles a byte, by table or by 8-bit products. */
  private static final double SOFT_GHASH_PER_BYTE = 2.5;

  static SealTime ofKernel(Family family) {
    return switch (family) {
      case AES -> new SealTime(200, 0.20, true);
      case SPECK128 -> new SealTime(210, 0.46, true);
      case LEA -> new SealTime(220, 0.48, true);
      case RC6 -> new SealTime(300, 0.68, true);
      case TWOFISH -> new SealTime(310, 3.4, true);
      case CHACHA20 -> new SealTime(270, 0.58, false);
      case ASCON -> new SealTime(390, 2.2, false);
      case AES_CCM -> new SealTime(170, 0.68, false);
      case ACORN -> UNSUPPORTED;
    };
  }

  static SealTime ofCryptopp(Family family, boolean hardwareAes) {
    return switch (family) {
      case AES -> hardwareAes ? new SealTime(460, 0.25, true) : new SealTime(550, 2.6, true);
      case SPECK128 -> new SealTime(540, 1.0, true);
      case LEA -> new SealTime(550, 1.2, true);
      case RC6 -> new SealTime(480, 4.5, true);
      case TWOFISH -> new SealTime(530, 5.6, true);
      case CHACHA20 -> new SealTime(1150, 1.5, false);
      case AES_CCM -> hardwareAes ? new SealTime(500, 0.88, false) : new SealTime(780, 6.0, false);
      case ASCON, ACORN -> UNSUPPORTED;
    };
  }

  double nanos(int messageBytes, boolean carrylessMultiply) {
    double ghash = usesGhash && !carrylessMultiply ? SOFT_GHASH_PER_BYTE : 0;
    return perMessage + (perByte + ghash) * messageBytes;
  }
}
