package org.ubipri.prisec.coap.internal.server;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.californium.elements.util.ClockUtil;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.bounds.HeapShare;
import org.ubipri.prisec.coap.internal.bounds.QuotaMap;
import org.ubipri.prisec.coap.internal.grant.Inquiry;
import org.ubipri.prisec.coap.internal.grant.RequestId;
import org.ubipri.prisec.coap.internal.oscore.ReplayWindow;
import org.ubipri.prisec.coap.internal.session.Handover;
import org.ubipri.prisec.coap.internal.session.OscoreSession;
import org.ubipri.prisec.coap.internal.session.RequestOutcome;
import org.ubipri.prisec.coap.internal.session.ServerGrant;
import org.ubipri.prisec.coap.internal.session.Succession;

/**
 * What became of recent unsafe requests under named grants, at all of a server's listeners.
 * Forgetting one early is safe: its number is in the replay window, so it is then unknown.
 */
public final class Outcomes {
  private static final int MAX_IN_ALL = 32_768;

  /** A response without a payload, and its entries in maps. */
  private static final int ENTRY_BYTES = 512;

  /**
   * With the enrolment, so that no device can learn of another's requests, and each finds its own
   * after an eviction.
   */
  private record Key(String device, Object owner, RequestId request) {
    Key(ServerGrant grant, RequestId request) {
      this(grant.device(), grant.enrolment(), request);
    }

    /** The same as the generated two, which are slow for several look-ups in each request. */
    @Override
    public int hashCode() {
      return 31 * (31 * device.hashCode() + Long.hashCode(request.grant()))
          + (int) request.number();
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key it && request.equals(it.request) && owner.equals(it.owner);
    }
  }

  private record Settled(RequestId request, RequestOutcome outcome) {}

  /** One request, from its acceptance to its reply. */
  public final class Pending {
    private final Key key;
    private final boolean isKept;
    private final long since = ClockUtil.nanoRealtime();
    private @Nullable RequestOutcome outcome;
    private @Nullable CompletableFuture<RequestOutcome> inquiry;

    private Pending(Key key, boolean isKept) {
      this.key = key;
      this.isKept = isKept;
    }

    /** Only the first call counts. Returns whether an inquiry has taken the reply over. */
    boolean settle(RequestOutcome result) {
      CompletableFuture<RequestOutcome> waiting;
      synchronized (this) {
        if (outcome != null) {
          return false;
        }
        outcome = result;
        waiting = inquiry;
      }
      if (isKept) {
        keep(key, result);
      }
      running.remove(key);
      return waiting != null && waiting.complete(result);
    }

    /** An earlier inquiry goes unanswered, as the client listens only to its latest. */
    private synchronized CompletableFuture<RequestOutcome> await() {
      inquiry =
          outcome == null ? new CompletableFuture<>() : CompletableFuture.completedFuture(outcome);
      return inquiry;
    }

    public boolean isRunning() {
      return running.containsKey(key);
    }
  }

  private final Succession succession;
  private final Map<Key, Pending> running = new ConcurrentHashMap<>();
  private final QuotaMap<Key, Settled> settled =
      new QuotaMap<>(
          new QuotaMap.Limits(
              ReplayWindow.SIZE, MAX_IN_ALL, HeapShare.OUTCOMES::bytes, QuotaMap.GIVEN_UP),
          dropped -> {});

  public Outcomes(Succession succession) {
    this.succession = succession;
  }

  /** Call it under the grant's monitor, in one step with the replay window's acceptance. */
  Pending open(ServerGrant grant, long number) {
    return start(new Pending(new Key(grant, new RequestId(grant.name(), number)), true));
  }

  /** For a request that nobody can ask about, but that a stop waits for all the same. */
  Pending openUnnamed(OscoreSession session, long number) {
    return start(
        new Pending(
            new Key(Objects.toString(session.device(), ""), session, new RequestId(0, number)),
            false));
  }

  private Pending start(Pending pending) {
    if (running.size() < MAX_IN_ALL) {
      running.put(pending.key, pending);
    }
    return pending;
  }

  /**
   * Fails if the store does.
   *
   * @param whileRunning called if the answer must wait for the request to end
   */
  CompletableFuture<RequestOutcome> find(
      ServerGrant asker, Inquiry inquiry, Runnable whileRunning) {
    Key key = new Key(asker, inquiry.request());
    ServerGrant grant = asker.sibling(inquiry.request().grant());
    if (grant != null) {
      synchronized (grant) {
        // Taking the number keeps a delayed datagram from running after the answer.
        if (grant.refuseForGood(inquiry.request().number())) {
          keep(key, RequestOutcome.Bare.NOT_RUN);
          return CompletableFuture.completedFuture(RequestOutcome.Bare.NOT_RUN);
        }
      }
    }
    Pending pending = running.get(key);
    if (pending != null) {
      whileRunning.run();
      return pending.await();
    }
    Settled known = settled.get(key);
    if (known == null && grant == null) {
      return succession.findElsewhere(asker, inquiry);
    }
    return CompletableFuture.completedFuture(
        known == null ? RequestOutcome.Bare.UNKNOWN : known.outcome());
  }

  private void keep(Key key, RequestOutcome outcome) {
    int payload = outcome instanceof RequestOutcome.Replied it ? it.payload().length : 0;
    settled.put(key.device(), key, new Settled(key.request(), outcome), ENTRY_BYTES + payload);
  }

  public List<Pending> running() {
    return List.copyOf(running.values());
  }

  public void addTo(Handover handover) {
    settled.all().forEach(it -> handover.add(it.request(), it.outcome()));
  }

  public void expire(long now) {
    settled.expire(QuotaMap.EXCHANGE_LIFETIME);
    running.values().removeIf(it -> now - it.since >= QuotaMap.EXCHANGE_LIFETIME.toNanos());
  }
}
