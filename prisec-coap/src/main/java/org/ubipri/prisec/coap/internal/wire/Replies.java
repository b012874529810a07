package org.ubipri.prisec.coap.internal.wire;

import java.time.Duration;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.NoResponseOption;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.grant.Signal;
import org.ubipri.prisec.coap.internal.session.RequestOutcome;
import org.ubipri.prisec.coap.internal.session.Verdict;

/** The replies that the protection makes itself, in place of a resource's. */
public final class Replies {
  public static final Duration SHORTEST_WAIT = Duration.ofSeconds(1);

  /** A reply that goes out as a bare error code, because no key may or can be used for it. */
  public static final class Unprotected extends Response {
    public Unprotected(ResponseCode code) {
      super(code, true);
    }
  }

  private Replies() {}

  public static Response challenge(byte[] echo) {
    Response response = new Response(ResponseCode.UNAUTHORIZED, true);
    response.getOptions().addOption(StandardOptionRegistry.ECHO.create(echo));
    return response;
  }

  /** Ends an observation for now. A stock client sees 5.03, and ours the renew signal. */
  public static Response comeBackLater() {
    return signal(ResponseCode.SERVICE_UNAVAILABLE, Signal.renew());
  }

  public static Response renew() {
    return signal(ResponseCode.UNAUTHORIZED, Signal.renew());
  }

  public static Response held(byte[] ticket) {
    return signal(ResponseCode.UNAUTHORIZED, Signal.held(ticket));
  }

  public static Response of(RequestOutcome.Bare outcome) {
    byte[] details =
        switch (outcome) {
          case NOT_RUN -> Signal.notRun();
          case LOST -> Signal.lost();
          case UNKNOWN -> Signal.unknown();
          case COPY_WANTED -> Signal.copyWanted();
        };
    return signal(ResponseCode.UNAUTHORIZED, details);
  }

  /** Max-Age says when to try again (RFC 8516, section 3). */
  public static Response tooManyRequests(Duration delay) {
    Response response = new Response(ResponseCode.TOO_MANY_REQUESTS, true);
    long seconds = delay.toSeconds() + (delay.toNanosPart() > 0 ? 1 : 0);
    response.getOptions().setMaxAge(Math.max(1, Math.min(seconds, Integer.MAX_VALUE)));
    return response;
  }

  /** What tells the peer of a verdict that does not let its request run. */
  public static Response refusal(Verdict verdict, boolean hasRun) {
    if (verdict instanceof Verdict.Unusable unusable) {
      return unprotected(unusable.reason());
    }
    if (!(verdict instanceof Verdict.Refuse refusal)) {
      return renew();
    }
    return switch (refusal.reason()) {
      case BLOCKED -> signal(ResponseCode.FORBIDDEN, Signal.blocked(hasRun));
      case BELOW_FLOOR, NO_COMMON_CIPHER ->
          signal(ResponseCode.FORBIDDEN, Signal.floor(refusal.minKeyBits(), hasRun));
      case NO_FORWARD_SECRECY ->
          signal(ResponseCode.FORBIDDEN, Signal.needsForwardSecrecy(refusal.minKeyBits(), hasRun));
      case BAD_OFFER -> diagnostic(ResponseCode.BAD_REQUEST, refusal.detail());
      default -> new Response(ResponseCode.SERVICE_UNAVAILABLE, true);
    };
  }

  /** 4.01 has a client renew, which helps unless it is the store that has failed. */
  public static Response unprotected(Reason reason) {
    return new Unprotected(
        reason == Reason.STORE_FAILED || reason == Reason.NO_ROOM
            ? ResponseCode.SERVICE_UNAVAILABLE
            : ResponseCode.UNAUTHORIZED);
  }

  /** Whether an unprotected reply is what a peer sends that has lost, or never had, our key. */
  public static boolean claimsLostContext(ResponseCode code) {
    return code == ResponseCode.UNAUTHORIZED || code == ResponseCode.BAD_REQUEST;
  }

