package org.ubipri.prisec.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.exchange.Refusal;
import org.ubipri.prisec.gateway.activity.Recorder;
import org.ubipri.prisec.gateway.audit.AuditEvent;
import org.ubipri.prisec.gateway.audit.AuditPruner;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.Decision;

class RecorderTest extends StoreCase {
  private static final InetSocketAddress SOURCE =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 40_000);

  @Test
  void aFloodOfRefusalsIsCountedInTwoLines() {
    enrol("lamp");
    try (Recorder recorder =
        new Recorder(store.database(), store.audit(), new SimpleMeterRegistry())) {
      for (int i = 0; i < 10_000; i++) {
        recorder.refused(new Refusal(Reason.BAD_TAG, "lamp", SOURCE, "Wrong key.\nForged line"));
      }
    }

    assertThat(details(AuditEvent.Kind.REFUSAL))
        .hasSize(2)
        .noneMatch(it -> it.contains("\n"))
        .first()
        .asString()
        .contains("9999 more");
    assertThat(adminOf(store).diagnose("lamp").findings())
        .anyMatch(it -> it.contains("BAD_TAG") && it.contains("before the last export"));
  }

  @Test
  void onlyAgeRemovesAnAdminChange() {
    enrol("lamp");
    try (Recorder recorder =
        new Recorder(store.database(), store.audit(), new SimpleMeterRegistry())) {
      IntStream.range(0, 50).forEach(i -> recorder.failed("device " + i, "REPLAY", SOURCE, ""));
    }

    store.database().change(() -> store.audit().prune(Instant.EPOCH, 10));
    assertThat(details(AuditEvent.Kind.REFUSAL)).hasSize(10);
    assertThat(details(AuditEvent.Kind.ADMIN)).hasSize(2);

    store.database().change(() -> store.audit().prune(Instant.now().plusSeconds(1), 10));
    assertThat(details(null)).isEmpty();
  }

  @Test
  void aFloodOfGrantsIsCounted() {
    Decision decision =
        Prisec.builder().build().select(AccessContext.of(AccessLevel.BASIC, Environment.PRIVATE));
    try (Recorder recorder =
        new Recorder(store.database(), store.audit(), new SimpleMeterRegistry())) {
      IntStream.range(0, 1000).forEach(i -> recorder.granted("lamp", decision));
      recorder.granted("door", decision);
    }

    assertThat(details(AuditEvent.Kind.DECISION))
        .hasSize(7)
        .first()
        .asString()
        .contains("995 more");
  }

  @Test
  void neitherOneDevicesEventsNorAnyonesRefusalsPushOtherDecisionsOut() {
    add(40, AuditEvent.Kind.DECISION, i -> "quiet " + i);
    add(300, AuditEvent.Kind.DECISION, i -> "busy");
    add(300, AuditEvent.Kind.REFUSAL, i -> "forged " + i);

    store.audit().prune(Instant.EPOCH, 100);

    assertThat(details(AuditEvent.Kind.DECISION)).hasSize(41).containsOnlyOnce("busy");
    assertThat(details(AuditEvent.Kind.REFUSAL)).hasSize(59).startsWith("forged 299");
    add(70, AuditEvent.Kind.DECISION, i -> "later " + i);
    store.audit().prune(Instant.EPOCH, 100);
    assertThat(details(null)).hasSize(100).noneMatch(it -> it.startsWith("quiet"));
  }

  @Test
  void replicasThatPruneTogetherDeleteNoMoreThanOneWould() throws Exception {
    ExecutorService replicas = Executors.newCachedThreadPool();
    Callable<Object> prune = Executors.callable(() -> store.audit().prune(Instant.EPOCH, 500));
    try {
      for (int round = 0; round < 5; round++) {
        add(5000, AuditEvent.Kind.DECISION, i -> "lamp " + i);

        for (Future<Object> pruned : replicas.invokeAll(Collections.nCopies(4, prune))) {
          pruned.get();
        }

        assertThat(details(AuditEvent.Kind.DECISION)).hasSize(500);
      }
    } finally {
      replicas.shutdownNow();
    }
  }

  @Test
  void aClockThatLeapsAheadEmptiesTheLogOnlyAfterARestart() {
    enrol("lamp");
    AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
    AuditPruner pruner = new AuditPruner(store.audit(), now::get);
    now.set(now.get().plus(Duration.ofDays(400)));

    pruner.prune(config().audit());
    assertThat(details(null)).hasSize(2);
    new AuditPruner(store.audit(), now::get).prune(config().audit());
    assertThat(details(null)).isEmpty();
  }

  private void add(int count, AuditEvent.Kind kind, IntFunction<String> device) {
    List<AuditEvent> events =
        IntStream.range(0, count)
            .mapToObj(device)
            .map(it -> new AuditEvent(0, Instant.now(), kind, AuditEvent.GATEWAY, it, it))
            .toList();
    store.database().record(() -> store.audit().add(events));
  }

  private List<String> details(AuditEvent.Kind kind) {
    return store.audit().page(null, kind, Long.MAX_VALUE, 1000).stream()
        .map(AuditEvent::detail)
        .toList();
  }
}
