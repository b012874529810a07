package org.ubipri.prisec.gateway.health;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.activity.Traffic;
import org.ubipri.prisec.gateway.common.PeriodicTasks;
import org.ubipri.prisec.gateway.config.live.LiveConfig;
import org.ubipri.prisec.gateway.devices.cache.DeviceCache;
import org.ubipri.prisec.gateway.replicas.Membership;
import org.ubipri.prisec.gateway.replicas.Replica;
import org.ubipri.prisec.gateway.replicas.SharedContexts;
import org.ubipri.prisec.gateway.store.Store;

/** How this gateway is, and how the others of its fleet are. */
public final class Health {
  private final Instant startedAt = Instant.now().truncatedTo(ChronoUnit.MILLIS);
  private final Store store;
  private final DeviceCache mirror;
  private final LiveConfig config;
  private final PeriodicTasks chores;
  private final Traffic traffic;
  private final Supplier<List<String>> listeners;
  private final Supplier<Optional<String>> ubipriProblem;
  private final String name;

  /** {@code listeners} gives none while they are not running. */
  public Health(
      Store store,
      DeviceCache mirror,
      LiveConfig config,
      PeriodicTasks chores,
      Traffic traffic,
      Supplier<List<String>> listeners,
      Supplier<Optional<String>> ubipriProblem) {
    this.store = store;
    this.mirror = mirror;
    this.config = config;
    this.chores = chores;
    this.traffic = traffic;
    this.listeners = listeners;
    this.ubipriProblem = ubipriProblem;
    this.name = Objects.requireNonNullElseGet(config.get().startup().name(), Health::hostName);
  }

  /** Why it is not ready; empty if it is. */
  public List<String> failures() {
    List<String> failures = new ArrayList<>();
    if (listeners.get().isEmpty()) {
      failures.add("The CoAP listeners are not running.");
    }
    List<String> problems = chores.problems();
    if (mirror.isStale()) {
      failures.add("Every device is refused, because the database is out of reach or unsafe.");
    } else if (mirror.isBehind()) {
      failures.add(
          "Devices that have a grant are served for another %d s."
              .formatted(TimeUnit.MILLISECONDS.toSeconds(mirror.lease().millisLeft())));
    }
    failures.addAll(problems);
    return failures;
  }

  /** What needs a look, though devices are served. */
  public List<String> warnings() {
    return Stream.of(
            config.problem(), ubipriProblem.get(), membership().flatMap(Membership::warning))
        .flatMap(Optional::stream)
        .toList();
  }

  /** Tells the fleet of this replica, if there is a fleet. */
  public void report() {
    membership().ifPresent(it -> it.beat(self()));
  }

  /** Without the database, only this gateway is known. */
  public List<Replica> list() {
    try {
      List<Replica> all = mirror.isBehind() || mirror.isStale() ? List.of() : store.replicas();
      return all.isEmpty() ? List.of(self()) : all;
    } catch (UnavailableException e) {
      return List.of(self());
    }
  }

  private Replica self() {
    List<String> failures = failures();
    return new Replica(
        name,
        failures.isEmpty() ? Replica.Status.SERVING : Replica.Status.FAILING,
        startedAt,
        Instant.now(),
        listeners.get(),
        config.get().policy().name(),
        store.keys().ids(),
        Stream.concat(failures.stream(), warnings().stream()).toList(),
        traffic.requestsByCipher(),
        traffic.refusalsByCause());
  }

  private Optional<Membership> membership() {
    return store.sharedContexts().map(SharedContexts::membership);
  }

  private static String hostName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      return "gateway";
    }
  }
}
