package org.ubipri.prisec.coap.internal.endpoint;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.elements.EndpointContext;
import org.eclipse.californium.elements.util.ClockUtil;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.client.ClientCall;
import org.ubipri.prisec.coap.internal.client.GrantDenial;
import org.ubipri.prisec.coap.internal.oscore.OscoreOption;
import org.ubipri.prisec.coap.internal.recovery.Recovery;
import org.ubipri.prisec.coap.internal.server.Arrival;
import org.ubipri.prisec.coap.internal.session.GrantHolder;
import org.ubipri.prisec.coap.internal.session.OscoreSession;
import org.ubipri.prisec.coap.internal.session.Verdict;
import org.ubipri.prisec.coap.internal.wire.WellKnown;

/** Gets a client its grants: one request at a time, which every caller that needs it waits for. */
public final class ClientRole implements EndpointRole {
  /** The least time between two renewals that only unprotected replies asked for. */
  private static final long DISTRUST_INTERVAL = Duration.ofSeconds(1).toNanos();

  private static final long RECONNECT_INTERVAL = Duration.ofSeconds(30).toNanos();

  /** A caller that comes this late to a grant request gets too few of its retransmissions. */
  private static final long LATE = Duration.ofSeconds(1).toNanos();

  private final GrantHolder grants;
  private @Nullable ProtectedEndpoint endpoint;
  private volatile @Nullable EndpointContext server;
  private @Nullable CompletableFuture<OscoreSession> awaited;
  private long awaitedSince;
  private @Nullable GrantRequest underWay;
  private boolean keepsGrant;
  private long notBefore = ClockUtil.nanoRealtime();
  private long nextDistrust = notBefore;
  private long nextReconnect = notBefore;

  public ClientRole(GrantHolder grants) {
    this.grants = grants;
  }

  @Override
  public synchronized void attach(ProtectedEndpoint attached) {
    endpoint = attached;
  }

  /** Gets a grant now, and from then on gets the next before it is needed. */
  public CompletableFuture<OscoreSession> connect(EndpointContext destination) {
    synchronized (this) {
      keepsGrant = true;
    }
    return sessionToward(destination, null, Recovery.USUAL_PATIENCE)
        .exceptionallyCompose(
            failure ->
                CompletableFuture.failedFuture(
                    GrantDenial.unwrapped(failure) instanceof GrantDenial denial
                        ? denial.asException()
                        : failure));
  }

  public void networkChanged() {
    GrantRequest outdated;
    synchronized (this) {
      grants.abandonGrants();
      // The server may have decided that one before the move.
      outdated = underWay;
      underWay = null;
    }
    if (outdated != null) {
      outdated.request.cancel();
    }
    renewSoon();
    endpoint().restoreObservations(true);
  }

  /** Fails the callers that wait for a grant. */
  public void close() {
    CompletableFuture<OscoreSession> waiting;
    synchronized (this) {
      waiting = awaited;
      awaited = null;
      if (underWay != null) {
        underWay.offer.erase();
      }
      underWay = null;
    }
    if (waiting != null) {
      waiting.completeExceptionally(
          new ProtectionException(Reason.NO_GRANT, "The client was closed."));
    }
  }

  @Override
  public List<OscoreSession> sessionsFor(OscoreOption option) {
    return grants.receiving().stream().filter(it -> it.context().isNamedBy(option)).toList();
  }

  @Override
  public Verdict judge(OscoreSession session) {
    return session.judge(null, ClockUtil.nanoRealtime());
  }

  @Override
  public CompletableFuture<Response> answerGrantRequest(Request request, Arrival arrival) {
    return sessionToward(
            Objects.requireNonNullElse(server, arrival), arrival.session(), Recovery.USUAL_PATIENCE)
        .handle(
            (session, failure) ->
                new Response(
                    failure == null ? ResponseCode.CHANGED : ResponseCode.SERVICE_UNAVAILABLE,
                    true));
  }

  @Override
  public CompletableFuture<OscoreSession> sessionToward(
      EndpointContext destination, @Nullable OscoreSession outdated, Duration patience) {
    if (outdated != null) {
      grants.retire(outdated);
    }
    OscoreSession usable = grants.usable(ClockUtil.nanoRealtime());
    if (usable != null) {
      return CompletableFuture.completedFuture(usable);
    }
    server = destination;
    long now = ClockUtil.nanoRealtime();
    GrantRequest unanswered;
    boolean late;
    synchronized (this) {
      late = awaited != null && now - awaitedSince > LATE;
      unanswered =
          underWay != null && now - underWay.askedAt >= patience.toNanos() ? underWay : null;
      if (unanswered != null) {
        underWay = null;
      }
    }
    if (unanswered != null) {
      unanswered.request.cancel();
    }
    CompletableFuture<OscoreSession> granted = renew();
    return late ? granted.exceptionallyCompose(this::renewAfterOutage) : granted;
  }

  private CompletableFuture<OscoreSession> renewAfterOutage(Throwable failure) {
    return GrantDenial.unwrapped(failure) instanceof GrantDenial denial && denial.response() == null
        ? renew()
        : CompletableFuture.failedFuture(failure);
  }

