package org.ubipri.prisec.coap.simulation;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.coap.rig.Datagram;
import org.ubipri.prisec.coap.rig.Network;

/** Loses, duplicates, delays and replays datagrams. */
final class BadNetwork {
  private static final double LOSS = 0.1;
  private static final double DUPLICATION = 0.1;
  private static final double LONG_DELAY = 0.1;

  private final Network network;
  private final Random random;
  private final List<Datagram> recorded = new ArrayList<>();
  private final Set<String> lostOnce = new HashSet<>();
  private final Map<InetSocketAddress, Integer> notifications = new HashMap<>();
  private boolean healed;

  BadNetwork(Network network, Random random) {
    this.network = network;
    this.random = random;
    network.route(this::carry);
  }

  void heal() {
    healed = true;
  }

  /**
   * Hands the latest datagrams for one address to another, as a balancer's late copies would be.
   */
  void divert(InetSocketAddress meant, InetSocketAddress other) {
    recorded.subList(Math.max(0, recorded.size() - 20), recorded.size()).stream()
        .filter(it -> it.to().equals(meant))
        .forEach(it -> network.deliver(it.sentTo(other), Duration.ofMillis(random.nextInt(5000))));
  }

  /** Sends any earlier datagram again: as it was, under a new id, or from elsewhere. */
  void replay() {
    if (recorded.isEmpty()) {
      return;
    }
    int back = random.nextInt(Math.min(recorded.size(), random.nextBoolean() ? 10 : 5000));
    Datagram old = recorded.get(recorded.size() - 1 - back);
    int mid = random.nextInt(1 << 16);
    network.deliver(
        switch (random.nextInt(4)) {
          case 0 -> old;
          case 1 -> old.edited(copy -> copy.setMID(mid));
          case 2 -> old.sentFrom(network.newAddress());
          default -> old.isProtected() ? old.forged() : old;
        });
  }

  private void carry(Datagram sent) {
    Datagram datagram = stamped(sent);
    recorded.add(datagram);
    if (healed) {
      network.deliver(datagram);
      return;
    }
    // No message is lost twice, so that CoAP's own retransmissions always suffice.
    Message message = sent.message();
    String identity = sent.from() + "/" + message.getMID();
    // A newer notification takes over the retries of one in transit, so every other is spared.
    if (message instanceof Response response
        && response.isNotification()
        && notifications.merge(sent.to(), 1, Integer::sum) % 2 == 0) {
      lostOnce.addAll(List.of(identity, sent.to() + "/" + message.getMID()));
    }
    if (random.nextDouble() < LOSS && lostOnce.add(identity)) {
      return;
    }
    for (int copies = random.nextDouble() < DUPLICATION ? 2 : 1; copies > 0; copies--) {
      int limit = random.nextDouble() < LONG_DELAY ? 2500 : 20;
      network.deliver(datagram, Duration.ofMillis(1 + random.nextInt(limit)));
    }
  }

  /** Names a request by its tag in Uri-Host, which is not protected and so reaches the resource. */
  private static Datagram stamped(Datagram datagram) {
    if (!(datagram.message() instanceof Request) || !datagram.isProtected()) {
      return datagram;
    }
    byte[] bytes = datagram.bytes();
    String tag = HexFormat.of().formatHex(bytes, bytes.length - 16, bytes.length);
    return datagram.edited(request -> request.getOptions().setUriHost(tag));
  }
}
