package org.ubipri.prisec.coap.internal.endpoint;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.elements.EndpointContext;
import org.eclipse.californium.elements.util.ClockUtil;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.exchange.Throttle;
import org.ubipri.prisec.coap.internal.grant.Answer;
import org.ubipri.prisec.coap.internal.oscore.OscoreOption;
import org.ubipri.prisec.coap.internal.server.Arrival;
import org.ubipri.prisec.coap.internal.server.Outcomes;
import org.ubipri.prisec.coap.internal.server.StoredRequests;
import org.ubipri.prisec.coap.internal.session.Authority;
import org.ubipri.prisec.coap.internal.session.GrantApplication;
import org.ubipri.prisec.coap.internal.session.OscoreSession;
import org.ubipri.prisec.coap.internal.session.Reporter;
import org.ubipri.prisec.coap.internal.session.ServerGrant;
import org.ubipri.prisec.coap.internal.session.Verdict;
import org.ubipri.prisec.coap.internal.wire.Replies;
import org.ubipri.prisec.policy.Environment;

/** One listener of a server. All its listeners share one {@link Authority}. */
public final class ServerRole implements EndpointRole {
  private final ServerEndpoints listeners;
  private final Authority authority;
  private final Reporter reporter;
  private final Throttle throttle;
  private final @Nullable Environment environment;
  private final RenewalRequests renewals = new RenewalRequests();
  private volatile @Nullable ProtectedEndpoint endpoint;

  public ServerRole(
      ServerEndpoints listeners,
      Reporter reporter,
      Throttle throttle,
      @Nullable Environment environment) {
    this.throttle = throttle;
    this.listeners = listeners;
    this.authority = listeners.authority();
    this.reporter = reporter;
    this.environment = environment;
  }

  @Override
  public int endpoints() {
    return listeners.count();
  }

  @Override
  public void attach(ProtectedEndpoint attached) {
    endpoint = attached;
    listeners.endpoints().add(attached);
  }

  @Override
  public void stop(boolean patient) {
    if (patient) {
      listeners.awaitRunning();
    }
    listeners.handOver();
  }

  @Override
  public Outcomes outcomes() {
    return listeners.outcomes();
  }

  @Override
  public StoredRequests stored() {
    return listeners.stored();
  }

  @Override
  public void detach() {
    listeners.remove(Objects.requireNonNull(endpoint));
  }

  @Override
  public List<OscoreSession> sessionsFor(OscoreOption option) {
    OscoreSession session = authority.sessionFor(option);
    return session == null ? List.of() : List.of(session);
  }

  @Override
  public Optional<CompletionStage<?>> fetch(OscoreOption option) {
    return authority.fetch(option);
  }

  @Override
  public Verdict judge(OscoreSession session) {
    return session.judge(environment, ClockUtil.nanoRealtime());
  }

  @Override
  public Optional<Verdict> judgeAtExit(OscoreSession session, List<String> path) {
    return authority.judgeAtExit(session, path, environment, ClockUtil.nanoRealtime());
  }

  @Override
  public Throttle throttle() {
    return throttle;
  }

  @Override
  public CompletableFuture<Response> answerGrantRequest(Request request, Arrival arrival) {
    return authority.succession().begin().thenCompose(begun -> grant(request, arrival));
  }

  private CompletableFuture<Response> grant(Request request, Arrival arrival) {
    if (request.getCode() != Code.POST || request.getOptions().hasBlock1()) {
      String detail = "An offer is the payload of a single POST.";
      return CompletableFuture.completedFuture(
          reply(GrantApplication.Issue.badOffer(detail), arrival));
    }
    long serial = arrival.binding().sequenceNumber();
    GrantApplication.Reviewed reviewed =
        GrantApplication.review(
            arrival.session(),
            serial,
            request.getPayload(),
            arrival.getPeerAddress(),
            environment,
            ClockUtil.nanoRealtime());
    CompletableFuture<Boolean> turn = new CompletableFuture<>();
    // Attached first, so that it runs on the thread that gives the turn.
    CompletableFuture<Response> response =
        turn.thenApply(
            given ->
                given ? reply(reviewed.finish(ClockUtil::nanoRealtime), arrival) : busy(arrival));
    if (reviewed.needsKeyExchange()) {
      listeners
          .keyExchanges()
          .submit(arrival.device(), serial, () -> turn.complete(true), () -> turn.complete(false));
    } else {
      turn.complete(true);
    }
    return response;
  }

  private Response busy(Arrival arrival) {
    String detail = "Its offer made way for a newer one, or too many key exchanges are waiting.";
    reporter.refused(Reason.RATE_LIMITED, arrival.device(), arrival.getPeerAddress(), detail);
    return Replies.tooManyRequests(Replies.SHORTEST_WAIT);
  }

  private Response reply(GrantApplication.Issue issue, Arrival arrival) {
    Answer answer = issue.answer();
    if (answer == null) {
      return arrival.refuse(Objects.requireNonNull(issue.refusal()), false, reporter);
    }
    Response response = new Response(ResponseCode.CREATED, true);
    response.getOptions().setContentFormat(MediaTypeRegistry.APPLICATION_CBOR);
    response.setPayload(answer.encoded());
    return response;
  }

  @Override
  public CompletableFuture<OscoreSession> sessionToward(
      EndpointContext destination, @Nullable OscoreSession outdated, Duration patience) {
    try {
      if (destination.getPeerIdentity() == null) {
        throw new ProtectionException(
            Reason.UNKNOWN_CONTEXT,
            "The request names no device. Give it the destination from PrisecServer.destinationOf.");
      }
      String device = destination.getPeerIdentity().getName();
      OscoreSession session = usableToward(device, outdated);
      if (session != null) {
        return CompletableFuture.completedFuture(session);
      }
      OscoreSession latest =
          authority
              .latestGrantOf(device, ClockUtil.nanoRealtime())
              .orElseThrow(ServerRole::noGrant);
      return renewals
          .ask(Objects.requireNonNull(endpoint).coap(), destination, latest)
          .thenApply(
              answered ->
                  Optional.ofNullable(usableToward(device, latest))
                      .orElseThrow(ServerRole::noGrant));
    } catch (ProtectionException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private @Nullable OscoreSession usableToward(String device, @Nullable OscoreSession outdated) {
    return authority.sessionToward(device, outdated, environment, ClockUtil.nanoRealtime());
  }

  private static ProtectionException noGrant() {
    return new ProtectionException(
        Reason.NO_GRANT, "The device has no usable grant. It gets one with its next request.");
  }

  @Override
  public void distrust(OscoreSession session) {
    // Only the device can ask for a grant, and a forgery must not cost it the one it has.
    if (session instanceof ServerGrant grant) {
      grant.doubt();
    }
  }

  @Override
  public void tick() {
    authority.tick(ClockUtil.nanoRealtime());
    listeners.outcomes().expire(ClockUtil.nanoRealtime());
    renewals.expire(ClockUtil.nanoRealtime());
  }
}
