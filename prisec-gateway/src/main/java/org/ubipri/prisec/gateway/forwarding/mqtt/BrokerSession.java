package org.ubipri.prisec.gateway.forwarding.mqtt;

import com.hivemq.client.mqtt.exceptions.MqttDecodeException;
import io.netty.channel.MultithreadEventLoopGroup;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.ubipri.prisec.gateway.config.Broker;
import org.ubipri.prisec.gateway.requests.Undeliverable;
import org.ubipri.prisec.gateway.requests.UpstreamDown;

/**
 * One connection to a session that the broker keeps, with its subscriptions and the messages that
 * were not acknowledged. It is for one thread, and its methods block. After an {@link IOException},
 * close it and open another.
 */
public final class BrokerSession implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  /** Nothing is subscribed to it, so to unsubscribe from it only draws an answer. */
  private static final String NO_TOPIC = "prisec/none";

  /** Opens a session, which ends any other connection under that client id. */
  public record Opener(BrokerAddress address, Broker broker, MultithreadEventLoopGroup loop) {
    /** The same in MQTT 3.1.1. */
    public Opener withoutProperties() {
      return new Opener(
          address,
          new Broker(
              Broker.Version.V3_1_1, broker.username(), broker.password(), broker.certificates()),
          loop);
    }

    public BrokerSession open(String clientId) throws IOException, InterruptedException {
      IncomingMessages arrivals = new IncomingMessages();
      CompletableFuture<Throwable> end = new CompletableFuture<>();
      CompletableFuture<BrokerConnection> opening =
          BrokerConnection.open(address, broker, clientId, loop, arrivals, end::complete);
      try {
        return new BrokerSession(opening.get(), arrivals, end);
      } catch (ExecutionException e) {
        throw BrokerErrors.ofConnecting(e);
      } catch (InterruptedException e) {
        var unused = opening.thenAccept(BrokerConnection::close);
        throw e;
      }
    }
  }

  private final BrokerConnection connection;
  private final IncomingMessages arrivals;
  private final CompletableFuture<Throwable> end;

  private BrokerSession(
      BrokerConnection connection, IncomingMessages arrivals, CompletableFuture<Throwable> end) {
    this.connection = connection;
    this.arrivals = arrivals;
    this.end = end;
  }

  /** False if the broker had no such session, and has begun one. */
  public boolean isResumed() {
    return connection.isResumed();
  }

  /** At QoS 1. */
  public void subscribe(String filter) throws IOException, InterruptedException {
    if (!await(connection.subscribe(filter).exceptionally(refusal -> false))) {
      throw new UpstreamDown("refuses a subscription at QoS 1 to " + filter);
    }
  }

  /** A refusal counts as an answer. */
  public void unsubscribe(String filter) throws IOException, InterruptedException {
    await(connection.unsubscribe(filter).handle((answer, refusal) -> true));
  }

  /** The messages that have come, in order. If there are none, it waits so long for one. */
  public List<IncomingMessage> take(Duration patience) throws IOException, InterruptedException {
    requireOpen();
    return arrivals.take(patience);
  }

  /** Whether it has ended at a packet that the library cannot read, or does so within that time. */
  public boolean endsAtUnreadable(Duration patience) throws InterruptedException {
    try {
      return Stream.iterate(
              end.get(patience.toMillis(), TimeUnit.MILLISECONDS),
              Objects::nonNull,
              Throwable::getCause)
          .anyMatch(MqttDecodeException.class::isInstance);
    } catch (TimeoutException | ExecutionException e) {
      return false;
    }
  }

  /** The messages that came before its end, and have not been taken. */
  public List<IncomingMessage> leftOver() throws InterruptedException {
    return arrivals.take(Duration.ZERO);
  }

  /** Whether more messages came than may wait. The rest come again only on a new connection. */
  public boolean hasOverflowed() {
    return arrivals.hasOverflowed();
  }

  /** Each that has a packet id, in the order of their arrival. */
  public void acknowledge(IncomingMessage message) {
    arrivals.acknowledge(message.packetId());
  }

  /** Returns once the broker has read every acknowledgement so far. */
  public void flush() throws IOException, InterruptedException {
    unsubscribe(NO_TOPIC);
  }

  /**
   * Returns once the broker has it.
   *
   * @throws Undeliverable if it is refused
   */
  public void publish(Publication message) throws IOException, InterruptedException {
    await(connection.publish(message));
  }

  /** The library never answers a call whose connection has ended, if its session lasts. */
  private <T> T await(CompletableFuture<T> answer) throws IOException, InterruptedException {
    try {
      CompletableFuture.anyOf(answer, end).get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
      requireOpen();
      return answer.get();
    } catch (TimeoutException e) {
      throw new UpstreamDown("did not answer in time");
    } catch (ExecutionException e) {
      throw failure(e);
    }
  }

  private void requireOpen() throws IOException {
    if (end.isDone()) {
      throw failure(end.join());
    }
  }

  private static IOException failure(Throwable thrown) {
    Throwable cause = BrokerErrors.ofPublishing(thrown);
    if (cause instanceof Undeliverable verdict) {
      throw verdict;
    }
    return cause instanceof UpstreamDown down ? down : new UpstreamDown("has hung up");
  }

  @Override
  public void close() {
    connection.close();
  }
}
