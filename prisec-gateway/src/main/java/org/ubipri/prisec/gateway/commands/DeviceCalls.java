package org.ubipri.prisec.gateway.commands;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.elements.util.DaemonThreadFactory;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.common.Batches;
import org.ubipri.prisec.gateway.context.DeviceAccess;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.database.Changes;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;
import org.ubipri.prisec.policy.AccessLevel;

/**
 * Sends the commands that name a method and a path, each at most once and a device's in order.
 *
 * <p>A request to a sleeping device would be left in doubt. So a harmless probe goes first, and
 * only the gateway that gets an answer marks the command as delivered and sends it.
 */
final class DeviceCalls implements ChangeFeed.Follower, AutoCloseable {
  private static final Duration PROBE_PATIENCE = Duration.ofSeconds(10);
  private static final Duration PROBE_INTERVAL = Duration.ofSeconds(1);

  /** The first may arrive before the device has taken in the grant that it was heard asking for. */
  private static final int PROBES = 3;

  /** Devices that have not just been heard get half, since most of them may be asleep. */
  private static final int MAX_CALLS = 1024;

  /** A device that has an open request. Only the thread touches it, but for {@code heard}. */
  private static final class Callee {
    final String device;
    final AtomicBoolean heard = new AtomicBoolean();
    int probesLeft;
    boolean isResting;

    /** The command that this gateway is claiming, sending or storing the result of. */
    @Nullable StoredCommand current;

    @Nullable DeviceCall call;

    Callee(String device) {
      this.device = device;
    }
  }

  private final Commands commands;
  private final DeviceAccess access;
  private final Batches<Runnable> writes;
  private final DeviceAddresses addresses;

  /** It waits for the database, so deadlines are kept by the timer. */
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(new DaemonThreadFactory("gateway-calls-"));

  private final ScheduledExecutorService timer;
  private final Map<String, Callee> callees = new ConcurrentHashMap<>();

  /** Those that wait for room to be probed. Only the thread touches these, and the count. */
  private final Set<Callee> awake = new LinkedHashSet<>();

  private final Set<Callee> quiet = new LinkedHashSet<>();
  private int calls;

  /** Guarded by the feed's turn. */
  private final Set<String> changed = new HashSet<>();

  /** The devices whose commands are to be read again. One stays here until that has worked. */
  private final Set<String> stale = ConcurrentHashMap.newKeySet();

  private final AtomicBoolean isReading = new AtomicBoolean();

  DeviceCalls(
      Commands commands,
      DeviceAccess access,
      Batches<Runnable> writes,
      DeviceAddresses addresses,
      ScheduledExecutorService timer) {
    this.commands = commands;
    this.access = access;
    this.writes = writes;
    this.addresses = addresses;
    this.timer = timer;
    commands.table().devicesWithRequests().forEach(it -> callees.put(it, new Callee(it)));
  }

  DeviceAddresses addresses() {
    return addresses;
  }

  @Override
  public void note(Changes.Change change) {
    if (change.kind() == Changes.Kind.CALL
        || (change.kind() == Changes.Kind.DEVICE && callees.containsKey(change.name()))) {
      changed.add(change.name());
    }
  }

  @Override
  public void inForce() {
    stale.addAll(changed);
    changed.clear();
    if (!stale.isEmpty() && !isReading.getAndSet(true)) {
      later(this::readStale);
    }
  }

  /** Runs for each request of every device, on the thread that read it. */
  void heard(String device, InetSocketAddress address, Endpoint listener) {
    addresses.heard(device, address, listener);
    Callee callee = callees.get(device);
    if (callee != null && !callee.heard.getAndSet(true)) {
      later(() -> consider(callee));
    }
  }

  /** One at a time, so that a large group holds up no device that answers meanwhile. */
  private void readStale() {
    String device = stale.stream().findAny().orElse(null);
    if (device == null) {
      isReading.set(false);
      return;
    }
    stale.remove(device);
    try {
      follow(device, commands.table().idOfNextRequest(device));
      later(this::readStale);
    } catch (UnavailableException e) {
      stale.add(device);
      isReading.set(false);
    }
  }

  private void follow(String device, Optional<Long> next) {
    Callee callee = callees.computeIfAbsent(device, Callee::new);
    if (callee.current != null) {
      if (callee.call != null
          && (!next.equals(Optional.of(callee.current.id())) || isBlocked(device))) {
        callee.call.cancel();
      }
    } else if (next.isEmpty()) {
      callees.remove(device);
    } else {
      callee.probesLeft = Math.max(callee.probesLeft, 1);
      consider(callee);
    }
  }

  private boolean isBlocked(String device) {
    LoadedDevice loaded = access.devices().get(device);
    return loaded == null || access.standingOf(loaded).access().level() == AccessLevel.BLOCKED;
  }

