package org.ubipri.prisec.coap.internal.session;

import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.internal.admission.Admission;
import org.ubipri.prisec.coap.internal.admission.Ruling;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;
import org.ubipri.prisec.coap.internal.oscore.SequenceNumbers;

/** A base context at the server. It cannot renew itself, so a limit only flags it for rotation. */
final class ServerBase extends ServerSession {
  private boolean flagged;

  ServerBase(DeviceState state, SecurityContext context) {
    super(state, context, null);
  }

  @Override
  Verdict decide(Admission admission, Peer peer) {
    return admission.onCipher(peer.cipher()) instanceof Ruling.Refused refused
        ? Verdict.Refuse.of(refused, admission.floor())
        : new Verdict.Serve(peer);
  }

  @Override
  public CompletableFuture<Boolean> claim(long sequenceNumber, boolean hasEffect) {
    state().noteClaim(hasEffect);
    return state().authority().claim(store -> store.claim(enrolment(), sequenceNumber, hasEffect));
  }

  @Override
  public boolean skipsChallenge() {
    return state().retention().skipsChallenge();
  }

  @Override
  public CompletableFuture<Boolean> claimUnchallenged(long sequenceNumber, boolean mustBeHighest) {
    state().noteClaim(true);
    return state()
        .authority()
        .claim(store -> store.claimUnchallenged(enrolment(), sequenceNumber, mustBeHighest))
        .thenApply(
            isFirst -> {
              if (isFirst && mustBeHighest) {
                echo().anchorAt(sequenceNumber);
              }
              return isFirst;
            });
  }

  @Override
  public void noteOffer() {
    state().noteOffer();
  }

  @Override
  public long name() {
    return 0;
  }

  @Override
  boolean isForwardSecret() {
    return false;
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
