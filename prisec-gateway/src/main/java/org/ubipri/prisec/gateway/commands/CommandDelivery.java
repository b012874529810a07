package org.ubipri.prisec.gateway.commands;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.eclipse.californium.core.network.Endpoint;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.coap.exchange.ProtectionListener;
import org.ubipri.prisec.gateway.common.Batches;
import org.ubipri.prisec.gateway.common.PeriodicTasks;
import org.ubipri.prisec.gateway.context.DeviceAccess;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.requests.RequestHandler;

/** The part of a running gateway that brings commands to devices, and ends those that are late. */
public final class CommandDelivery implements ProtectionListener, AutoCloseable {
  private static final int WRITES_AT_ONCE = 200;

  private final Commands commands;
  private final DeviceAccess access;
  private final Batches<Runnable> writes;
  private final Handouts handouts;
  private final CommandResource resource;
  private final AtomicLong open = new AtomicLong();
  private volatile @Nullable DeviceCalls calls;

  public CommandDelivery(Commands commands, DeviceAccess access, MeterRegistry meters) {
    Database database = commands.table().database();
    this.commands = commands;
    this.access = access;
    this.writes =
        new Batches<>(
            "results", WRITES_AT_ONCE, all -> database.change(() -> all.forEach(Runnable::run)));
    this.handouts = new Handouts(commands.table());
    access.feed().add(handouts);
    this.resource = new CommandResource(commands, handouts, access.feed(), writes);
    Gauge.builder("prisec.gateway.commands.open", open, AtomicLong::get)
        .description("Commands that are queued or delivered, at all replicas together")
        .register(meters);
    for (CommandState state : CommandState.values()) {
      if (!state.isOpen()) {
        FunctionCounter.builder(
                "prisec.gateway.commands.ended", commands.endsAs(state), LongAdder::sum)
            .description("Commands that this gateway has ended")
            .tag("state", state.toString())
            .register(meters);
      }
    }
  }

  /** What serves {@code /commands} and all below it. */
  public RequestHandler resource() {
    return resource;
  }

  /** Call it once, before the listeners start and the feed's first sync. */
  public void start(
      PrisecServer protection, List<Endpoint> listeners, ScheduledExecutorService timer) {
    DeviceCalls started =
        new DeviceCalls(
            commands, access, writes, new DeviceAddresses(protection, listeners), timer);
    access.feed().add(started);
    calls = started;
  }

  public void schedule(PeriodicTasks tasks) {
    DeviceAddresses addresses = Objects.requireNonNull(calls).addresses();
    tasks.every(
        Duration.ofMillis(250), "Expiring commands", () -> commands.endOverdue(Instant.now()));
    tasks.nowAndEvery(
        Duration.ofSeconds(2), "Counting commands", () -> open.set(commands.table().countOpen()));
    tasks.every(
        Duration.ofMinutes(5),
        "Pruning commands",
        () -> {
          addresses.prune();
          handouts.prune(Instant.now());
          commands.prune(Instant.now());
        });
  }

  @Override
  public void heard(String device, InetSocketAddress address, Endpoint listener) {
    DeviceCalls started = calls;
    if (started != null) {
      started.heard(device, address, listener);
    }
  }

  @Override
  public void close() {
    DeviceCalls started = calls;
    if (started != null) {
      started.close();
    }
    resource.retire();
    writes.close();
  }
}
