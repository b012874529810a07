package org.ubipri.prisec.coap.exchange;

import org.ubipri.prisec.cipher.Cipher;

/**
 * What protects a session of a {@link SecureTransport}.
 *
 * @param name as IANA registers it, such as {@code TLS_PSK_WITH_AES_128_CCM_8}
 * @param cipher the entry of a policy's list that stands for it: the same algorithm, mode and key
 *     size
 * @param secretBits the size of the secret that the session's keys came from
 * @param tagBytes the suite's own, which may differ from that of {@code cipher}
 * @param forwardSecret whether the secret, if it is stolen later, leaves a recording closed
 */
public record TransportSuite(
    String name, Cipher cipher, int secretBits, int tagBytes, boolean forwardSecret) {
  /** What it counts for against a floor. */
  public int keyBits() {
    return Math.min(cipher.keyBits(), secretBits);
  }
}
