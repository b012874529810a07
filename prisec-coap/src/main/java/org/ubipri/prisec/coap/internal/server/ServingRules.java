package org.ubipri.prisec.coap.internal.server;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Throttle;
import org.ubipri.prisec.coap.internal.oscore.OscoreOption;
import org.ubipri.prisec.coap.internal.session.OscoreSession;
import org.ubipri.prisec.coap.internal.session.Verdict;

/** What the serving layers ask of their endpoint. A client too serves requests, from its server. */
public interface ServingRules {
  Throttle UNLIMITED = new Throttle() {};

  /** Null at a client, which names no grants and so is never asked about a request. */
  default @Nullable Outcomes outcomes() {
    return null;
  }

  default StoredRequests stored() {
    return StoredRequests.NONE;
  }

  /** How many endpoints share the memory that is set aside for peers. */
  default int endpoints() {
    return 1;
  }

  /** The sessions that a request with this option may be under. */
  List<OscoreSession> sessionsFor(OscoreOption option);

  /** If there are none, what must end before there can be. It fails as the store does. */
  default Optional<CompletionStage<?>> fetch(OscoreOption option) {
    return Optional.empty();
  }

  /** Applies the current rules, at this endpoint and at this moment. */
  Verdict judge(OscoreSession session);

  /** {@code exit} is the request's path, if the verdict is that at a Blocked device's exit. */
  record Clearance(Verdict verdict, @Nullable List<String> exit) {}

  /** Judges a request that has arrived, whose path may be a Blocked device's exit. */
  default Clearance clear(OscoreSession session, Request request) {
    Verdict verdict = judge(session);
    if (!verdict.isBlock() || request.getOptions().hasObserve()) {
      return new Clearance(verdict, null);
    }
    List<String> path = request.getOptions().getUriPath();
    return judgeAtExit(session, path)
        .map(atExit -> new Clearance(atExit, path))
        .orElseGet(() -> new Clearance(verdict, null));
  }

  /** For a Blocked device. Empty unless the path is that of its exit. */
  default Optional<Verdict> judgeAtExit(OscoreSession session, List<String> path) {
    return Optional.empty();
  }

  /** A client has no limits. */
  default Throttle throttle() {
    return UNLIMITED;
  }

  /** Answers a request to the grant resource: a server with a grant, a client once it has one. */
  CompletableFuture<Response> answerGrantRequest(Request request, Arrival arrival);
}
