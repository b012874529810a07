package org.ubipri.prisec.gateway.forwarding.mqtt;

import java.util.function.Supplier;
import javax.net.ssl.HostnameVerifier;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * Where a broker is, and how it is known.
 *
 * @param tls null for plain TCP; it may read files, so only a worker asks it
 */
public record BrokerAddress(String host, int port, @Nullable Supplier<Trust> tls) {

  /**
   * What a broker's certificate must meet.
   *
   * @param name that it must have
   * @param anchors null for the system's
   * @param nameCheck null for the JDK's own
   */
  public record Trust(
      String name, @Nullable TrustManagerFactory anchors, @Nullable HostnameVerifier nameCheck) {}
}
