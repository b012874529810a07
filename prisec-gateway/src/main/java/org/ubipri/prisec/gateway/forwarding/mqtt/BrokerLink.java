package org.ubipri.prisec.gateway.forwarding.mqtt;

import io.netty.channel.EventLoop;
import io.netty.channel.MultithreadEventLoopGroup;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.config.Broker;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.Undeliverable;

/**
 * Keeps a connection to one broker, and publishes each message over it at most once. A message
 * waits here, where it can still be withdrawn, until it can be written. All state is the loop's.
 */
public final class BrokerLink {
  private static final long FIRST_PAUSE = Duration.ofMillis(100).toNanos();
  private static final long LONGEST_PAUSE = Duration.ofSeconds(30).toNanos();

  /** A message cuts a longer pause short, so that a broker which is back is soon used. */
  private static final long LONGEST_PAUSE_IN_USE = Duration.ofSeconds(1).toNanos();

  private static final class Message {
    final Supplier<Publication> content;
    final CompletableFuture<Response> result = new CompletableFuture<>();

    Message(Supplier<Publication> content) {
      this.content = content;
    }
  }

  /** A connection from the moment that it is asked for. */
  private static final class Attempt {
    final long startedAt = System.nanoTime();
    final Set<Message> unacknowledged = new LinkedHashSet<>();
    @Nullable BrokerConnection connection;
    @Nullable Throwable end;
    boolean acknowledged;
  }

  private final BrokerAddress address;
  private final Broker broker;
  private final int concurrency;
  private final MultithreadEventLoopGroup group;
  private final EventLoop loop;
  private final Executor workers;

  /** It outlasts a connection, so that the broker ends the last before it reads from the next. */
  private final String clientId = newClientId();

  private final Set<Message> waiting = new LinkedHashSet<>();
  private @Nullable Attempt current;
  private @Nullable Future<?> retry;
  private Throwable outage = new EOFException();
  private long pause;
  private long pausedAt;
  private boolean retired;

  /**
   * @param concurrency the most messages that may await their acknowledgement
   * @param group of one thread
   */
  public BrokerLink(
      BrokerAddress address,
      Broker broker,
      int concurrency,
      MultithreadEventLoopGroup group,
      Executor workers) {
    this.address = address;
    this.broker = broker;
    this.concurrency = concurrency;
    this.group = group;
    this.loop = group.next();
    this.workers = workers;
  }