  private void consider(Callee callee) {
    if (!callee.isResting && callee.current == null) {
      if (callee.heard.getAndSet(false)) {
        callee.probesLeft = PROBES;
        awake.add(callee);
      } else if (callee.probesLeft > 0) {
        quiet.add(callee);
      }
    }
    probeWhileThereIsRoom();
  }

  private void probeWhileThereIsRoom() {
    while (calls < MAX_CALLS && !awake.isEmpty()) {
      probe(awake.iterator().next());
    }
    while (calls < MAX_CALLS / 2 && !quiet.isEmpty()) {
      probe(quiet.iterator().next());
    }
  }

  private void probe(Callee callee) {
    awake.remove(callee);
    quiet.remove(callee);
    DeviceAddresses.Way way = addresses.wayTo(callee.device).orElse(null);
    if (way == null || !isFree(callee)) {
      callee.probesLeft = 0;
      return;
    }
    callee.probesLeft--;
    callee.isResting = true;
    var unused =
        timer.schedule(
            () ->
                later(
                    () -> {
                      callee.isResting = false;
                      consider(callee);
                    }),
            PROBE_INTERVAL.toMillis(),
            TimeUnit.MILLISECONDS);
    after(
        DeviceCall.send(DeviceCall.probe(), way, PROBE_PATIENCE, timer).response(),
        (response, error) -> {
          if (error != null) {
            // A device that is heard again may be about to sleep, and must not wait for the timer.
            callee.isResting = false;
            if (callee.heard.get()) {
              consider(callee);
            }
          } else if (isFree(callee)) {
            callee.probesLeft = 0;
            claimNext(callee);
          }
        });
  }

  private boolean isFree(Callee callee) {
    return callee.current == null && callee.equals(callees.get(callee.device));
  }

  /** The device has just answered. */
  private void claimNext(Callee callee) {
    callee.heard.set(false);
    StoredCommand next;
    try {
      next = commands.next(callee.device, true).orElse(null);
      // A block that came before the command may have been made at another replica.
      access.feed().sync();
    } catch (UnavailableException e) {
      stale.add(callee.device);
      return;
    }
    if (next == null) {
      callees.remove(callee.device, callee);
      return;
    } else if (next.state() != CommandState.QUEUED || isBlocked(callee.device)) {
      // The end of another replica's request comes as a change, and so does an unblocking.
      return;
    }
    callee.current = next;
    AtomicBoolean isOurs = new AtomicBoolean();
    after(
        write(() -> isOurs.set(commands.table().markDelivered(next))),
        (done, error) -> {
          if (error == null && isOurs.get()) {
            send(callee, next);
          } else {
            release(callee, false);
          }
        });
  }

  private void send(Callee callee, StoredCommand command) {
    DeviceAddresses.Way way = addresses.wayTo(callee.device).orElse(null);
    Duration left = Duration.between(Instant.now(), command.expiresAt());
    if (way == null || left.toMillis() <= 0) {
      after(
          write(() -> commands.fail(command.id(), "The request could not be sent.")),
          (done, error) -> release(callee, false));
      return;
    }
    Duration patience = Collections.min(List.of(left.plusMillis(1), DeviceCall.PATIENCE));
    DeviceCall call = DeviceCall.send(command.instruction().toRequest(), way, patience, timer);
    callee.call = call;
    // It may have been cancelled while it was claimed.
    stale.add(callee.device);
    after(
        call.response(),
        (response, error) -> {
          callee.call = null;
          after(
              write(() -> store(command, response, error)),
              (done, failure) -> release(callee, error == null && failure == null));
        });
  }

  private void store(
      StoredCommand command, @Nullable Response response, @Nullable Throwable error) {
    if (response == null) {
      commands.fail(command.id(), String.valueOf(Objects.requireNonNull(error).getMessage()));
    } else {
      DeviceResult result = DeviceResult.in(response, response.getCode().text);
      commands.settle(command.device(), command.id(), response.isSuccess(), result);
    }
  }

  private void release(Callee callee, boolean hasAnswered) {
    callee.current = null;
    if (hasAnswered) {
      claimNext(callee);
    } else {
      stale.add(callee.device);
    }
  }

  private CompletableFuture<?> write(Runnable change) {
    try {
      return writes.add(change);
    } catch (UnavailableException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** Counts a step as under way, and goes on with its outcome on the thread. */
  private <T> void after(
      CompletableFuture<T> step, BiConsumer<@Nullable T, @Nullable Throwable> next) {
    calls++;
    var unused =
        step.whenComplete(
            (value, error) ->
                later(
                    () -> {
                      calls--;
                      next.accept(value, error);
                      probeWhileThereIsRoom();
                    }));
  }

  private void later(Runnable task) {
    try {
      thread.execute(task);
    } catch (RejectedExecutionException e) {
      // The gateway stops, and the next one reads what is open.
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
