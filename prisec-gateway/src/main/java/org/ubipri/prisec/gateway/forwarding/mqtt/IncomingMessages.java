package org.ubipri.prisec.gateway.forwarding.mqtt;

import com.hivemq.client.internal.mqtt.MqttClientConnectionConfig;
import com.hivemq.client.internal.mqtt.datatypes.MqttUserPropertiesImpl;
import com.hivemq.client.internal.mqtt.handler.publish.incoming.MqttIncomingQosHandler;
import com.hivemq.client.internal.mqtt.message.publish.MqttStatefulPublish;
import com.hivemq.client.internal.mqtt.message.publish.puback.MqttPubAck;
import com.hivemq.client.mqtt.MqttClientConfig;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.publish.puback.Mqtt5PubAckReasonCode;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The messages that one connection has brought and nobody has taken yet. The library's API hides a
 * message's packet id and DUP flag, without which a redelivery looks like a new message. So this
 * class, and no other, reaches into the library: it takes messages from its pipeline, and
 * acknowledges them there.
 */
final class IncomingMessages extends SimpleChannelInboundHandler<MqttStatefulPublish> {
  /** With {@link #OVERHEAD}, room for about a thousand short messages. */
  private static final long MAX_BYTES = 4 << 20;

  private static final int OVERHEAD = 4096;

  private final List<IncomingMessage> waiting = new ArrayList<>();
  private long bytes;
  private boolean overflowed;
  private volatile @Nullable Channel channel;

  /** Call it on the loop as the connection is accepted: a session's messages follow at once. */
  void attachTo(MqttClientConfig client) {
    Channel own =
        ((MqttClientConnectionConfig) client.getConnectionConfig().orElseThrow()).getChannel();
    own.pipeline().addBefore(MqttIncomingQosHandler.NAME, null, this);
    channel = own;
  }

  @Override
  protected synchronized void channelRead0(
      ChannelHandlerContext context, MqttStatefulPublish packet) {
    Mqtt5Publish message = packet.stateless();
    int id = message.getQos() == MqttQos.AT_MOST_ONCE ? 0 : packet.getPacketIdentifier();
    if (overflowed || (id == 0 && (message.isRetain() || bytes > MAX_BYTES))) {
      return;
    } else if (message.isRetain()) {
      // These come again with each connection, so they must not end one. Their ids bound them.
      waiting.add(new IncomingMessage(id, packet.isDup(), null, null));
    } else if (bytes > MAX_BYTES) {
      overflowed = true;
    } else {
      Publication content = contentOf(message);
      OptionalLong seconds = message.getMessageExpiryInterval();
      Duration left = seconds.isPresent() ? Duration.ofSeconds(seconds.getAsLong()) : null;
      waiting.add(new IncomingMessage(id, packet.isDup(), content, left));
      bytes += OVERHEAD + Mqtt5Connection.packetSizeOf(content);
    }
    notifyAll();
  }

  private static Publication contentOf(Mqtt5Publish message) {
    Map<String, String> properties = new HashMap<>();
    message
        .getUserProperties()
        .asList()
        .forEach(it -> properties.putIfAbsent(it.getName().toString(), it.getValue().toString()));
    return new Publication(
        message.getTopic().toString(),
        message.getPayloadAsBytes(),
        message.getContentType().map(Object::toString).orElse(null),
        properties,
        message
            .getCorrelationData()
            .map(it -> ByteBufUtil.getBytes(Unpooled.wrappedBuffer(it)))
            .orElse(null));
  }

  /** All that wait, in order. If there are none, it waits so long for one. */
  synchronized List<IncomingMessage> take(Duration patience) throws InterruptedException {
    long end = System.nanoTime() + patience.toNanos();
    for (long left = patience.toMillis();
        waiting.isEmpty() && left > 0;
        left = (end - System.nanoTime()) / 1_000_000) {
      wait(left);
    }
    List<IncomingMessage> all = List.copyOf(waiting);
    waiting.clear();
    bytes = 0;
    return all;
  }

  /** Whether a message had no room. It and all after it come again only on a new connection. */
  synchronized boolean hasOverflowed() {
    return overflowed;
  }

  /** It is written before anything that is asked of the connection later. */
  void acknowledge(int packetId) {
    var unused =
        Objects.requireNonNull(channel)
            .writeAndFlush(
                new MqttPubAck(
                    packetId,
                    Mqtt5PubAckReasonCode.SUCCESS,
                    null,
                    MqttUserPropertiesImpl.NO_USER_PROPERTIES));
  }
}
