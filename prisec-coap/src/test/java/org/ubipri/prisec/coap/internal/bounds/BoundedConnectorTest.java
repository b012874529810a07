package org.ubipri.prisec.coap.internal.bounds;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.californium.elements.RawData;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.coap.rig.Datagram;
import org.ubipri.prisec.coap.rig.RigTest;

class BoundedConnectorTest extends RigTest {
  private final InetSocketAddress address = network.newAddress();
  private final List<Runnable> queue = new ArrayList<>();
  private final List<RawData> received = new ArrayList<>();

  @Test
  void datagramsAreDroppedOnlyWhileTheStackIsBehind() throws IOException {
    BoundedConnector intake =
        new BoundedConnector(network.port(address), queue::add, queue::add, () -> 100_000);
    intake.setRawDataReceiver(received::add);
    intake.start();

    assertThat(admittedOf(1000)).as("of 1,000 bytes each, with their overhead").isEqualTo(100);
    assertThat(admittedOf(1)).isZero();
    for (int round = 0; round < 20; round++) {
      int waiting = queue.size();
      received.clear();
      queue.forEach(Runnable::run);
      queue.clear();
      assertThat(received).hasSize(waiting);
      assertThat(admittedOf(60)).isEqualTo(60);
    }
  }

  private int admittedOf(int count) {
    int before = queue.size();
    for (int i = 0; i < count; i++) {
      network.deliver(new Datagram(rig.serverAddress(), address, new byte[600]));
    }
    rig.pause();
    return queue.size() - before;
  }
}
