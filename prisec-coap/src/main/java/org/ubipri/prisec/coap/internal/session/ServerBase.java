package org.ubipri.prisec.coap.internal.session;

import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;
import org.ubipri.prisec.coap.internal.oscore.SequenceNumbers;
import org.ubipri.prisec.internal.wiring.Wiring;

/** A base context at the server. It cannot renew itself, so a limit only flags it for rotation. */
final class ServerBase extends ServerSession {
  private boolean flagged;

  ServerBase(DeviceState state, SecurityContext context) {
    super(state, context, null);
  }

  @Override
  Verdict decide(Rules.Admitted grounds, Peer peer) {
    Cipher cipher = peer.cipher();
    if (grounds.permits(cipher)
        && !Wiring.backendsOf(grounds.prisec()).available(cipher).isEmpty()) {
      return new Verdict.Serve(peer);
    }
    return grounds.refuse(
        Reason.BELOW_FLOOR,
        "Policy %s does not allow %s for %s; the floor is %d bits. Enrol the device with another cipher."
            .formatted(grounds.prisec().policy().name(), cipher, peer.access(), grounds.floor()));
  }

  @Override
  public CompletableFuture<Boolean> claim(long sequenceNumber, boolean hasEffect) {
    state().noteClaim(hasEffect);
    return state().authority().claim(state(), sequenceNumber, hasEffect);
  }

  @Override
  public long name() {
    return 0;
  }

  @Override
  boolean isSpent(long lifetimeNanos, long now) {
    return false;
  }

  @Override
  public void confirm(InetSocketAddress source) {
    super.confirm(source);
    SequenceNumbers own = context().numbers();
    long received = SequenceNumbers.messagesBelow(context().window().highest() + 1);
    long messages = Math.max(own.messages(), Math.max(requests(), received));
    if (messages >= context().cipher().messageLimit() || own.leadTheClock()) {
      flagForRotation();
    }
  }

  @Override
  void reachForgeryLimit() {
    flagForRotation();
  }

  private void flagForRotation() {
    synchronized (this) {
      if (flagged) {
        return;
      }
      flagged = true;
    }
    state().authority().reporter().rotationDue(device());
  }
}
