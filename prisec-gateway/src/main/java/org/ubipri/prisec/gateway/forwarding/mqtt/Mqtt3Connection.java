package org.ubipri.prisec.gateway.forwarding.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hivemq.client.mqtt.MqttClientBuilder;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt3.Mqtt3AsyncClient;
import com.hivemq.client.mqtt.mqtt3.Mqtt3ClientBuilder;
import com.hivemq.client.mqtt.mqtt3.message.auth.Mqtt3SimpleAuth;
import com.hivemq.client.mqtt.mqtt3.message.subscribe.suback.Mqtt3SubAckReturnCode;
import java.util.concurrent.CompletableFuture;
import org.ubipri.prisec.gateway.config.Broker;

/** MQTT 3.1.1, in which a broker states no limits and cannot refuse a message. */
record Mqtt3Connection(Mqtt3AsyncClient client, boolean isResumed) implements BrokerConnection {

  static CompletableFuture<BrokerConnection> open(
      MqttClientBuilder common, Broker broker, boolean lasts) {
    Mqtt3ClientBuilder builder = common.useMqttVersion3();
    if (broker.username() != null) {
      var login = Mqtt3SimpleAuth.builder().username(broker.username());
      if (broker.password() != null) {
        login = login.password(broker.password().getBytes(UTF_8));
      }
      builder = builder.simpleAuth(login.build());
    }
    Mqtt3AsyncClient client = builder.buildAsync();
    return client
        .connectWith()
        .cleanSession(!lasts)
        .keepAlive(KEEP_ALIVE_SECONDS)
        .send()
        .thenApply(accepted -> new Mqtt3Connection(client, accepted.isSessionPresent()));
  }

  @Override
  public int window() {
    return Integer.MAX_VALUE;
  }

  @Override
  public CompletableFuture<?> publish(Publication message) {
    return client
        .publishWith()
        .topic(message.topic())
        .qos(MqttQos.AT_LEAST_ONCE)
        .payload(message.payload())
        .send();
  }

  @Override
  public CompletableFuture<Boolean> subscribe(String filter) {
    return client
        .subscribeWith()
        .topicFilter(filter)
        .qos(MqttQos.AT_LEAST_ONCE)
        .send()
        .thenApply(it -> it.getReturnCodes().contains(Mqtt3SubAckReturnCode.SUCCESS_MAXIMUM_QOS_1));
  }

  @Override
  public CompletableFuture<?> unsubscribe(String filter) {
    return client.unsubscribeWith().topicFilter(filter).send();
  }

  @Override
  public void close() {
    var unused = client.disconnect();
  }
}
