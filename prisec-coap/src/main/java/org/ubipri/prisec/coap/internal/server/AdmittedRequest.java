package org.ubipri.prisec.coap.internal.server;

import java.util.Optional;
import java.util.UUID;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.NoResponseOption;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.Receipt;
import org.ubipri.prisec.coap.internal.grant.RequestId;
import org.ubipri.prisec.coap.internal.session.ServerGrant;
import org.ubipri.prisec.coap.internal.session.ServerSession;
import org.ubipri.prisec.coap.internal.session.Verdict;
import org.ubipri.prisec.coap.internal.wire.Replies;

/** A request under OSCORE that has been let through to its resource. */
final class AdmittedRequest implements RunningRequest {
  private final ServingRules rules;
  private final Arrival verified;
  private final @Nullable RequestId firstCopy;
  private final boolean inDoubt;
  private final @Nullable NoResponseOption unwanted;
  private final boolean atExit;
  private volatile @Nullable Verdict withdrawal;

  AdmittedRequest(
      ServingRules rules,
      Arrival verified,
      @Nullable RequestId firstCopy,
      boolean inDoubt,
      @Nullable NoResponseOption unwanted,
      boolean atExit) {
    this.rules = rules;
    this.verified = verified;
    this.firstCopy = firstCopy;
    this.inDoubt = inDoubt;
    this.unwanted = unwanted;
    this.atExit = atExit;
  }

  boolean isUnwanted(Response response) {
    return Replies.isUnwanted(response, unwanted);
  }

  /** Whether its device was Blocked, and this is its exit. */
  boolean isAtExit() {
    return atExit;
  }

  @Override
  public UUID idempotencyKey() {
    return ((ServerSession) verified.session()).idempotencyKey(id());
  }

  @Override
  public Optional<Receipt> receipt() {
    return verified.session() instanceof ServerGrant grant && grant.isNamed()
        ? Optional.of(StoredRequests.receiptOf(id()))
        : Optional.empty();
  }

  @Override
  public boolean isCopyInDoubt() {
    return inDoubt;
  }

  /** The same for every copy. */
  private RequestId id() {
    return firstCopy != null
        ? firstCopy
        : new RequestId(
            ((ServerSession) verified.session()).name(), verified.binding().sequenceNumber());
  }

  @Override
  public Optional<Peer> repeatFor(Exchange exchange) {
    Verdict verdict = rules.clear(verified.session(), exchange.getRequest()).verdict();
    if (verdict.allowsData()) {
      return Optional.ofNullable(verdict.peer());
    }
    withdrawal = verdict;
    // It takes the stack's usual way down, where the signal for the verdict replaces it.
    exchange.sendResponse(new Response(ResponseCode.SERVICE_UNAVAILABLE, true));
    return Optional.empty();
  }

  /** Why the request was not run after all, if it was not. */
  @Nullable Verdict withdrawal() {
    return withdrawal;
  }
}
