package org.ubipri.prisec.coap.simulation;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.eclipse.californium.elements.util.ClockUtil;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.Rig;

/** Devices post numbered readings while their servers stop, crash and fail over. */
final class Outages implements AutoCloseable {
  private static final Duration STEP = Duration.ofMillis(250);

  /** One request, and how it ended. */
  static final class Reading extends MessageObserverAdapter {
    final String device;
    final String number;
    final boolean repeatable;
    final Request request;
    final long sentAt = ClockUtil.nanoRealtime();
    long failedAt;

    Reading(String device, String number, boolean repeatable, Request request) {
      this.device = device;
      this.number = number;
      this.repeatable = repeatable;
      this.request = request;
    }

    @Override
    protected void failed() {
      failedAt = ClockUtil.nanoRealtime();
    }

    boolean succeeded() {
      return request.getResponse() != null && request.getResponse().isSuccess();
    }

    boolean isUpload() {
      return request.getPayloadSize() > 1;
    }

    Reason failure() {
      return request.getSendError() instanceof ProtectionException known ? known.reason() : null;
    }

    @Override
    public String toString() {
      return "%s of %s, sent at %d s: %s"
          .formatted(
              number,
              device,
              TimeUnit.NANOSECONDS.toSeconds(sentAt),
              request.isTimedOut()
                  ? "timed out"
                  : request.getResponse() + " " + request.getSendError());
    }
  }

  private final Rig rig = new Rig();
  private final Random random;
  private final BadNetwork network;
  private final List<String> names = List.of("lamp", "door", "meter", Simulation.STOCK);
  private final Map<String, Device> devices;
  private final List<Reading> readings = new ArrayList<>();
  private final List<Long> crashesAndMoves = new ArrayList<>();
  private InetSocketAddress livingReplica;
  private int life;

  Outages(long seed) {
    random = new Random(seed);
    network = new BadNetwork(rig.network(), random);
    rig.store().recordAcceptedNumbers();
    rig.resources().onCustom(this::answer);
    devices =
        names.stream()
            .collect(
                Collectors.toMap(
                    name -> name,
                    name ->
                        name.equals(Simulation.STOCK) ? rig.stockDevice(name) : rig.device(name)));
  }

  /** Faults come about a minute apart, so that it shows which one a failure belongs to. */
  void run(int faults) {
    for (int i = 0; i < faults; i++) {
      traffic(40 + random.nextInt(40));
      disrupt();
    }
    traffic(30);
    network.heal();
    rig.time().advance(Duration.ofMinutes(5));
  }

  private void disrupt() {
    switch (random.nextInt(6)) {
      case 0 -> {
        // A real stop waits for the requests that run.
        rig.server().stopAdmitting();
        traffic(4);
        rig.stopServer();
        traffic(random.nextInt(12));
        rig.restartServer();
      }
      case 1 -> {
        crash();
        traffic(random.nextInt(12));
        rig.restartServer();
      }
      case 2 -> {
        crash();
        rig.failOver();
      }
      case 3 -> {
        crashesAndMoves.add(ClockUtil.nanoRealtime());
        livingReplica = rig.moveToReplica();
        // Until each device has sent something, it has not moved.
        names.forEach(this::post);
      }
      case 4 -> {
        rig.store().tenureTable().setUnreachable(true);
        traffic(10);
        crash();
        rig.store().tenureTable().setUnreachable(false);
        rig.failOver();
      }
      default -> {
        names.forEach(this::post);
        rig.time().advance(Duration.ofMillis(random.nextInt(30)));
        devices.values().forEach(device -> device.port().rebind());
      }
    }
  }

  private void crash() {
    names.forEach(this::post);
    rig.time().advance(Duration.ofMillis(random.nextInt(30)));
    crashesAndMoves.add(ClockUtil.nanoRealtime());
    life++;
    rig.killServer();
  }

  private void traffic(int seconds) {
    for (long step = Duration.ofSeconds(seconds).dividedBy(STEP); step > 0; step--) {
      if (random.nextInt(4) == 0) {
        post(names.get(random.nextInt(names.size())));
      }
      if (livingReplica != null && random.nextInt(20) == 0) {
        network.divert(rig.serverAddress(), livingReplica);
      }
      rig.time().advance(STEP);
    }
  }

  private void post(String name) {
    Device device = devices.get(name);
    String number = "n=" + readings.size();
    boolean repeatable = !name.equals(Simulation.STOCK) && random.nextInt(5) == 0;
    Request request =
        device.request(Code.POST, "custom", "x".repeat(random.nextInt(10) == 0 ? 1500 : 1));
    request.getOptions().addUriQuery(number);
    Reading reading = new Reading(name, number, repeatable, request);
    request.addMessageObserver(reading);
    readings.add(reading);
    device.send(repeatable ? PrisecClient.repeatable(request) : request);
  }

  private void answer(CoapExchange exchange) {
    if (random.nextInt(5) > 0) {
      exchange.respond(ResponseCode.CHANGED);
      return;
    }
    exchange.accept();
    int startedIn = life;
    Runnable respond =
        () -> {
          if (life == startedIn) {
            exchange.respond(ResponseCode.CHANGED);
          }
        };
    var unused = rig.time().schedule(respond, random.nextInt(3000), TimeUnit.MILLISECONDS);
  }

  /** The requests that ran, by the reading's number. */
  Map<String, List<Request>> runs() {
    return rig.resources().executed().stream()
        .collect(Collectors.groupingBy(it -> it.getOptions().getUriQueryString()));
  }

  List<Reading> readings() {
    return readings;
  }

  /** Whether it was under way at a crash or a move, or was sent at most this long after one. */
  boolean wasNearAFault(Reading reading, Duration margin) {
    return crashesAndMoves.stream()
        .anyMatch(at -> reading.sentAt <= at + margin.toNanos() && reading.failedAt >= at);
  }

  Rig rig() {
    return rig;
  }

  @Override
  public void close() {
    rig.close();
  }
}
