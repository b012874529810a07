package org.ubipri.prisec.gateway.commands.mqtt;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.forwarding.mqtt.BrokerSession;
import org.ubipri.prisec.gateway.forwarding.mqtt.IncomingMessage;
import org.ubipri.prisec.gateway.forwarding.mqtt.Publication;
import org.ubipri.prisec.gateway.forwarding.mqtt.TopicFilter;

/**
 * Gets a session past a message that MQTT 5 bars. Mosquitto 2.0.11 passes on a response topic with
 * a wildcard, and the client library hangs up at each delivery of it, so no later command would
 * come. In MQTT 3.1.1 the same message comes without its properties, and can be refused.
 */
record UnreadableMessage(
    BrokerSession.Opener opener, CommandIntake intake, TopicFilter topics, Duration ttl) {
  private static final Duration PATIENCE = Duration.ofSeconds(2);
  private static final String REASON =
      "The message is not valid in MQTT 5. Check its properties: a response topic may have no wildcard.";

  /** Does nothing to the session unless a new connection meets that message again. */
  void skip(TurnTable.Turn turn) throws IOException, InterruptedException {
    List<IncomingMessage> earlier;
    boolean areAll;
    try (BrokerSession session = opener.open(turn.clientId())) {
      if (!session.endsAtUnreadable(PATIENCE)) {
        return;
      }
      earlier = session.leftOver();
      areAll = !session.hasOverflowed();
    }
    // Those before it need their properties, so they become commands now.
    List<Publication> refusals = new ArrayList<>();
    List<Integer> taken = new ArrayList<>();
    for (IncomingMessage message : earlier) {
      CommandIntake.Outcome outcome = intake.take(message, turn, topics, ttl);
      if (outcome.kind() == CommandIntake.Kind.LEFT) {
        return;
      } else if (outcome.refusal() != null) {
        refusals.add(outcome.refusal());
      }
      taken.add(message.packetId());
    }
    try (BrokerSession session = opener.withoutProperties().open(turn.clientId())) {
      IncomingMessage next = acknowledgeAll(taken, session);
      if (next != null && areAll && next.resent()) {
        intake.refuse(next, topics, REASON).ifPresent(refusals::add);
        session.acknowledge(next);
      }
      session.flush();
      for (Publication refusal : refusals) {
        session.publish(refusal);
      }
    }
  }

  /** Returns the first message at QoS 1 that is not among them, if one comes. */
  private static @Nullable IncomingMessage acknowledgeAll(
      List<Integer> packetIds, BrokerSession session) throws IOException, InterruptedException {
    for (List<IncomingMessage> some = session.take(PATIENCE);
        !some.isEmpty();
        some = session.take(PATIENCE)) {
      for (IncomingMessage message : some) {
        if (message.packetId() == 0) {
          continue;
        } else if (!packetIds.remove(Integer.valueOf(message.packetId()))) {
          return message;
        }
        session.acknowledge(message);
      }
    }
    return null;
  }
}
