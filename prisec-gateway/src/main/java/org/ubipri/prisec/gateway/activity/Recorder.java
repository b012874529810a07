package org.ubipri.prisec.gateway.activity;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.ProtectionCounts;
import org.ubipri.prisec.coap.exchange.ProtectionListener;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.exchange.Refusal;
import org.ubipri.prisec.coap.exchange.TransportSuite;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.audit.AuditEvent;
import org.ubipri.prisec.gateway.audit.AuditTable;
import org.ubipri.prisec.gateway.common.Addresses;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.internal.text.Text;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Offer;

/**
 * Gathers what happens to devices, and writes it in one transaction now and then. Anyone can cause
 * a refusal, so repeats are counted rather than kept, and all that it holds is bounded.
 */
public final class Recorder implements ProtectionListener, AutoCloseable {
  private static final int MAX_PENDING_DECISIONS = 50_000;
  private static final int MAX_TOPICS = 1000;
  private static final int IDENTITIES_LISTED_PER_PERIOD = 50;
  private static final int MAX_PROBLEMS = 10_000;
  private static final int GRANTS_LISTED_PER_PERIOD = 5;
  private static final int MAX_DETAIL_LENGTH = 400;
  private static final Duration REPEAT_PERIOD = Duration.ofMinutes(1);

  private static final Set<Reason> BY_POLICY =
      Set.of(
          Reason.BLOCKED, Reason.BELOW_FLOOR, Reason.NO_COMMON_CIPHER, Reason.NO_FORWARD_SECRECY);

  private record Topic(@Nullable String device, String problem, @Nullable String identity) {}

  private record Sighting(
      long millis, InetSocketAddress address, String cipher, boolean forwardSecret) {}

  private record Problem(Instant time, String problem, String detail) {}

  private final Database database;
  private final AuditTable audit;
  private final ProtectionCounts counts = new ProtectionCounts();
  private final BlockingQueue<AuditEvent> events = new ArrayBlockingQueue<>(MAX_PENDING_DECISIONS);
  private final Map<Topic, LongAdder> repeats = new ConcurrentHashMap<>();
  private final Map<String, Integer> grants = new ConcurrentHashMap<>();
  private final LongAdder unlisted = new LongAdder();
  private final Map<String, Sighting> sightings = new ConcurrentHashMap<>();
  private final Map<String, String> suites = new ConcurrentHashMap<>();
  private final Set<String> identities = ConcurrentHashMap.newKeySet();
  private final Map<String, Problem> problems = new ConcurrentHashMap<>();
  private final Map<String, Instant> rotationsDue = new ConcurrentHashMap<>();
  private final Map<String, ActivityTable.Offered> offers = new ConcurrentHashMap<>();
  private final Map<String, Optional<Environment>> listeners = new ConcurrentHashMap<>();
  private final Map<String, Instant> forwardSecret = new ConcurrentHashMap<>();
  private final Map<String, Instant> notForwardSecret = new ConcurrentHashMap<>();
  private final Map<String, Instant> challenges = new ConcurrentHashMap<>();
  private final Map<String, ActivityTable.Numbered> numbers = new ConcurrentHashMap<>();
  private final Traffic traffic = new Traffic();
  private long periodStart = System.nanoTime();

  public Recorder(Database database, AuditTable audit, MeterRegistry registry) {
    this.database = database;
    this.audit = audit;
    for (ProtectionCounts.Series it : counts.series()) {
      FunctionCounter.builder(it.name(), it.count(), Number::doubleValue)
          .description(it.help())
          .tags(it.labels().toArray(String[]::new))
          .register(registry);
    }
  }

  public Traffic traffic() {
    return traffic;
  }

  /** Notes a verified request. Only the first between two writes costs more than a look-up. */
  public void saw(Peer peer, InetSocketAddress address, @Nullable Environment listener) {
    String cipher = peer.protection();
    traffic.request(cipher);
    Sighting known = sightings.get(peer.device());
    if (known == null
        || !known.cipher().equals(cipher)
        || known.forwardSecret() != peer.forwardSecret()) {
      Instant now = Instant.now();
      sightings.put(
          peer.device(), new Sighting(now.toEpochMilli(), address, cipher, peer.forwardSecret()));
      (peer.forwardSecret() ? forwardSecret : notForwardSecret).put(peer.device(), now);
      cameTo(peer.device(), listener);
    }
  }