  @Override
  public void distrust(OscoreSession session) {
    synchronized (this) {
      if (!grants.retire(session)) {
        return;
      }
      long now = ClockUtil.nanoRealtime();
      notBefore = nextDistrust - now > 0 ? nextDistrust : now;
      nextDistrust = notBefore + DISTRUST_INTERVAL;
    }
    // Without waiting for a caller: if the server has restarted, the observations are gone too.
    renewSoon();
  }

  @Override
  public void tick() {
    long now = ClockUtil.nanoRealtime();
    grants.tick(now);
    GrantRequest stalled;
    boolean wanted;
    synchronized (this) {
      stalled = now - awaitedSince >= RenewalRequests.TIMEOUT ? underWay : null;
      boolean needsGrant = keepsGrant || endpoint().isObserving();
      wanted = awaited != null || (needsGrant && now - nextReconnect >= 0);
    }
    if (stalled != null) {
      stalled.request.cancel();
    } else if (wanted) {
      renewSoon();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Whoever needs the grant will wait for it too.
  private void renewSoon() {
    if (server != null) {
      renew();
    }
  }

  private CompletableFuture<OscoreSession> renew() {
    CompletableFuture<OscoreSession> result;
    GrantRequest started = null;
    synchronized (this) {
      long now = ClockUtil.nanoRealtime();
      OscoreSession usable = grants.usable(now);
      if (usable != null) {
        return CompletableFuture.completedFuture(usable);
      }
      if (awaited == null) {
        awaited = new CompletableFuture<>();
        awaitedSince = now;
      }
      result = awaited;
      if (underWay == null && now - notBefore >= 0) {
        started = new GrantRequest(Objects.requireNonNull(server), now);
        underWay = started;
      }
    }
    if (started != null) {
      endpoint().coap().sendRequest(started.request);
    }
    return result;
  }

  private synchronized ProtectedEndpoint endpoint() {
    return Objects.requireNonNull(endpoint);
  }

  /** Callers are woken outside the lock, since they go on to send. */
  private void finish(GrantRequest finished, Supplier<OscoreSession> outcome) {
    CompletableFuture<OscoreSession> waiting;
    OscoreSession granted = null;
    RuntimeException failure = null;
    synchronized (this) {
      if (!finished.equals(underWay)) {
        finished.offer.erase();
        return;
      }
      waiting = Objects.requireNonNull(awaited);
      underWay = null;
      awaited = null;
      try {
        granted = outcome.get();
      } catch (RuntimeException e) {
        failure = e;
      } finally {
        finished.offer.erase();
      }
      nextReconnect = ClockUtil.nanoRealtime() + (failure == null ? 0 : RECONNECT_INTERVAL);
    }
    if (failure == null) {
      waiting.complete(granted);
      endpoint().restoreObservations(false);
    } else {
      waiting.completeExceptionally(failure);
    }
  }

  private final class GrantRequest extends MessageObserverAdapter {
    private final GrantHolder.Proposal offer = grants.newOffer();
    private final Request request = WellKnown.grantRequest(offer.encoded());
    private final long askedAt;

    GrantRequest(EndpointContext destination, long now) {
      this.askedAt = now;
      request.setDestinationContext(destination);
      request.addMessageObserver(this);
      ClientCall call = ClientCall.of(request);
      call.fixSession(grants.base());
      call.markRepeatable();
    }

    @Override
    public void onResponse(Response response) {
      finish(this, () -> grantIn(response));
    }

    @Override
    public void onCancel() {
      failed();
    }

    @Override
    protected void failed() {
      finish(
          this,
          () -> {
            throw failure(request.getSendError());
          });
    }

    /** Only a refusal of the device is the caller's own answer. A 4.04 is not about their path. */
    private OscoreSession grantIn(Response response) {
      return switch (response.getCode()) {
        case CREATED -> grants.accept(offer, response.getPayload(), askedAt);
        case FORBIDDEN, TOO_MANY_REQUESTS, SERVICE_UNAVAILABLE -> throw GrantDenial.by(response);
        default ->
            throw new ProtectionException(
                Reason.NO_GRANT,
                "The server answered the grant request with "
                    + response.getCode()
                    + ". If it is not a PRISEC server, turn grants off.");
      };
    }

    /** A fault of the client's own store keeps its reason. */
    private RuntimeException failure(@Nullable Throwable error) {
      if (error instanceof ProtectionException known && known.reason() != Reason.UNPROTECTED) {
        return known;
      }
      String cause = error == null ? "The server did not answer." : error.getMessage();
      var failure =
          new ProtectionException(Reason.NO_GRANT, "No grant could be had. " + cause, error);
      // Any other unprotected error says that the server does not know this device.
      boolean outage =
          !(error instanceof ProtectionException)
              || ClientCall.of(request).lastUnprotected() == ResponseCode.SERVICE_UNAVAILABLE;
      return outage ? GrantDenial.byOutage(failure) : failure;
    }
  }
}
