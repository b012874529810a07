package org.ubipri.prisec.coap.internal.endpoint;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.coap.exchange.CopyCheck;
import org.ubipri.prisec.coap.internal.channel.Channels;
import org.ubipri.prisec.coap.internal.server.Outcomes;
import org.ubipri.prisec.coap.internal.server.StoredRequests;
import org.ubipri.prisec.coap.internal.session.Authority;
import org.ubipri.prisec.coap.internal.session.Handover;

/** A server's listeners, what they share, and how they stop so that no request is left in doubt. */
public final class ServerEndpoints {
  /** For each step of a stop: the requests under way, and the store. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** Also the time that the last reply is given to leave the socket. */
  private static final Duration POLL = Duration.ofMillis(50);

  /** Those that are not destroyed, which divide the memory for peers among them. */
  private final Set<ProtectedEndpoint> endpoints = ConcurrentHashMap.newKeySet();

  private final Set<ChannelEndpoint> channelEndpoints = ConcurrentHashMap.newKeySet();
  private final Authority authority;
  private final Channels channels;
  private final Outcomes outcomes;
  private final StoredRequests stored;
  private final KeyExchanges keyExchanges;

  public ServerEndpoints(
      Authority authority, @Nullable CopyCheck copies, KeyExchanges keyExchanges) {
    this.keyExchanges = keyExchanges;
    this.stored = new StoredRequests(copies);
    this.authority = authority;
    this.channels = new Channels(authority);
    this.outcomes = new Outcomes(authority.succession());
  }

  Authority authority() {
    return authority;
  }

  KeyExchanges keyExchanges() {
    return keyExchanges;
  }

  void remove(ProtectedEndpoint destroyed) {
    endpoints.remove(destroyed);
    if (endpoints.isEmpty()) {
      authority.eraseGrants();
    }
  }

  StoredRequests stored() {
    return stored;
  }

  Outcomes outcomes() {
    return outcomes;
  }

  Set<ProtectedEndpoint> endpoints() {
    return endpoints;
  }

  Set<ChannelEndpoint> channelEndpoints() {
    return channelEndpoints;
  }

  public Channels channels() {
    return channels;
  }

  /** How many share the memory that is set aside for peers. */
  int count() {
    return Math.max(1, endpoints.size() + channelEndpoints.size());
  }

  public void stopAdmitting() {
    channelEndpoints.forEach(ChannelEndpoint::stopAdmitting);
    endpoints.forEach(ProtectedEndpoint::stopAdmitting);
    handOver();
  }

  /** Waits for the unsafe requests that are running now, whose replies a stop would lose. */
  void awaitRunning() {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    List<Outcomes.Pending> running = outcomes.running();
    while (!running.isEmpty() && System.nanoTime() - deadline < 0) {
      running = running.stream().filter(Outcomes.Pending::isRunning).toList();
      LockSupport.parkNanos(POLL.toNanos());
    }
  }

  /** Records which requests ran, unless a listener still admits more. */
  void handOver() {
    if (endpoints.stream().noneMatch(ProtectedEndpoint::isAdmitting)) {
      await(authority.succession().end(this::handover), "record which requests ran");
    }
  }

  private Handover handover() {
    Handover handover = authority.handover();
    outcomes.addTo(handover);
    return handover;
  }

  /** A step that fails must not keep a server from stopping. It then counts as having crashed. */
  static void await(CompletableFuture<?> step, String what) {
    try {
      step.orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS).join();
    } catch (CompletionException e) {
      LoggerFactory.getLogger(ServerEndpoints.class)
          .warn("While stopping, could not {}: {}", what, String.valueOf(e.getCause()));
    }
  }
}
