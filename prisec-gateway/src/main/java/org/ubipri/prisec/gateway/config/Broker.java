package org.ubipri.prisec.gateway.config;

import java.security.cert.X509Certificate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to talk to an MQTT broker, whatever is then published or subscribed to.
 *
 * @param certificates trusted in place of the system's, unless there are none
 */
public record Broker(
    Version version,
    @Nullable String username,
    @Nullable String password,
    List<X509Certificate> certificates) {

  public enum Version {
    V5,
    V3_1_1
  }

  /** False for what a broker may hang up on in any text (MQTT 5.0, section 1.5.4). */
  public static boolean takes(int codePoint) {
    return !Character.isISOControl(codePoint)
        && !(codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE)
        && !(codePoint >= 0xfdd0 && codePoint <= 0xfdef)
        && (codePoint & 0xfffe) != 0xfffe;
  }

  @Override
  public String toString() {
    return "Broker[" + version + "]";
  }
}
