package org.ubipri.prisec.e2e.stress;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.e2e.crash.Link;
import org.ubipri.prisec.e2e.interop.Child;
import org.ubipri.prisec.e2e.interop.Wiretap;

/**
 * A genuine device. In each round it posts readings, has a body echoed in blocks, observes its
 * inbox and, unless it is a stock client, gets a new grant.
 */
final class Sensor implements AutoCloseable {
  private static final int ROUND = 10;
  private static final Duration REST = Duration.ofMillis(40);
  private static final String BODY = "0123456789".repeat(200);

  final Link link;
  final boolean usesGrants;
  volatile boolean renews = true;

  private final AtomicInteger requests = new AtomicInteger();
  private final BlockingQueue<String> failures = new LinkedBlockingQueue<>();
  private final CredentialsFile credentials;
  private final PrisecClient client;
  private final CompletableFuture<Void> running;
  private volatile Request latest = Request.newGet();
  private volatile boolean closed;

  Sensor(Prisec prisec, Link link, boolean usesGrants) {
    this.link = link;
    this.usesGrants = usesGrants;
    credentials = CredentialsFile.open(link.credentialsFile);
    PrisecClient.Builder builder =
        PrisecClient.builder(prisec, credentials).transport(Transport.udp(Wiretap.ANY_PORT));
    client = (usesGrants ? builder : builder.withoutGrants()).build();
    client.coapClient(link.wire.uri(""));
    running = CompletableFuture.runAsync(this::run, task -> new Thread(task).start());
  }

  private void run() {
    for (int step = 0; !closed; step = (step + 1) % ROUND) {
      if (step == 0 && usesGrants && renews) {
        client.networkChanged();
      }
      if (step == 3) {
        ask("echo", Request.newPost().setPayload(BODY), it -> it.getPayloadString().equals(BODY));
      } else if (step == 6) {
        observe();
      } else {
        ask("readings", Request.newPost().setPayload("21.5"), Response::isSuccess);
      }
      LockSupport.parkNanos(REST.toNanos());
    }
  }

  private void observe() {
    Request registration = Request.newGet().setObserve();
    if (ask("inbox", registration, Response::isNotification)) {
      Request cancellation = Request.newGet().setObserveCancel();
      cancellation.setToken(registration.getToken());
      client.endpoint().cancelObservation(registration.getToken());
      ask("inbox", cancellation, Response::isSuccess);
    }
  }

  private boolean ask(String path, Request request, Predicate<Response> isRight) {
    latest = request;
    client.endpoint().sendRequest(request.setURI(link.wire.uri(path)));
    try {
      Response response = request.waitForResponse(Child.PATIENCE_SECONDS * 1000L);
      boolean served = response != null && isRight.test(response);
      if (!served) {
        Object cause = response == null ? request.getSendError() : response.getCode();
        failures.add(link.device + " at /" + path + ": " + cause);
      }
      requests.incrementAndGet();
      return served;
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** How many have ended, served or not. */
  int requests() {
    return requests.get();
  }

  /** Waits until each has ended so many more requests. */
  static void awaitRequests(List<Sensor> sensors, int count) {
    List<Integer> before = sensors.stream().map(Sensor::requests).toList();
    for (int i = 0; i < sensors.size(); i++) {
      Sensor sensor = sensors.get(i);
      int wanted = before.get(i) + count;
      await().alias(sensor.link.device).until(() -> sensor.requests() >= wanted);
    }
  }

  static void awaitRound(List<Sensor> sensors) {
    awaitRequests(sensors, ROUND + 1);
  }

  /** Takes those since the last call. */
  List<String> failures() {
    List<String> taken = new ArrayList<>();
    failures.drainTo(taken);
    return taken;
  }

  static List<String> failuresOf(List<Sensor> sensors) {
    return sensors.stream().flatMap(it -> it.failures().stream()).toList();
  }

  @Override
  public void close() {
    closed = true;
    latest.cancel();
    try {
      running.join();
    } finally {
      client.close();
      credentials.close();
    }
  }
}