  /**
   * Whether the device has asked not to get this response (RFC 7967). It still gets those without
   * which its request would not run.
   */
  public static boolean isUnwanted(Response response, @Nullable NoResponseOption unwanted) {
    return unwanted != null
        && unwanted.suppress(response.getCode())
        && !response.isInternal()
        && response.getCode() != ResponseCode.CONTINUE;
  }

  /**
   * For a reply without an exchange. The request's message id also serves a non-confirmable one.
   */
  public static Response atOnceTo(Request request, Response response) {
    response
        .setType(request.isConfirmable() ? CoAP.Type.ACK : CoAP.Type.NON)
        .setMID(request.getMID());
    response.setToken(request.getToken()).setDestinationContext(request.getSourceContext());
    return response;
  }

  public static Response diagnostic(ResponseCode code, String text) {
    Response response = new Response(code, true);
    response.setPayload(text);
    return response;
  }

  /** Whether Californium would take an error as a reason to upload the request from its start. */
  public static boolean asksForNewUpload(Response response) {
    return response.getCode() == ResponseCode.REQUEST_ENTITY_INCOMPLETE
        || response.getCode() == ResponseCode.REQUEST_ENTITY_TOO_LARGE;
  }

  /** A resource's own 4.08 differs in having the Block1 option of the upload's last block. */
  public static boolean lostUpload(Response response) {
    return response.getCode() == ResponseCode.REQUEST_ENTITY_INCOMPLETE
        && !response.getOptions().hasBlock1();
  }

  /** How long to wait, if an error says that the peer is too busy or unable for now. */
  public static @Nullable Duration retryAfter(Response error) {
    if (error.getCode() != ResponseCode.TOO_MANY_REQUESTS
        && error.getCode() != ResponseCode.SERVICE_UNAVAILABLE) {
      return null;
    }
    long seconds = error.getOptions().hasMaxAge() ? error.getOptions().getMaxAge() : 0;
    return seconds == 0 ? SHORTEST_WAIT : Duration.ofSeconds(Math.min(seconds, 3600));
  }

  /** The Echo that a verified response asks for, if it is a challenge. */
  public static @Nullable Option challengeIn(Response response) {
    return response.getCode() == ResponseCode.UNAUTHORIZED
        ? response.getOptions().getOtherOption(StandardOptionRegistry.ECHO)
        : null;
  }

  /** A response can be sent or delivered only once. */
  public static Response copyOf(Response response) {
    Response copy = new Response(response.getCode());
    copy.setOptions(response.getOptions()).setPayload(response.getPayload());
    return copy;
  }

  /** The signal that a verified response is, if a client must act on it. */
  public static @Nullable Signal signalIn(Response response) {
    return hasSignalForm(response) ? Signal.decode(response.getPayload()) : null;
  }

  /**
   * Whether a client could take a resource's reply for a signal: for one that has it repeat what
   * has run, or for a refusal by policy.
   *
   * @param whole the response that {@code block} is part of, since a signal could span two blocks
   */
  public static boolean imitatesSignal(Response block, @Nullable Response whole) {
    if (!hasSignalForm(block)) {
      return false;
    }
    BlockOption part = block.getOptions().getBlock2();
    if (part == null || part.getNum() > 0 || !part.isM()) {
      return Signal.isResembledBy(block.getPayload());
    }
    // What follows a block that the resource has cut itself cannot be checked.
    return whole == null
        || whole.getPayloadSize() <= block.getPayloadSize()
        || Signal.isResembledBy(whole.getPayload());
  }

  private static boolean hasSignalForm(Response response) {
    return response.isError() && response.getOptions().isContentFormat(Signal.CONTENT_FORMAT);
  }

  private static Response signal(ResponseCode code, byte[] details) {
    Response response = new Response(code, true);
    response.getOptions().setContentFormat(Signal.CONTENT_FORMAT);
    response.setPayload(details);
    return response;
  }
}
