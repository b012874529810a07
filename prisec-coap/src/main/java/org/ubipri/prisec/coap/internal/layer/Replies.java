package org.ubipri.prisec.coap.internal.layer;

import java.time.Duration;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.grant.Signal;
import org.ubipri.prisec.coap.internal.session.Finding;
import org.ubipri.prisec.coap.internal.session.Reporter;
import org.ubipri.prisec.coap.internal.session.Verdict;

/** The replies that the protection makes itself, in place of a resource's. */
final class Replies {
  static final Duration SHORTEST_WAIT = Duration.ofSeconds(1);

  /** A reply that goes out as a bare error code, because no key may or can be used for it. */
  static final class Unprotected extends Response {
    Unprotected(ResponseCode code) {
      super(code, true);
    }
  }

  private Replies() {}

  static Response challenge(byte[] echo) {
    Response response = new Response(ResponseCode.UNAUTHORIZED, true);
    response.getOptions().addOption(StandardOptionRegistry.ECHO.create(echo));
    return response;
  }

  /** Ends an observation for now. A stock client sees 5.03, and ours the renew signal. */
  static Response comeBackLater() {
    return signal(ResponseCode.SERVICE_UNAVAILABLE, Signal.renew());
  }

  static Response renew() {
    return signal(ResponseCode.UNAUTHORIZED, Signal.renew());
  }

  static Response held(byte[] ticket) {
    return signal(ResponseCode.UNAUTHORIZED, Signal.held(ticket));
  }

  static Response of(Finding.Bare finding) {
    byte[] details =
        switch (finding) {
          case NOT_RUN -> Signal.notRun();
          case LOST -> Signal.lost();
          case UNKNOWN -> Signal.unknown();
        };
    return signal(ResponseCode.UNAUTHORIZED, details);
  }

  /** Max-Age says when to try again (RFC 8516, section 3). */
  static Response tooManyRequests(Duration delay) {
    Response response = new Response(ResponseCode.TOO_MANY_REQUESTS, true);
    long seconds = delay.toSeconds() + (delay.toNanosPart() > 0 ? 1 : 0);
    response.getOptions().setMaxAge(Math.max(1, Math.min(seconds, Integer.MAX_VALUE)));
    return response;
  }

  /** Reports a verdict that does not let a request run, and returns what tells the peer of it. */
  static Response refuse(Arrival arrival, Verdict verdict, boolean hasRun, Reporter reporter) {
    if (verdict instanceof Verdict.Unusable unusable) {
      arrival.report(reporter, unusable.reason(), unusable.detail());
      return unprotected(unusable.reason());
    }
    if (!(verdict instanceof Verdict.Refuse refusal)) {
      return renew();
    }
    arrival.report(reporter, refusal.reason(), refusal.detail());
    return switch (refusal.reason()) {
      case BLOCKED -> signal(ResponseCode.FORBIDDEN, Signal.blocked(hasRun));
      case BELOW_FLOOR, NO_COMMON_CIPHER ->
          signal(ResponseCode.FORBIDDEN, Signal.floor(refusal.minKeyBits(), hasRun));
      case BAD_OFFER -> diagnostic(ResponseCode.BAD_REQUEST, refusal.detail());
      default -> new Response(ResponseCode.SERVICE_UNAVAILABLE, true);
    };
  }

  /** 4.01 has a client renew, which helps unless it is the store that has failed. */
  static Response unprotected(Reason reason) {
    return new Unprotected(
        reason == Reason.STORE_FAILED || reason == Reason.NO_ROOM
            ? ResponseCode.SERVICE_UNAVAILABLE
            : ResponseCode.UNAUTHORIZED);
  }

  /** Whether an unprotected reply is what a peer sends that has lost, or never had, our key. */
  static boolean claimsLostContext(ResponseCode code) {
    return code == ResponseCode.UNAUTHORIZED || code == ResponseCode.BAD_REQUEST;
  }

  private static Response diagnostic(ResponseCode code, String text) {
    Response response = new Response(code, true);
    response.setPayload(text);
    return response;
  }

  /** Whether Californium would take an error as a reason to upload the request from its start. */
  static boolean asksForNewUpload(Response response) {
    return response.getCode() == ResponseCode.REQUEST_ENTITY_INCOMPLETE
        || response.getCode() == ResponseCode.REQUEST_ENTITY_TOO_LARGE;
  }

  /** A resource's own 4.08 differs in having the Block1 option of the upload's last block. */
  static boolean lostUpload(Response response) {
    return response.getCode() == ResponseCode.REQUEST_ENTITY_INCOMPLETE
        && !response.getOptions().hasBlock1();
  }

  /** How long to wait, if an error says that the peer is too busy or unable for now. */
  static @Nullable Duration retryAfter(Response error) {
    if (error.getCode() != ResponseCode.TOO_MANY_REQUESTS
        && error.getCode() != ResponseCode.SERVICE_UNAVAILABLE) {
      return null;
    }
    long seconds = error.getOptions().hasMaxAge() ? error.getOptions().getMaxAge() : 0;
    return seconds == 0 ? SHORTEST_WAIT : Duration.ofSeconds(Math.min(seconds, 3600));
  }

  /** The Echo that a verified response asks for, if it is a challenge. */
  static @Nullable Option challengeIn(Response response) {
    return response.getCode() == ResponseCode.UNAUTHORIZED
        ? response.getOptions().getOtherOption(StandardOptionRegistry.ECHO)
        : null;
  }

  /** A response can be sent or delivered only once. */
  static Response copyOf(Response response) {
    Response copy = new Response(response.getCode());
    copy.setOptions(response.getOptions()).setPayload(response.getPayload());
    return copy;
  }

  /** The signal that a verified response is, if a client must act on it. */
  static @Nullable Signal signalIn(Response response) {
    return hasSignalForm(response) ? Signal.decode(response.getPayload()) : null;
  }

  /**
   * Whether a client could take a resource's reply for a signal: for one that has it repeat what
   * has run, or for a refusal by policy.
   *
   * @param whole the response that {@code block} is part of, since a signal could span two blocks
   */
  static boolean imitatesSignal(Response block, @Nullable Response whole) {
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
