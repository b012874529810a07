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
import java.util.stream.Stream;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.activity.Traffic;
import org.ubipri.prisec.gateway.commands.mqtt.MqttCommands;
import org.ubipri.prisec.gateway.common.PeriodicTasks;
import org.ubipri.prisec.gateway.config.live.LiveConfig;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.listeners.Listeners;
import org.ubipri.prisec.gateway.replicas.Replica;
import org.ubipri.prisec.gateway.store.Store;

/** How this gateway is, and how the others of its fleet are. */
public final class Health {
  private final Instant startedAt = Instant.now().truncatedTo(ChronoUnit.MILLIS);
  private final String name;
  private final Store store;
  private final ChangeFeed feed;
  private final LiveConfig config;
  private final PeriodicTasks tasks;
  private final Traffic traffic;
  private final Listeners listeners;

  private final MqttCommands mqttCommands;

  public Health(
      Store store,
      ChangeFeed feed,
      LiveConfig config,
      PeriodicTasks tasks,
      Traffic traffic,
      Listeners listeners,
      MqttCommands mqttCommands) {
    this.store = store;
    this.feed = feed;
    this.config = config;
    this.tasks = tasks;
    this.traffic = traffic;
    this.listeners = listeners;

    this.mqttCommands = mqttCommands;
    this.name = Objects.requireNonNullElseGet(config.get().startup().name(), Health::hostName);
  }

  /** Why it is not ready; empty if it is. */
  public List<String> failures() {
    List<String> failures = new ArrayList<>();
    if (!listeners.isRunning()) {
      failures.add("The CoAP listeners are not running.");
    }
    List<String> problems = tasks.problems();
    if (feed.isStale()) {
      failures.add("Every device is refused, because the database is out of reach or unsafe.");
    } else if (feed.isBehind()) {
      failures.add(
          "Devices that have a grant are served for another %d s."
              .formatted(TimeUnit.MILLISECONDS.toSeconds(feed.lease().millisLeft())));
    }
    failures.addAll(problems);
    return failures;
  }

  /** What needs a look, though devices are served. */
  public List<String> warnings() {
    return Stream.of(
            config.problem(),
            listeners.routes().ubipriProblem(),
            mqttCommands.problem(),
            store.deployment().warning())
        .flatMap(Optional::stream)
        .toList();
  }

  /** Without the database, only this gateway is known. */
  public List<Replica> replicas() {
    try {
      List<Replica> all =
          feed.isBehind() || feed.isStale() ? List.of() : store.deployment().replicas();
      return all.isEmpty() ? List.of(self()) : all;
    } catch (UnavailableException e) {
      return List.of(self());
    }
  }

  public Replica self() {
    List<String> failures = failures();
    return new Replica(
        name,
        failures.isEmpty() ? Replica.Status.SERVING : Replica.Status.FAILING,
        startedAt,
        Instant.now(),
        listeners.isRunning() ? listeners.addresses() : List.of(),
        config.get().policy().name(),
        store.keys().ids(),
        Stream.concat(failures.stream(), warnings().stream()).toList(),
        traffic.requestsByCipher(),
        traffic.refusalsByCause());
  }

  private static String hostName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      return "gateway";
    }
  }
}