  /** Every broker takes 23 letters and digits. */
  public static String newClientId() {
    return "prisec" + HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits());
  }

  /** Connects in the background, and again whenever the connection is lost. */
  public void start() {
    onLoop(this::connect);
  }

  /**
   * Never blocks. The result is 2.04 once the broker has the message, or the broker's refusal, and
   * fails if the broker is away. Cancelling it withdraws a message that has not been written.
   *
   * @param content asked after the last wait; if it throws, nothing is sent
   */
  public CompletableFuture<Response> publish(Supplier<Publication> content) {
    Message message = new Message(content);
    var unused =
        message.result.whenComplete(
            (response, error) -> {
              if (error != null) {
                onLoop(() -> withdraw(message));
              }
            });
    onLoop(() -> take(message));
    return message.result;
  }

  /** Disconnects once the messages that were written have their answers. */
  public void retire() {
    onLoop(
        () -> {
          retired = true;
          cancelRetry();
          takeWaiting().forEach(BrokerLink::turnAway);
          closeIfUseless();
        });
  }

  private void take(Message message) {
    if (retired) {
      turnAway(message);
    } else if (current == null
        && System.nanoTime() - pausedAt < Math.min(pause, LONGEST_PAUSE_IN_USE)) {
      message.result.completeExceptionally(outage);
    } else {
      waiting.add(message);
      connect();
      writeWaiting();
    }
  }

  /** Asking for the content lets its sender pass it to the route that has replaced this one. */
  private static void turnAway(Message message) {
    try {
      if (!message.result.isDone()) {
        var unused = message.content.get();
      }
      fail(message, new Failure(Failure.Kind.ROUTE_BUSY, "The route was changed."));
    } catch (RuntimeException e) {
      fail(message, e);
    }
  }

  private void connect() {
    if (current != null || retired || loop.isShuttingDown()) {
      return;
    }
    cancelRetry();
    Attempt attempt = new Attempt();
    current = attempt;
    workers.execute(
        () -> {
          var unused =
              open(attempt)
                  .whenComplete(
                      (connection, error) ->
                          onLoop(
                              () -> {
                                if (error == null) {
                                  opened(attempt, connection);
                                } else {
                                  drop(attempt, BrokerErrors.ofConnecting(error));
                                }
                              }));
        });
  }

  private CompletableFuture<BrokerConnection> open(Attempt attempt) {
    try {
      return BrokerConnection.open(
          address, broker, clientId, group, null, cause -> onLoop(() -> ended(attempt, cause)));
    } catch (IOException | RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private void opened(Attempt attempt, BrokerConnection connection) {
    attempt.connection = connection;
    if (attempt.end != null) {
      drop(attempt, attempt.end);
    } else {
      writeWaiting();
      closeIfUseless();
    }
  }

  /** The library says this of a failed attempt too, whose own result then names the cause. */
  private void ended(Attempt attempt, Throwable cause) {
    attempt.end = BrokerErrors.ofPublishing(cause);
    if (attempt.connection != null) {
      drop(attempt, attempt.end);
    }
  }

  /**
   * What was written is never written again. What waits gets the next connection, if one is due.
   */
  private void drop(Attempt attempt, Throwable cause) {
    if (!attempt.equals(current)) {
      return;
    }
    current = null;
    outage = cause;
    pausedAt = System.nanoTime();
    boolean served =
        attempt.acknowledged
            || (attempt.connection != null && pausedAt - attempt.startedAt > LONGEST_PAUSE_IN_USE);
    pause = served ? 0 : Math.min(LONGEST_PAUSE, Math.max(FIRST_PAUSE, 2 * pause));
    List<Message> lost = new ArrayList<>(attempt.unacknowledged);
    attempt.unacknowledged.clear();
    if (!served) {
      lost.addAll(takeWaiting());
    }
    if (!waiting.isEmpty()) {
      connect();
    } else if (!retired && !loop.isShuttingDown()) {
      // Replicas that lost one broker together do not all come back together.
      long delay = Math.max(FIRST_PAUSE, pause);
      delay += ThreadLocalRandom.current().nextLong(delay / 4);
      retry = loop.schedule(this::connect, delay, TimeUnit.NANOSECONDS);
    }
    lost.forEach(it -> fail(it, cause));
  }

  private void writeWaiting() {
    Attempt attempt = current;
    BrokerConnection connection = attempt == null ? null : attempt.connection;
    while (attempt != null
        && connection != null
        && attempt.equals(current)
        && !waiting.isEmpty()
        && hasRoom(attempt, connection)) {
      Iterator<Message> oldest = waiting.iterator();
      Message message = oldest.next();
      oldest.remove();
      if (!message.result.isDone()) {
        write(message, attempt, connection);
      }
    }
  }

  private boolean hasRoom(Attempt attempt, BrokerConnection connection) {
    return attempt.unacknowledged.size() < Math.min(concurrency, connection.window());
  }

  private void write(Message message, Attempt attempt, BrokerConnection connection) {
    try {
      CompletableFuture<?> answer = connection.publish(message.content.get());
      attempt.unacknowledged.add(message);
      var unused = answer.whenComplete((result, error) -> answered(message, attempt, error));
    } catch (RuntimeException e) {
      fail(message, e);
    }
  }

  private void answered(Message message, Attempt attempt, @Nullable Throwable error) {
    attempt.unacknowledged.remove(message);
    if (error == null) {
      attempt.acknowledged = true;
      message.result.complete(new Response(ResponseCode.CHANGED));
    } else {
      fail(message, BrokerErrors.ofPublishing(error));
    }
    writeWaiting();
    if (retired) {
      closeIfUseless();
    }
  }

  private void withdraw(Message message) {
    waiting.remove(message);
    if (current != null && current.unacknowledged.contains(message)) {
      closeIfUseless();
    }
  }

  /**
   * A message that was given up keeps its place in the window. If such messages fill it, the broker
   * may never answer them, and only a new connection makes room.
   */
  private void closeIfUseless() {
    Attempt attempt = current;
    BrokerConnection connection = attempt == null ? null : attempt.connection;
    if (attempt != null
        && connection != null
        && (retired || !hasRoom(attempt, connection))
        && attempt.unacknowledged.stream().allMatch(it -> it.result.isDone())) {
      drop(attempt, new EOFException());
      connection.close();
    }
  }

  private static void fail(Message message, Throwable cause) {
    if (cause instanceof Undeliverable verdict) {
      message.result.complete(verdict.response());
    } else {
      message.result.completeExceptionally(cause);
    }
  }

  private List<Message> takeWaiting() {
    List<Message> all = List.copyOf(waiting);
    waiting.clear();
    return all;
  }

  private void cancelRetry() {
    if (retry != null) {
      retry.cancel(false);
      retry = null;
    }
  }

  private void onLoop(Runnable task) {
    if (loop.inEventLoop()) {
      task.run();
      return;
    }
    try {
      loop.execute(task);
    } catch (RejectedExecutionException e) {
      // The loop has ended, and closed all its sockets.
    }
  }
}
