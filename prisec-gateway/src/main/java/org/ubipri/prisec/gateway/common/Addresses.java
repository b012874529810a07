package org.ubipri.prisec.gateway.common;

import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/** Writes an address as in a URI, without looking its name up. */
public final class Addresses {
  private Addresses() {}

  public static String textOf(InetSocketAddress address) {
    String host = address.getAddress().getHostAddress();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
  }

  /** Equal for the addresses of one sender. Whoever has one IPv6 address has its whole /64. */
  public static Object networkOf(InetSocketAddress address) {
    return address.getAddress() instanceof Inet6Address six
        ? ByteBuffer.wrap(six.getAddress()).getLong()
        : address.getAddress();
  }
}
