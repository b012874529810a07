package org.ubipri.prisec.gateway.common;

import java.net.InetSocketAddress;

/** Writes an address as in a URI, without looking its name up. */
public final class Addresses {
  private Addresses() {}

  public static String textOf(InetSocketAddress address) {
    String host = address.getAddress().getHostAddress();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
  }
}
