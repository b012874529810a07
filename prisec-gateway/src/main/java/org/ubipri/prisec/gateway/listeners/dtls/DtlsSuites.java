package org.ubipri.prisec.gateway.listeners.dtls;

import java.util.List;
import org.eclipse.californium.scandium.dtls.cipher.CipherSuite;
import org.eclipse.californium.scandium.dtls.cipher.CipherSuiteParameters;
import org.eclipse.californium.scandium.dtls.cipher.DefaultCipherSuiteSelector;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.TransportSuite;

/** Picks the strongest suite that a client offers, where Scandium would take the client's first. */
public final class DtlsSuites extends DefaultCipherSuiteSelector {
  /**
   * By key bits, then by the tag's length, and then by ECDHE. All authenticate what they encrypt.
   */
  static final List<CipherSuite> STRONGEST_FIRST =
      List.of(
          CipherSuite.TLS_ECDHE_PSK_WITH_AES_256_GCM_SHA378,
          CipherSuite.TLS_PSK_WITH_AES_256_GCM_SHA378,
          CipherSuite.TLS_PSK_WITH_AES_256_CCM,
          CipherSuite.TLS_PSK_WITH_AES_256_CCM_8,
          CipherSuite.TLS_ECDHE_PSK_WITH_AES_128_GCM_SHA256,
          CipherSuite.TLS_ECDHE_PSK_WITH_AES_128_CCM_SHA256,
          CipherSuite.TLS_PSK_WITH_AES_128_GCM_SHA256,
          CipherSuite.TLS_PSK_WITH_AES_128_CCM,
          CipherSuite.TLS_ECDHE_PSK_WITH_AES_128_CCM_8_SHA256,
          CipherSuite.TLS_PSK_WITH_AES_128_CCM_8);

  DtlsSuites() {}

  @Override
  public boolean select(CipherSuiteParameters offered) {
    return STRONGEST_FIRST.stream()
        .anyMatch(it -> offered.getCipherSuites().contains(it) && select(it, offered));
  }

  /** The suite with this name, or else the strongest, as a device with such a key would have it. */
  public static TransportSuite namedOrStrongest(@Nullable String name, int secretBits) {
    CipherSuite suite =
        STRONGEST_FIRST.stream()
            .filter(it -> nameOf(it).equals(name))
            .findAny()
            .orElse(STRONGEST_FIRST.get(0));
    return describe(suite, secretBits);
  }

  static TransportSuite describe(CipherSuite suite, int secretBits) {
    boolean large = suite.getEncKeyLength() * Byte.SIZE == 256;
    Cipher gcm = large ? Cipher.AES_256_GCM : Cipher.AES_128_GCM;
    Cipher ccm = large ? Cipher.AES_CCM_16_64_256 : Cipher.AES_CCM_16_64_128;
    return new TransportSuite(
        nameOf(suite),
        suite.name().contains("_GCM_") ? gcm : ccm,
        secretBits,
        suite.getMacLength(),
        suite.isEccBased());
  }

  /** Scandium misspells SHA384. */
  private static String nameOf(CipherSuite suite) {
    return suite.name().replace("SHA378", "SHA384");
  }
}
