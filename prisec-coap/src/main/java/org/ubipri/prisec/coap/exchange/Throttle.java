package org.ubipri.prisec.coap.exchange;

import java.net.InetSocketAddress;
import java.time.Duration;

/**
 * A server's rate limits. Forgeries are counted apart from genuine requests, so that they cannot
 * use up a device's allowance. Methods run on Californium's threads, and must be quick.
 */
public interface Throttle {
  /**
   * Counts a request or a first block that is verified and fresh.
   *
   * @return zero to let it run, or else how long the device should wait. It then gets a protected
   *     4.29 (RFC 8516).
   */
  default Duration delayFor(String device, InetSocketAddress address) {
    return Duration.ZERO;
  }

  /**
   * Counts a later block of an upload or a download, which waits rather than get 4.29.
   *
   * @return zero to let it run, or else when to ask again. After 30 seconds it gets the 4.29.
   */
  default Duration delayForBlock(String device, InetSocketAddress address) {
    return delayFor(device, address);
  }

  /**
   * Counts a datagram that did not verify, and tells whether it still gets an error in reply.
   *
   * <p>A request that names an unknown grant, or is a replay under one, gets a bare 4.01 even if
   * this says no. Its device cannot recover without it, and it is smaller than the request.
   */
  default boolean answersUnverified(InetSocketAddress claimedAddress) {
    return true;
  }
}
