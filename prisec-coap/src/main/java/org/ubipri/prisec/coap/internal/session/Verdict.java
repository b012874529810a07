package org.ubipri.prisec.coap.internal.session;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.admission.Ruling;

/** What may be done with a session at this moment. */
public sealed interface Verdict {

  /** Who is at the other end. Only a server knows, and only while it has not refused them. */
  default @Nullable Peer peer() {
    return null;
  }

  /** Whether application data may still be sent under the session's cipher. */
  default boolean allowsData() {
    return false;
  }

  default boolean isBlock() {
    return this instanceof Refuse refusal && refusal.reason() == Reason.BLOCKED;
  }

  /** Carry on. */
  record Serve(@Nullable Peer peer) implements Verdict {
    @Override
    public boolean allowsData() {
      return true;
    }
  }

  /** Run nothing more under this grant. What has run may be answered if its cipher is allowed. */
  record Renew(@Nullable Peer peer, boolean allowsData) implements Verdict {}

  /** Say no under the session's key. {@code minKeyBits} is the floor, or 0 if there is none. */
  record Refuse(Reason reason, String detail, int minKeyBits) implements Verdict {
    static Refuse of(Ruling.Refused ruling, int minKeyBits) {
      return new Refuse(ruling.cause(), ruling.reason(), minKeyBits);
    }
  }

  /** The session's key must not be used again, even to say no. */
  record Unusable(Reason reason, String detail) implements Verdict {}
}
