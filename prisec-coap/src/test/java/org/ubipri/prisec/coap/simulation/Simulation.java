package org.ubipri.prisec.coap.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.ContextStore;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.rig.Caller;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.MemoryStore;
import org.ubipri.prisec.coap.rig.Resources;
import org.ubipri.prisec.coap.rig.Rig;
import org.ubipri.prisec.coap.rig.Watch;
import org.ubipri.prisec.internal.wiring.Wiring;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.selection.ForwardSecrecy;
import org.ubipri.prisec.selection.Offer;

/** A server and three devices under random traffic and faults. The seed fixes every choice. */
final class Simulation implements AutoCloseable {
  static final String STOCK = "stock";
  static final List<String> DEVICES = List.of("lamp", "wary", STOCK);

  private static final int WARY_FLOOR = 192;
  private static final List<AccessContext> OPEN_PLACES = List.of(Rig.OFFICE, Rig.THEATRE, Rig.HOME);

  /** Of the three devices, only the lamp meets it in the theatre and at home. */
  private static final Policy DEMANDING =
      Policy.parse(
          """
          {"schemaVersion": 1, "name": "demanding", "extends": "default",
           "forwardSecrecy": {"guest": true, "admin": true}}
          """,
          "simulation");

  /** Every payload is made of marks that name its sender's end and its device. */
  private static final Pattern MARK = Pattern.compile("<(to|from) (\\w+)>");

  private final Random random;
  private final SealWitness witness = new SealWitness();
  private final List<String> underFloor = new ArrayList<>();
  private final List<Request> posts = new ArrayList<>();
  private final Map<String, Device> devices = new HashMap<>();
  private final Map<String, Watch> watches = new HashMap<>();
  private final List<Resources> served = new ArrayList<>();
  private final List<Policy> policies;
  private final Rig rig;
  private final BadNetwork network;
  private Supplier<ContextStore> storeAfterCrash;
  private Policy policy = Policy.named("default");
  private int requests;
  private int version;

  Simulation(long seed, Policy strict) {
    random = new Random(seed);
    policies = new ArrayList<>(List.of(policy, strict));
    rig = new Rig(Wiring.choose(Prisec.builder(), witness.start(this::checkFloor)).build());
    network = new BadNetwork(rig.network(), random);
    // An exchange takes a while, so rules change and copies of its offer arrive during it.
    rig.exchangeKeysOn(
        task -> {
          var unused = rig.time().schedule(task, random.nextInt(300), TimeUnit.MILLISECONDS);
        });
    storeAfterCrash = rig::store;
    rig.store().recordAcceptedNumbers();
    served.add(rig.resources());
    rig.resources().onCustom(this::answer);
    rig.enrol(STOCK, Cipher.AES_256_GCM);
    DEVICES.forEach(this::start);
  }

  /** Steps are about 200 ms apart. Without crashes, nothing happens that may lose a request. */
  void run(int steps, boolean crashes) {
    if (crashes) {
      policies.add(DEMANDING);
    }
    for (int step = 1; step <= steps; step++) {
      String name = any(DEVICES);
      int choice = random.nextInt(100);
      if (choice < 60) {
        send(name, choice < 40 ? Code.POST : Code.GET);
      } else if (choice < 75) {
        publish();
      } else if (choice < 90 && crashes) {
        network.replay();
      } else if (crashes) {
        disrupt(name);
      }
      // The server keeps two replaced grants, so a device that moves faster can lose a request.
      if (step % (crashes ? 10 : 100) == 0) {
        changeRules(crashes);
      }
      rig.time().advance(Duration.ofMillis(random.nextInt(400)));
    }
    network.heal();
    if (policy.equals(DEMANDING)) {
      policy = policies.get(0);
      rig.server().setPolicy(policy);
    }
    DEVICES.forEach(name -> rig.move(name, Rig.OFFICE));
    rig.time().advance(Duration.ofMinutes(5));
  }

  private void send(String name, Code method) {
    Device device = devices.get(name);
    String payload =
        method == Code.GET ? "" : ("<from " + name + ">").repeat(random.nextInt(10) == 0 ? 150 : 1);
    Request request = device.request(method, "custom", payload);
    request.getOptions().addUriQuery(name + "=" + requests++);
    if (method == Code.POST) {
      posts.add(request);
    } else {
      request.setConfirmable(random.nextBoolean());
    }
    device.send(request);
  }

