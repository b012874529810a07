package org.ubipri.prisec.gateway.forwarding.mqtt;

import com.hivemq.client.mqtt.MqttClient;
import com.hivemq.client.mqtt.MqttClientBuilder;
import com.hivemq.client.mqtt.MqttClientExecutorConfig;
import com.hivemq.client.mqtt.MqttClientSslConfig;
import com.hivemq.client.mqtt.MqttClientTransportConfig;
import com.hivemq.client.mqtt.MqttClientTransportConfigBuilder;
import io.netty.channel.MultithreadEventLoopGroup;
import io.netty.handler.ssl.SslContextBuilder;
import io.reactivex.schedulers.Schedulers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.config.Broker;

/**
 * One connection, in one version of MQTT. Each has a client of the library to itself: a client that
 * reconnects keeps messages while it is offline, and may send them again.
 */
sealed interface BrokerConnection permits Mqtt5Connection, Mqtt3Connection {
  /** A broker that has gone silent is given up after at most twice as long. */
  int KEEP_ALIVE_SECONDS = 15;

  /** How many messages the broker takes before it has acknowledged one. */
  int window();

  /**
   * Sends it at QoS 1, and completes on the loop. The library cannot take a message back, so call
   * this only within the window. A message that is refused ends with {@code Undeliverable}.
   */
  CompletableFuture<?> publish(Publication message);

  /** Whether the broker had a session for it. */
  boolean isResumed();

  /** Completes with whether it was granted at QoS 1. */
  CompletableFuture<Boolean> subscribe(String filter);

  CompletableFuture<?> unsubscribe(String filter);

  void close();

  /**
   * Blocks to look the host up and to load the library, and completes on the loop.
   *
   * @param arrivals takes the messages of a session that lasts; null for a clean one
   * @param onEnd hears why the connection has ended, on the loop
   */
  static CompletableFuture<BrokerConnection> open(
      BrokerAddress address,
      Broker broker,
      String clientId,
      MultithreadEventLoopGroup loop,
      @Nullable IncomingMessages arrivals,
      Consumer<Throwable> onEnd)
      throws IOException {
    MqttClientBuilder client =
        MqttClient.builder()
            .identifier(clientId)
            .transportConfig(transportTo(address))
            // Results come on the loop, and are not handed to another thread.
            .executorConfig(
                MqttClientExecutorConfig.builder()
                    .nettyExecutor(loop)
                    .applicationScheduler(Schedulers.trampoline())
                    .build())
            .addDisconnectedListener(context -> onEnd.accept(context.getCause()));
    if (arrivals != null) {
      client = client.addConnectedListener(context -> arrivals.attachTo(context.getClientConfig()));
    }
    return switch (broker.version()) {
      case V5 -> Mqtt5Connection.open(client, broker, arrivals != null);
      case V3_1_1 -> Mqtt3Connection.open(client, broker, arrivals != null);
    };
  }

  private static MqttClientTransportConfig transportTo(BrokerAddress address) throws IOException {
    InetAddress host = InetAddress.getByName(address.host());
    MqttClientTransportConfigBuilder transport =
        MqttClientTransportConfig.builder().mqttConnectTimeout(10, TimeUnit.SECONDS);
    if (address.tls() != null) {
      BrokerAddress.Trust trust = address.tls().get();
      // The library does the same on the loop, where the first time would read files for long.
      var unused = SslContextBuilder.forClient().trustManager(trust.anchors()).build();
      host = InetAddress.getByAddress(trust.name(), host.getAddress());
      transport =
          transport.sslConfig(
              MqttClientSslConfig.builder()
                  .trustManagerFactory(trust.anchors())
                  .hostnameVerifier(trust.nameCheck())
                  .build());
    }
    return transport.serverAddress(new InetSocketAddress(host, address.port())).build();
  }
}
