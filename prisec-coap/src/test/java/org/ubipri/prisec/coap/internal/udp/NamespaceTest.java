package org.ubipri.prisec.coap.internal.udp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.ubipri.prisec.coap.rig.RealServer.resource;
import static org.ubipri.prisec.coap.rig.RealServer.textOf;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.eclipse.californium.elements.EndpointContext;
import org.eclipse.californium.elements.RawData;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.rig.RealServer;

/** Runs its own {@link #main} in a network namespace, whose addresses and links it may change. */
class NamespaceTest {
  @Test
  void aServerOnTheWildcardSpeaksFromTheAddressThatWasAsked() throws Exception {
    assertThat(inNamespace("addresses"))
        .containsExactly(
            "10.0.0.1: hello, lamp-0",
            "10.0.0.2: hello, lamp-1",
            "fd00::2: hello, lamp-2",
            "10.0.0.3, added since the start: hello, lamp-3",
            "threads left: 0");
  }

  @Test
  void aBurstOverASlowLinkWaitsAndIsNotLost() throws Exception {
    assertThat(inNamespace("burst")).containsExactly("arrived: 1000");
  }

  private static List<String> inNamespace(String scene) throws Exception {
    assumeTrue(
        new ProcessBuilder("sh", "-c", "unshare -rn ip link").start().waitFor() == 0,
        "It needs network namespaces and iproute2");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process child =
        new ProcessBuilder(
                "timeout",
                "100",
                "unshare",
                "-rn",
                java,
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                NamespaceTest.class.getName(),
                scene)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try (Stream<String> lines = child.inputReader(UTF_8).lines()) {
      return lines.toList();
    }
  }

  public static void main(String[] arguments) throws Exception {
    shell("ip link set lo up");
    if (arguments[0].equals("burst")) {
      burst();
    } else {
      addresses();
    }
  }

  private static void addresses() throws Exception {
    shell(
        "for a in 10.0.0.1/24 10.0.0.2/24 fd00::1/64 fd00::2/64; do ip address add $a dev lo; done");
    Transport everywhere = Transport.udp(new InetSocketAddress(0)).withNonBlockingResources();
    try (RealServer server =
        new RealServer(everywhere, resource("greeting", exchange -> exchange.respond("hello")))) {
      System.out.println("10.0.0.1: " + talk(server, "lamp-0", "10.0.0.2", "10.0.0.1"));
      System.out.println("10.0.0.2: " + talk(server, "lamp-1", "10.0.0.1", "10.0.0.2"));
      System.out.println("fd00::2: " + talk(server, "lamp-2", "fd00::1", "fd00::2"));
      shell("ip address add 10.0.0.3/24 dev lo");
      System.out.println(
          "10.0.0.3, added since the start: " + talk(server, "lamp-3", "10.0.0.1", "10.0.0.3"));
    }
    System.out.println(
        "threads left: "
            + Thread.getAllStackTraces().keySet().stream()
                .filter(it -> it.getName().startsWith("prisec-udp"))
                .count());
  }

  /**
   * A reply and a request of the server's, which a device takes only from the address that it
   * asked.
   */
  private static String talk(RealServer server, String name, String from, String to) {
    return textOf(server.get(server.device(name, from), to, "greeting"))
        + ", "
        + textOf(server.ask(name));
  }

  private static void burst() throws Exception {
    shell("tc qdisc add dev lo root tbf rate 16mbit burst 8k limit 10m");
    UdpSockets sockets =
        UdpSockets.ofClient(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            Transport.defaultConfiguration());
    sockets.start();
    try (DatagramSocket peer =
        new DatagramSocket(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
      peer.setSoTimeout(10_000);
      peer.setReceiveBufferSize(4 << 20);
      EndpointContext destination =
          new AddressEndpointContext((InetSocketAddress) peer.getLocalSocketAddress());
      new Thread(
              () ->
                  IntStream.range(0, 1000)
                      .forEach(
                          i ->
                              sockets.send(
                                  RawData.outbound(
                                      ByteBuffer.allocate(1000).putInt(i).array(),
                                      destination,
                                      null,
                                      false))))
          .start();
      DatagramPacket in = new DatagramPacket(new byte[1000], 1000);
      Set<Integer> arrived = new HashSet<>();
      for (int i = 0; i < 1000; i++) {
        peer.receive(in);
        arrived.add(ByteBuffer.wrap(in.getData()).getInt());
      }
      System.out.println("arrived: " + arrived.size());
    }
  }

  private static void shell(String script) throws Exception {
    if (new ProcessBuilder("sh", "-ec", script).inheritIO().start().waitFor() != 0) {
      throw new IOException(script + " failed");
    }
  }
}