  /** Notes the environment, if any, of the listener that a verified request came to. */
  private void cameTo(String device, @Nullable Environment listener) {
    listeners.put(device, Optional.ofNullable(listener));
  }

  @Override
  public void offered(String device, Offer offer, @Nullable Environment listener) {
    offers.put(device, new ActivityTable.Offered(offer, Instant.now()));
    cameTo(device, listener);
  }

  /** Notes a sequence number that has verified under the secret that was made at {@code since}. */
  public void verified(String device, Instant since, long number) {
    numbers.merge(
        device,
        new ActivityTable.Numbered(since.toEpochMilli(), number),
        ActivityTable.Numbered::orLater);
  }

  @Override
  public void challenged(String device) {
    challenges.put(device, Instant.now());
    // Only the first sighting between two writes is kept, and the answer must be the one.
    sightings.remove(device);
  }

  /** Its requests may all be refused, and then only this tells which suite it has. */
  @Override
  public void opened(String device, TransportSuite suite, @Nullable Environment listener) {
    suites.put(device, suite.name());
    cameTo(device, listener);
  }

  @Override
  public void granted(String device, Decision decision) {
    counts.granted(device, decision);
    if (grants.merge(device, 1, Integer::sum) > GRANTS_LISTED_PER_PERIOD) {
      return;
    }
    add(
        AuditEvent.Kind.DECISION,
        device,
        "Granted for " + decision.context() + ": " + decision.cipher() + ", " + decision.reason());
  }

  @Override
  public void refused(Refusal refusal) {
    counts.refused(refusal);
    String device = refusal.device();
    if (device != null && BY_POLICY.contains(refusal.reason())) {
      // Such a request has verified, and its listener may be why it was refused.
      cameTo(device, refusal.listener());
    }
    if (device != null && refusal.reason() == Reason.NO_FORWARD_SECRECY) {
      notForwardSecret.put(device, Instant.now());
      // So that its next request is noted as the later one.
      sightings.remove(device);
    }
    if (refusal.reason() != Reason.UNMATCHED_RESPONSE) {
      failed(device, refusal.reason().name(), refusal.address(), refusal.detail());
    }
  }

  /**
   * Notes a handshake that failed. Each identity is listed and logged, but only so many a minute.
   */
  public void failedHandshake(
      Reason reason,
      @Nullable String device,
      @Nullable String identity,
      InetSocketAddress address,
      String detail) {
    Refusal refusal = new Refusal(reason, device, address, detail);
    counts.refused(refusal);
    boolean named =
        identity != null
            && (identities.size() < IDENTITIES_LISTED_PER_PERIOD || identities.contains(identity));
    if (named) {
      identities.add(identity);
    }
    if (list(new Topic(device, reason.name(), named ? identity : null), address, detail)
        && (named || device == null)) {
      LoggerFactory.getLogger(Recorder.class).warn("Refused: {}", refusal);
    }
  }

  /** Notes a refusal, or a failure on a route. */
  public void failed(
      @Nullable String device, String problem, InetSocketAddress address, String detail) {
    list(new Topic(device, problem, null), address, detail);
  }

  /** Returns whether it is the period's first of its kind. */
  private boolean list(Topic topic, InetSocketAddress address, String detail) {
    String device = topic.device();
    String problem = topic.problem();
    traffic.refusal(problem);
    Supplier<String> text =
        () -> Text.brief(detail, MAX_DETAIL_LENGTH) + " (from " + Addresses.textOf(address) + ")";
    if (device != null && problems.size() < MAX_PROBLEMS) {
      problems.compute(
          device,
          (id, known) ->
              known != null && known.problem().equals(problem)
                  ? known
                  : new Problem(Instant.now(), problem, text.get()));
    }

    LongAdder count = repeats.get(topic);
    if (count != null) {
      count.increment();
    } else if (repeats.size() >= MAX_TOPICS) {
      unlisted.increment();
    } else if (repeats.putIfAbsent(topic, new LongAdder()) == null) {
      add(AuditEvent.Kind.REFUSAL, device, problem + ": " + text.get());
      return true;
    }
    return false;
  }

