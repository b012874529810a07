package org.ubipri.prisec.coap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.coap.rig.RealServer.resource;
import static org.ubipri.prisec.coap.rig.RealServer.textOf;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.elements.config.Configuration;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.coap.rig.RealServer;

class ThreadsTest {
  private static final String HOST = "127.0.0.1";

  private final Transport transport =
      Transport.udp(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
  private final CoapResource thread =
      resource("thread", exchange -> exchange.respond(Thread.currentThread().getName()));

  @Test
  void aResourceThatWaitsHoldsOnlyOneThreadOfTheServersExecutor() {
    CompletableFuture<Void> entered = new CompletableFuture<>();
    CompletableFuture<String> released = new CompletableFuture<>();
    CoapResource slow =
        resource(
            "slow",
            exchange -> {
              entered.complete(null);
              exchange.respond(released.join());
            });
    try (RealServer server = new RealServer(transport, thread, slow)) {
      Endpoint device = server.device("lamp", HOST);
      Request waiting = server.get(device, HOST, "slow");
      assertThat(entered).succeedsWithin(Duration.ofSeconds(10));

      assertThat(textOf(server.get(device, HOST, "thread"))).startsWith("pool-of-the-server-");
      released.complete("done");
      assertThat(textOf(waiting)).isEqualTo("done");
    }
  }

  @Test
  void aResourceMayWaitForARequestOfItsOwn() {
    AtomicReference<RealServer> own = new AtomicReference<>();
    CoapResource relay =
        resource("relay", exchange -> exchange.respond(textOf(own.get().ask("lamp"))));
    try (RealServer server = new RealServer(transport, relay)) {
      own.set(server);

      assertThat(textOf(server.get(server.device("lamp", HOST), HOST, "relay"))).isEqualTo("lamp");
    }
  }

  @Test
  void resourcesThatNeverBlockRunOnTheReadersAndMayRespondLater() {
    CoapResource later =
        resource("later", exchange -> new Thread(() -> exchange.respond("late")).start());
    Configuration fourCores =
        Transport.defaultConfiguration().set(CoapConfig.PROTOCOL_STAGE_THREAD_COUNT, 4);
    try (RealServer server =
        new RealServer(
            transport.withNonBlockingResources().withConfiguration(fourCores), thread, later)) {
      Set<String> threads = new HashSet<>();
      for (int i = 0; i < 64 && threads.size() < 2; i++) {
        Endpoint device = server.device("lamp-" + i, HOST);
        threads.add(textOf(server.get(device, HOST, "thread")));
        assertThat(textOf(server.get(device, HOST, "later"))).isEqualTo("late");
      }

      assertThat(threads).hasSize(2).allMatch(name -> name.startsWith("prisec-udp-"));
    }
  }
}
