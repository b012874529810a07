package org.ubipri.prisec.coap.internal.channel;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.elements.EndpointContext;
import org.eclipse.californium.elements.util.ClockUtil;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.SecureTransport;
import org.ubipri.prisec.coap.internal.session.Authority;
import org.ubipri.prisec.coap.internal.session.SuiteJudge;
import org.ubipri.prisec.policy.Environment;

/** The open sessions of all of a server's transports. */
public final class Channels {
  /** 100::/64, whose addresses lead nowhere (RFC 6666). */
  private static final long ALIAS_PREFIX = 0x0100L << 48;

  private final Map<String, List<Channel>> byDevice = new ConcurrentHashMap<>();
  private final AtomicLong opened = new AtomicLong();
  private final Authority authority;

  public Channels(Authority authority) {
    this.authority = authority;
  }

  Channel open(SecureTransport.Session session, Endpoint endpoint, @Nullable Environment listener) {
    Channel channel =
        new Channel(nextAlias(), session, endpoint, new SuiteJudge(authority, session, listener));
    byDevice.merge(
        session.device(),
        List.of(channel),
        (known, added) -> Stream.concat(known.stream(), added.stream()).toList());
    return channel;
  }

  void remove(Channel channel) {
    byDevice.computeIfPresent(
        channel.transportSession().device(),
        (device, known) -> {
          List<Channel> left = known.stream().filter(it -> !it.equals(channel)).toList();
          return left.isEmpty() ? null : left;
        });
  }

  /** The session in which a device was last heard. */
  public Optional<EndpointContext> latestOf(String device) {
    long now = ClockUtil.nanoRealtime();
    return byDevice.getOrDefault(device, List.of()).stream()
        .min(Comparator.comparingLong(it -> it.silence(now)))
        .map(it -> it);
  }

  /**
   * Under its real address, a session that moved would lose its observations and message ids, and
   * the next device to get that address could cancel them.
   */
  private InetSocketAddress nextAlias() {
    byte[] address =
        ByteBuffer.allocate(16).putLong(ALIAS_PREFIX).putLong(opened.incrementAndGet()).array();
    try {
      return new InetSocketAddress(
          InetAddress.getByAddress(address), CoAP.DEFAULT_COAP_SECURE_PORT);
    } catch (UnknownHostException e) {
      throw new AssertionError("Sixteen bytes are an address", e);
    }
  }
}
