package org.ubipri.prisec.coap.internal.server;

import java.util.Optional;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.NoResponseOption;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.Receipt;
import org.ubipri.prisec.coap.internal.grant.RequestId;
import org.ubipri.prisec.coap.internal.session.ServerGrant;
import org.ubipri.prisec.coap.internal.session.ServerSession;
import org.ubipri.prisec.coap.internal.session.Verdict;
import org.ubipri.prisec.coap.internal.wire.Requests;

/** What a resource may ask of the protection about a request that it was given. */
public final class AdmittedRequest {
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

  /**
   * Whether the device has asked not to get this response (RFC 7967). It still gets those without
   * which its request would not run.
   */
  boolean isUnwanted(Response response) {
    return unwanted != null
        && unwanted.suppress(response.getCode())
        && !response.isInternal()
        && response.getCode() != ResponseCode.CONTINUE;
  }

  /** Whether its device was Blocked, and this is its exit. */
  boolean isAtExit() {
    return atExit;
  }

  /** Throws {@link IllegalArgumentException} unless it arrived at a PRISEC server's endpoint. */
  public static AdmittedRequest of(Request request) {
    AdmittedRequest admitted =
        request.getSourceContext() instanceof Arrival arrival
                && arrival.session() instanceof ServerSession
            ? arrival.admitted()
            : null;
    if (admitted == null) {
      throw new IllegalArgumentException(
          "The request did not arrive at a PRISEC server's endpoint");
    }
    return admitted;
  }

  public Optional<String> idempotencyKeyOf(Request request) {
    if (Requests.isSafe(request)) {
      return Optional.empty();
    }
    return Optional.of(((ServerSession) verified.session()).idempotencyKey(id()).toString());
  }

  public Optional<Receipt> receipt() {
    return verified.session() instanceof ServerGrant grant && grant.isNamed()
        ? Optional.of(StoredRequests.receiptOf(id()))
        : Optional.empty();
  }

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

  /**
   * Applies the current rules, and if they forbid the request answers it as one that did not run.
   */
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
