package org.ubipri.prisec.coap.internal.oscore;

import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What ties responses to their request (RFC 8613, section 7.1). It travels with the request, so two
 * devices that use one token can never be given each other's keys.
 */
public final class Binding {
  private final long sequenceNumber;
  private final byte[] associatedData;
  private final AtomicBoolean nonceUnspent = new AtomicBoolean();

  Binding(long sequenceNumber, byte[] associatedData) {
    this.sequenceNumber = sequenceNumber;
    this.associatedData = associatedData;
  }

  public long sequenceNumber() {
    return sequenceNumber;
  }

  byte[] associatedData() {
    return associatedData;
  }

  /** Only for a request that is known to be new, to this process and every other. */
  void offerNonce() {
    nonceUnspent.setRelease(true);
  }

  /** True at most once, for the one response that may use the request's nonce. */
  boolean spendNonce() {
    return nonceUnspent.getAndSet(false);
  }
}