  /** A reply is small or large, and comes at once or after the rules may have changed. */
  private void answer(CoapExchange exchange) {
    String mark = "<to " + Peer.of(exchange).device() + ">";
    boolean observed = exchange.getRequestOptions().hasObserve();
    String payload =
        mark.repeat(!observed && random.nextInt(10) == 0 ? 150 : 1) + (observed ? version : "");
    if (!observed && random.nextInt(5) == 0) {
      exchange.accept();
      var unused =
          rig.time()
              .schedule(
                  () -> exchange.respond(payload), random.nextInt(3000), TimeUnit.MILLISECONDS);
    } else {
      exchange.respond(payload);
    }
  }

  private void changeRules(boolean mayBlock) {
    if (random.nextInt(4) == 0) {
      policy = any(policies);
      rig.server().setPolicy(policy);
    } else {
      rig.move(any(DEVICES), mayBlock && random.nextInt(6) == 0 ? Rig.VAULT : any(OPEN_PLACES));
    }
  }

  private void disrupt(String name) {
    Device device = devices.get(name);
    switch (random.nextInt(8)) {
      case 0 -> {
        rig.restartServer(storeAfterCrash.get());
        rig.server().setPolicy(policy);
      }
      case 1 -> {
        device.kill();
        start(name);
      }
      case 2 -> device.port().rebind();
      case 3 -> {
        device.port().rebind();
        device.client().networkChanged();
      }
      default -> {
        if (rig.server().destinationOf(name).isPresent()) {
          Caller server = rig.serverCalling(name);
          Request command = server.request(Code.POST, "custom", "<to " + name + ">");
          command.getOptions().addUriQuery("to-" + name + "=" + requests++);
          server.send(command);
        }
      }
    }
  }

  private void start(String name) {
    Offer offer =
        name.equals("wary")
            ? Rig.AES.withMinKeyBits(WARY_FLOOR).withForwardSecrecy(ForwardSecrecy.NONE)
            : Rig.AES;
    Device device =
        name.equals(STOCK) ? rig.stockDevice(name) : rig.device(name, it -> it.offer(offer));
    devices.put(name, device);
    served.add(device.resources());
    watches.put(name, device.startObserving(device.request(Code.GET, "custom", "")));
  }

  /** Runs at the moment of sealing, and so sees just what the sender knew. */
  private void checkFloor(Cipher cipher, String plaintext) {
    Matcher mark = MARK.matcher(plaintext);
    if (!mark.find()) {
      return;
    }
    String device = mark.group(2);
    boolean allowed =
        mark.group(1).equals("to")
            ? policy.permits(rig.placeOf(device), cipher)
                && (device.equals("lamp") || !policy.requiresForwardSecrecy(rig.placeOf(device)))
            : !device.equals("wary") || cipher.keyBits() >= WARY_FLOOR;
    if (!allowed) {
      underFloor.add(mark.group() + " under " + cipher + " in " + rig.placeOf(device));
    }
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Returns the new value of the observed resource. */
  int publish() {
    version++;
    rig.resources().notifyCustom();
    return version;
  }

  /** From now on a crash of the server also rolls its counters back, as a restored backup would. */
  void breakTheCounter() {
    storeAfterCrash =
        () -> {
          MemoryStore restored = new MemoryStore();
          DEVICES.forEach(name -> restored.put(name, rig.store().credentialsOf(name)));
          return restored;
        };
  }

  /** Every request that a resource ran, at either end. Notifications run theirs again. */
  List<Request> executed() {
    return served.stream().flatMap(it -> it.executed().stream()).distinct().toList();
  }

  Rig rig() {
    return rig;
  }

  SealWitness witness() {
    return witness;
  }

  List<String> underFloor() {
    return underFloor;
  }

  List<Request> posts() {
    return posts;
  }

  Device device(String name) {
    return devices.get(name);
  }

  Watch watch(String name) {
    return watches.get(name);
  }

  @Override
  public void close() {
    rig.close();
  }
}
