package org.ubipri.prisec.gateway.forwarding.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.nio.NioEventLoopGroup;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.gateway.config.Broker;
import org.ubipri.prisec.testkit.Mosquitto;

@Tag("slow")
class BrokerLinkTest {
  private static final int MESSAGES = 2000;

  /** The library blocks its caller, here the loop itself, once too many messages wait in it. */
  @ParameterizedTest
  @EnumSource
  void aBurstAtTheHighestConcurrencyArrivesInOrder(Broker.Version version, @TempDir Path folder)
      throws Exception {
    NioEventLoopGroup loop = new NioEventLoopGroup(1);
    try (Mosquitto broker = new Mosquitto(folder)) {
      Mosquitto.Subscriber subscriber = broker.subscribe("t");
      BrokerLink link =
          new BrokerLink(
              new BrokerAddress("127.0.0.1", broker.port(), null),
              new Broker(version, null, null, List.of()),
              1024,
              loop,
              ForkJoinPool.commonPool());
      List<CompletableFuture<Response>> answers = new ArrayList<>();
      for (int i = 0; i < MESSAGES; i++) {
        byte[] payload = Integer.toString(i).getBytes(UTF_8);
        answers.add(link.publish(() -> new Publication("t", payload, null, Map.of(), null)));
      }

      for (int i = 0; i < MESSAGES; i++) {
        assertThat(answers.get(i).get(30, TimeUnit.SECONDS).getCode())
            .isEqualTo(ResponseCode.CHANGED);
        assertThat(subscriber.next().text()).isEqualTo(Integer.toString(i));
      }
    } finally {
      var unused = loop.shutdownGracefully(0, 1, TimeUnit.SECONDS);
    }
  }
}
