package org.ubipri.prisec.coap.internal.layer;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.elements.EndpointContext;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Throttle;
import org.ubipri.prisec.coap.internal.oscore.OscoreOption;
import org.ubipri.prisec.coap.internal.session.Session;
import org.ubipri.prisec.coap.internal.session.Verdict;

/** What differs between a server and a client. The layers, and all that they do, are the same. */
public interface Side {
  Throttle UNLIMITED = new Throttle() {};

  /** Called once, before the endpoint starts. */
  void attach(ProtectedEndpoint endpoint);

  /**
   * Called when the endpoint admits no more requests, and is about to close its socket.
   *
   * @param patient whether its threads still run, so that requests under way can be waited for
   */
  default void stop(boolean patient) {}

  /** Called when the endpoint is destroyed. */
  default void detach() {}

  /** Null at a client, which names no grants and so is never asked about a request. */
  default @Nullable Outcomes outcomes() {
    return null;
  }

  /** How many endpoints share the memory that is set aside for peers. */
  default int endpoints() {
    return 1;
  }

  /** The sessions that a request with this option may be under. */
  List<Session> sessionsFor(OscoreOption option);

  /** If there are none, what must end before there can be. It fails as the store does. */
  default Optional<CompletionStage<?>> fetch(OscoreOption option) {
    return Optional.empty();
  }

  /** Applies the current rules, at this endpoint and at this moment. */
  Verdict judge(Session session);

  /** The same for a request that has arrived, whose path may be a Blocked device's exit. */
  default Verdict judge(Session session, Request request) {
    Verdict verdict = judge(session);
    return judgeAtExit(session, verdict, request).orElse(verdict);
  }

  /** What holds in place of {@code verdict}, if that is a block and the request is to its exit. */
  default Optional<Verdict> judgeAtExit(Session session, Verdict verdict, Request request) {
    return verdict.isBlock() && !request.getOptions().hasObserve()
        ? judgeAtExit(session, request.getOptions().getUriPath())
        : Optional.empty();
  }

  /** For a Blocked device. Empty unless the path is that of its exit. */
  default Optional<Verdict> judgeAtExit(Session session, List<String> path) {
    return Optional.empty();
  }

  /** A client has no limits. */
  default Throttle throttle() {
    return UNLIMITED;
  }

  /** Answers a request to the grant resource: a server with a grant, a client once it has one. */
  CompletableFuture<Response> answerGrantRequest(Request request, Arrival arrival);

  /**
   * The session for a request, at once or when a grant has been got. A failure is a {@code
   * ProtectionException}, or a {@link Denial}.
   *
   * @param outdated the session that the last try used and the peer turned down, if any
   * @param patience how old a grant request may be for the caller to wait for it
   */
  CompletableFuture<Session> sessionToward(
      EndpointContext destination, @Nullable Session outdated, Duration patience);

  /** An unprotected reply claims that the peer has lost a session. Anyone can send one. */
  void distrust(Session session);

  /** Called about once a second. */
  void tick();
}
