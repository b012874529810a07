package org.ubipri.prisec.coap.internal.client;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Predicate;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Token;
import org.eclipse.californium.core.observe.Observation;
import org.eclipse.californium.core.observe.ObservationStore;
import org.eclipse.californium.core.observe.ObservationUtil;
import org.eclipse.californium.elements.EndpointContext;
import org.eclipse.californium.elements.util.ClockUtil;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.recovery.Action;
import org.ubipri.prisec.coap.internal.session.OscoreSession;

/**
 * What this endpoint observes. Californium builds each notification's exchange from a bare copy of
 * the stored request; this store puts the request's {@link ClientCall} back on that copy.
 */
public final class ClientObservations implements ObservationStore {
  private record Entry(Observation observation, ClientCall call) {}

  private final Map<Token, Entry> entries = new ConcurrentHashMap<>();

  /** Those that have had a notification. Californium drops an entry when a registration fails. */
  private final Map<Token, ClientCall> kept = new ConcurrentHashMap<>();

  boolean has(Token token) {
    return entries.containsKey(token);
  }

  public boolean isEmpty() {
    return entries.isEmpty() && kept.isEmpty();
  }

  /** From now on the call is registered again whenever it needs to be. */
  void keep(ClientCall call) {
    SentRequest attempt = call.notified();
    if (attempt != null && has(attempt.sent().getToken())) {
      kept.putIfAbsent(attempt.sent().getToken(), call);
    }
  }

  /**
   * Lets a new request with a kept observation's token stand in for it. A refresh then goes out as
   * a copy, like every later round, so that its timeout does not end the observation.
   *
   * @return whether the message is not to be sent
   */
  boolean takeOver(ClientCall call, Request message) {
    Token token = message.getOptions().hasObserve() ? message.getToken() : null;
    ClientCall earlier = token == null ? null : kept.get(token);
    if (token == null || earlier == null || earlier.equals(call)) {
      return false;
    }
    if (!message.isObserve()) {
      cancel(token);
      return false;
    }
    // The copy of a call that has been succeeded may have been on its way down the stack.
    if (call.recovery().outlastsItsRounds() || !kept.replace(token, earlier, call)) {
      return false;
    }
    Action action = call.recovery().succeeds(earlier.recovery(), ClockUtil.nanoRealtime());
    earlier.dropRound();
    restart(call, action);
    return true;
  }

  /** The application has cancelled the observation. */
  public void cancel(@Nullable Token token) {
    ClientCall call = token == null ? null : kept.remove(token);
    if (call != null) {
      call.recovery().abandon();
      // Californium waits for a refresh to end before it sends the cancellation.
      if (call.request().getResponse() == null) {
        call.request().cancel();
      }
    }
  }

  void forget(ClientCall call) {
    call.recovery().abandon();
    Token token = call.request().getToken();
    if (token != null) {
      kept.remove(token, call);
      entries.computeIfPresent(token, (key, entry) -> entry.call().equals(call) ? null : entry);
    }
  }

  /** Registers again those whose session is outdated, and those that wait to do so. */
  public void restore(Predicate<OscoreSession> isOutdated) {
    for (ClientCall call : kept.values()) {
      SentRequest attempt = call.notified();
      if (attempt == null || isOutdated.test(attempt.session())) {
        restart(call, call.recovery().outdated(ClockUtil.nanoRealtime()));
      }
    }
  }

  public void tick() {
    for (ClientCall call : kept.values()) {
      if (call.hasEnded()) {
        kept.values().remove(call);
        forget(call);
      } else {
        restart(call, call.recovery().tick(ClockUtil.nanoRealtime()));
      }
    }
  }

  private static void restart(ClientCall call, Action action) {
    if (action instanceof Action.StartOver over) {
      SentRequest attempt = call.notified();
      call.startOver(over, attempt == null ? null : attempt.session());
    }
  }

  @Override
  public @Nullable Observation putIfAbsent(Token token, Observation observation) {
    return observationOf(entries.putIfAbsent(token, entryOf(observation)));
  }

  @Override
  public @Nullable Observation put(Token token, Observation observation) {
    return observationOf(entries.put(token, entryOf(observation)));
  }

  @Override
  public @Nullable Observation get(@Nullable Token token) {
    Entry entry = token == null ? null : entries.get(token);
    if (entry == null) {
      return null;
    }
    Observation copy = ObservationUtil.shallowClone(entry.observation());
    copy.getRequest().addMessageObserver(entry.call());
    return copy;
  }

  @Override
  public void remove(@Nullable Token token) {
    if (token != null) {
      entries.remove(token);
    }
  }

  @Override
  public void setContext(Token token, EndpointContext context) {
    entries.computeIfPresent(
        token,
        (key, entry) ->
            new Entry(new Observation(entry.observation().getRequest(), context), entry.call()));
  }

  @Override
  public void setExecutor(ScheduledExecutorService executor) {
    // Nothing here runs on a timer.
  }

  @Override
  public void start() {
    // Nothing to start.
  }

  @Override
  public void stop() {
    // Like Californium's own store, this keeps its entries for an endpoint that starts again.
  }

  private static Entry entryOf(Observation observation) {
    return new Entry(observation, ClientCall.of(observation.getRequest()));
  }

  private static @Nullable Observation observationOf(@Nullable Entry entry) {
    return entry == null ? null : entry.observation();
  }
}
