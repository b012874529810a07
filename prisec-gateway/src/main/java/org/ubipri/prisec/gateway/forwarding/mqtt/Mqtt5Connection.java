package org.ubipri.prisec.gateway.forwarding.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hivemq.client.mqtt.MqttClientBuilder;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5ClientBuilder;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperties;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserPropertiesBuilder;
import com.hivemq.client.mqtt.mqtt5.message.auth.Mqtt5SimpleAuth;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5Connect;
import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAckRestrictions;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5RetainHandling;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAckReasonCode;
import io.netty.buffer.ByteBufUtil;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.ubipri.prisec.gateway.config.Broker;
import org.ubipri.prisec.gateway.requests.Undeliverable;
import org.ubipri.prisec.gateway.requests.UpstreamDown;

/** MQTT 5, within the limits that the broker has stated. */
record Mqtt5Connection(Mqtt5AsyncClient client, Mqtt5ConnAckRestrictions limits, boolean isResumed)
    implements BrokerConnection {
  private static final int RECEIVE_MAXIMUM = 32;

  /** Far more than a command may have, since a broker drops a larger message without a word. */
  private static final int MAX_RECEIVED_BYTES = 1 << 20;

  static CompletableFuture<BrokerConnection> open(
      MqttClientBuilder common, Broker broker, boolean lasts) {
    Mqtt5ClientBuilder builder = common.useMqttVersion5();
    if (broker.username() != null) {
      var login = Mqtt5SimpleAuth.builder().username(broker.username());
      if (broker.password() != null) {
        login = login.password(broker.password().getBytes(UTF_8));
      }
      builder = builder.simpleAuth(login.build());
    }
    Mqtt5AsyncClient client = builder.buildAsync();
    return client
        .connectWith()
        .cleanStart(!lasts)
        .sessionExpiryInterval(lasts ? Mqtt5Connect.NO_SESSION_EXPIRY : 0)
        .keepAlive(KEEP_ALIVE_SECONDS)
        .restrictions()
        // An alias would make a packet's size depend on the packets before it.
        .sendTopicAliasMaximum(0)
        .receiveMaximum(RECEIVE_MAXIMUM)
        .maximumPacketSize(MAX_RECEIVED_BYTES)
        .applyRestrictions()
        .send()
        .thenApply(
            accepted ->
                new Mqtt5Connection(client, accepted.getRestrictions(), accepted.isSessionPresent())
                    .ifFit());
  }

  private BrokerConnection ifFit() {
    if (limits.getMaximumQos() == MqttQos.AT_MOST_ONCE) {
      close();
      throw new CompletionException(new UpstreamDown("takes no messages at QoS 1"));
    }
    return this;
  }

  @Override
  public int window() {
    return limits.getReceiveMaximum();
  }

  @Override
  public CompletableFuture<?> publish(Publication message) {
    // The library would drop the user properties to make it fit, and the device's identity with
    // them.
    int size = packetSizeOf(message);
    if (size > limits.getMaximumPacketSize()) {
      throw new Undeliverable(
          ResponseCode.REQUEST_ENTITY_TOO_LARGE,
          "The message has %d bytes, and the broker takes %d"
              .formatted(size, limits.getMaximumPacketSize()));
    }
    Mqtt5UserPropertiesBuilder properties = Mqtt5UserProperties.builder();
    for (Map.Entry<String, String> it : message.properties().entrySet()) {
      Publication.requireCarried(it.getValue());
      properties = properties.add(it.getKey(), it.getValue());
    }
    return client
        .publishWith()
        .topic(message.topic())
        .qos(MqttQos.AT_LEAST_ONCE)
        .payload(message.payload())
        .contentType(message.contentType())
        .correlationData(message.correlation())
        .userProperties(properties.build())
        .send();
  }

  /** MQTT 5.0, section 3.3. */
  static int packetSizeOf(Publication message) {
    int properties = message.contentType() == null ? 0 : 1 + sizeOf(message.contentType());
    for (Map.Entry<String, String> it : message.properties().entrySet()) {
      properties += 1 + sizeOf(it.getKey()) + sizeOf(it.getValue());
    }
    byte[] correlation = message.correlation();
    properties += correlation == null ? 0 : 3 + correlation.length;
    int packetId = 2;
    return 1
        + withLength(
            sizeOf(message.topic()) + packetId + withLength(properties) + message.payload().length);
  }

  private static int sizeOf(String text) {
    return 2 + ByteBufUtil.utf8Bytes(text);
  }

  /** A length takes a byte for every seven bits. */
  private static int withLength(int bytes) {
    return bytes + (bytes < 1 << 7 ? 1 : bytes < 1 << 14 ? 2 : bytes < 1 << 21 ? 3 : 4);
  }

  @Override
  public CompletableFuture<Boolean> subscribe(String filter) {
    return client
        .subscribeWith()
        .topicFilter(filter)
        .qos(MqttQos.AT_LEAST_ONCE)
        .retainHandling(Mqtt5RetainHandling.DO_NOT_SEND)
        .send()
        .thenApply(it -> it.getReasonCodes().contains(Mqtt5SubAckReasonCode.GRANTED_QOS_1));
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