  @Override
  public void rotationDue(String device) {
    counts.rotationDue(device);
    rotationsDue.put(device, Instant.now());
    add(AuditEvent.Kind.DECISION, device, "Its base context has reached a usage limit.");
  }

  private void add(AuditEvent.Kind kind, @Nullable String device, String detail) {
    if (!events.offer(new AuditEvent(0, Instant.now(), kind, AuditEvent.GATEWAY, device, detail))) {
      unlisted.increment();
    }
  }

  @Override
  public synchronized void close() {
    countRepeats();
    flush();
  }

  /** Writes what has gathered, if anything has. */
  public synchronized void flush() {
    if (System.nanoTime() - periodStart >= REPEAT_PERIOD.toNanos()) {
      periodStart = System.nanoTime();
      countRepeats();
    }
    List<AuditEvent> batch = new ArrayList<>();
    events.drainTo(batch);
    Map<String, Activity> news = new HashMap<>();
    Map<String, ActivityTable.Offered> offered = drain(offers);
    Map<String, Optional<Environment>> used = drain(listeners);
    Map<String, ActivityTable.Numbered> numbered = drain(numbers);
    for (Map<String, ?> source :
        List.of(
            sightings,
            suites,
            problems,
            rotationsDue,
            challenges,
            forwardSecret,
            notForwardSecret,
            offered,
            used,
            numbered)) {
      source.keySet().forEach(device -> news.computeIfAbsent(device, this::takeNews));
    }
    if (batch.isEmpty() && news.isEmpty()) {
      return;
    }
    try {
      database.record(
          () -> {
            audit.add(batch);
            ActivityTable table = new ActivityTable(database);
            table.merge(news, numbered);
            table.saveOffers(offered);
            table.saveListeners(used);
          });
    } catch (UnavailableException e) {
      unlisted.add(batch.size());
      // A device may make no other offer for a day.
      offered.forEach(offers::putIfAbsent);
      numbered.forEach((device, it) -> numbers.merge(device, it, ActivityTable.Numbered::orLater));
      throw e;
    }
  }

  private static <T> Map<String, T> drain(Map<String, T> source) {
    Map<String, T> taken = new HashMap<>();
    source
        .keySet()
        .forEach(device -> taken.put(device, Objects.requireNonNull(source.remove(device))));
    return taken;
  }

  private void countRepeats() {
    identities.clear();
    for (Topic topic : List.copyOf(repeats.keySet())) {
      long count = Objects.requireNonNull(repeats.remove(topic)).sum();
      if (count > 0) {
        add(
            AuditEvent.Kind.REFUSAL,
            topic.device(),
            topic.problem()
                + ": "
                + count
                + " more within a minute"
                + (topic.identity() == null ? "" : ", as " + topic.identity()));
      }
    }
    drain(grants)
        .forEach(
            (device, count) -> {
              if (count > GRANTS_LISTED_PER_PERIOD) {
                add(
                    AuditEvent.Kind.DECISION,
                    device,
                    "Granted " + (count - GRANTS_LISTED_PER_PERIOD) + " more within a minute");
              }
            });
    long lost = unlisted.sumThenReset();
    if (lost > 0) {
      add(
          AuditEvent.Kind.REFUSAL,
          null,
          lost + " more events came too fast to list, or could not be written");
    }
  }

  private Activity takeNews(String device) {
    Sighting seen = sightings.remove(device);
    String suite = suites.remove(device);
    Problem problem = problems.remove(device);
    return new Activity(
        seen == null ? null : Instant.ofEpochMilli(seen.millis()),
        seen == null ? null : Addresses.textOf(seen.address()),
        suite != null || seen == null ? suite : seen.cipher(),
        problem == null ? null : problem.time(),
        problem == null ? null : problem.problem(),
        problem == null ? null : problem.detail(),
        rotationsDue.remove(device),
        challenges.remove(device),
        forwardSecret.remove(device),
        notForwardSecret.remove(device),
        null,
        null,
        null);
  }
}
