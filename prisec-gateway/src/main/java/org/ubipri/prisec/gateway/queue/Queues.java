package org.ubipri.prisec.gateway.queue;

import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.ubipri.prisec.coap.exchange.Receipt;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.common.Batches;
import org.ubipri.prisec.gateway.common.PeriodicTasks;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.forwarding.Dispatch;
import org.ubipri.prisec.gateway.forwarding.RouteHandler;
import org.ubipri.prisec.gateway.keys.Keys;

/** The queues of a running gateway. */
public final class Queues implements AutoCloseable {
  private static final int INQUIRIES_AT_ONCE = 64;

  private final Courier.Depot depot;
  private final Database database;
  private final Dispatch dispatch;
  private final QueueMeters meters;
  private final List<Courier> couriers = new CopyOnWriteArrayList<>();
  private final Batches<Runnable> inquiries =
      new Batches<>("receipts", INQUIRIES_AT_ONCE, all -> all.forEach(Runnable::run));

  public Queues(
      Database database, Keys keys, ChangeFeed feed, Dispatch dispatch, MeterRegistry registry) {
    this.depot = new Courier.Depot(database, keys, feed, new QueueWriter(database, keys));
    this.database = database;
    this.dispatch = dispatch;
    this.meters = new QueueMeters(registry);
  }

  /** Puts a queue before a route's handler, and starts to deliver what is in it. */
  public QueuedRoute open(GatewayConfig.Route route, RouteHandler direct) {
    QueueMeters.Counts counts = meters.of(route.name());
    Courier courier = new Courier(depot, route, direct, counts);
    courier.start();
    couriers.removeIf(Courier::hasEnded);
    couriers.add(courier);
    return new QueuedRoute(route, direct, dispatch, depot.writer(), courier, counts);
  }

  /** Whether a request has been stored. It never blocks. */
  public CompletableFuture<Boolean> has(String device, Receipt receipt) {
    AtomicBoolean found = new AtomicBoolean();
    Receipts.Entry entry = new Receipts.Entry(device, receipt);
    try {
      return inquiries
          .add(() -> found.set(new Receipts(database).has(entry)))
          .thenApply(it -> found.get());
    } catch (UnavailableException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  public void schedule(PeriodicTasks tasks) {
    tasks.nowAndEvery(
        Duration.ofSeconds(1), "Measuring the queues", () -> meters.show(QueueState.all(database)));
    tasks.every(Duration.ofSeconds(1), "Setting expired messages aside", this::expire);
    // Not at the start: after a long stop, devices have yet to ask about their last requests.
    tasks.every(
        Duration.ofMinutes(10), "Pruning the queues' receipts", new Receipts(database)::prune);
  }

  /** Also on routes that have gone from the settings, whose messages no courier meets. */
  private void expire() {
    MessageTable messages = new MessageTable(database);
    for (String route :
        database.list(
            "SELECT route FROM queue_routes WHERE waiting > 0", (row, n) -> row.getString(1))) {
      long now = database.now();
      new Lanes(database, route).undoLeap(now);
      while (!messages.expired(route, now).isEmpty()) {
        database.change(
            () -> {
              database.preferIndexes();
              messages.setAside(messages.expired(route, now), MessageTable.EXPIRED, now);
            });
      }
    }
  }

  /** For a gateway that stops. The deliveries that are under way still end. */
  public void stopDelivering() {
    couriers.forEach(Courier::stop);
  }

  @Override
  public void close() {
    stopDelivering();
    try {
      for (Courier courier : couriers) {
        courier.end();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    depot.writer().close();
    inquiries.close();
  }
}
