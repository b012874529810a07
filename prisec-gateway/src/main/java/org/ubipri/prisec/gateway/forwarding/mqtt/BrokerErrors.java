package org.ubipri.prisec.gateway.forwarding.mqtt;

import com.hivemq.client.mqtt.exceptions.MqttDecodeException;
import com.hivemq.client.mqtt.mqtt3.exceptions.Mqtt3ConnAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5ConnAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5DisconnectException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5PubAckException;
import com.hivemq.client.mqtt.mqtt5.message.publish.puback.Mqtt5PubAckReasonCode;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.util.Locale;
import javax.net.ssl.SSLException;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.ubipri.prisec.gateway.requests.Undeliverable;
import org.ubipri.prisec.gateway.requests.UpstreamDown;

/** Puts the library's errors in the gateway's terms. None repeats a text that the broker sent. */
final class BrokerErrors {
  private BrokerErrors() {}

  /** Why there is no connection. */
  static IOException ofConnecting(Throwable thrown) {
    for (Throwable it = thrown; it != null; it = it.getCause()) {
      if (it instanceof Mqtt5ConnAckException refusal) {
        return refusal(refusal.getMqttMessage().getReasonCode());
      } else if (it instanceof Mqtt3ConnAckException refusal) {
        return refusal(refusal.getMqttMessage().getReturnCode());
      } else if (it instanceof NoRouteToHostException) {
        return new ConnectException();
      } else if (it instanceof UpstreamDown
          || it instanceof SSLException
          || it instanceof ConnectException
          || it instanceof UnknownHostException) {
        return (IOException) it;
      }
    }
    return new UpstreamDown(
        "did not accept a connection. Check its port, whether it needs mqtts, and 'mqtt-version'");
  }

  private static UpstreamDown refusal(Enum<?> reason) {
    String hint =
        switch (reason.name()) {
          case "NOT_AUTHORIZED", "BAD_USER_NAME_OR_PASSWORD" -> ". Check 'username' and 'password'";
          case "UNSUPPORTED_PROTOCOL_VERSION" -> ". Check 'mqtt-version'";
          default -> "";
        };
    return new UpstreamDown("refuses the connection: " + inWords(reason) + hint);
  }

  /** A refusal is {@link Undeliverable}. After anything else, the message may have arrived. */
  static Throwable ofPublishing(Throwable thrown) {
    for (Throwable it = thrown; it != null; it = it.getCause()) {
      if (it instanceof Mqtt5PubAckException refusal) {
        Mqtt5PubAckReasonCode reason = refusal.getMqttMessage().getReasonCode();
        return new Undeliverable(
            codeOf(reason), "The broker refused the message: " + inWords(reason));
      } else if (it instanceof Mqtt5DisconnectException end) {
        return new UpstreamDown(
            "was disconnected before it had answered: "
                + inWords(end.getMqttMessage().getReasonCode()));
      } else if (it instanceof MqttDecodeException) {
        return new UpstreamDown("sent what is not MQTT");
      }
    }
    return new EOFException();
  }

  /** 4.xx if the same message would be refused again (MQTT 5.0, section 3.4.2.1). */
  private static ResponseCode codeOf(Mqtt5PubAckReasonCode reason) {
    return switch (reason) {
      case NOT_AUTHORIZED -> ResponseCode.FORBIDDEN;
      case TOPIC_NAME_INVALID, PAYLOAD_FORMAT_INVALID, IMPLEMENTATION_SPECIFIC_ERROR ->
          ResponseCode.BAD_REQUEST;
      case QUOTA_EXCEEDED -> ResponseCode.SERVICE_UNAVAILABLE;
      default -> ResponseCode.BAD_GATEWAY;
    };
  }

  private static String inWords(Enum<?> reason) {
    return reason.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
