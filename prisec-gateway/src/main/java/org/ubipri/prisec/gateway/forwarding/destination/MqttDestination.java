package org.ubipri.prisec.gateway.forwarding.destination;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.gateway.config.Broker;
import org.ubipri.prisec.gateway.config.Upstream;
import org.ubipri.prisec.gateway.forwarding.json.JsonPayloads;
import org.ubipri.prisec.gateway.forwarding.mqtt.BrokerAddress;
import org.ubipri.prisec.gateway.forwarding.mqtt.BrokerLink;
import org.ubipri.prisec.gateway.forwarding.mqtt.BrokerSession;
import org.ubipri.prisec.gateway.forwarding.mqtt.Publication;
import org.ubipri.prisec.gateway.forwarding.mqtt.Topic;
import org.ubipri.prisec.gateway.requests.ContentFormats;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.Sender;

/** One topic of an MQTT broker, with a connection of its own. */
public final class MqttDestination implements Destination {
  private final Upstream.Mqtt settings;
  private final int maxBodyBytes;
  private final BaseUri base;
  private final Topic topic;
  private final BrokerLink link;

  /** It starts to connect, and does not wait for that. */
  public MqttDestination(Upstream.Mqtt settings, int maxBodyBytes, UpstreamLoop loop) {
    this.settings = settings;
    this.maxBodyBytes = maxBodyBytes;
    this.base = new BaseUri(settings.uri());
    this.topic = new Topic(settings.uri());
    this.link =
        new BrokerLink(
            addressOf(base, settings),
            settings.broker(),
            settings.concurrency(),
            loop.group(),
            loop.workers());
    link.start();
  }

  /** For a subscription, which reaches its broker as a route would. */
  public static BrokerSession.Opener sessionsAt(Upstream.Mqtt settings, UpstreamLoop loop) {
    return new BrokerSession.Opener(
        addressOf(new BaseUri(settings.uri()), settings), settings.broker(), loop.group());
  }

  private static BrokerAddress addressOf(BaseUri base, Upstream.Mqtt settings) {
    return new BrokerAddress(
        base.host(),
        base.port(),
        settings.uri().getScheme().equals("mqtts")
            ? () -> new UpstreamTls(base, settings.broker().certificates()).forBroker()
            : null);
  }

  @Override
  public void requireFit(Sender sender) {
    base.requireOwnerOf(sender);
    if (settings.broker().version() == Broker.Version.V5) {
      Publication.requireCarried(sender.peer().device());
      Publication.requireCarried(Objects.toString(sender.owner(), ""));
    }
  }

  @Override
  public Delivery prepare(Request request, List<String> routePath) {
    OptionSet asked = request.getOptions();
    if (!Upstream.Mqtt.methods().contains(request.getCode())) {
      throw takesNo(request);
    } else if (asked.getURIQueryCount() > 0
        || asked.getIfMatchCount() > 0
        || asked.hasIfNoneMatch()) {
      // Or the device would hear of success, though part of its request was dropped.
      throw new Failure(Failure.Kind.BAD_REQUEST, "MQTT carries no query and no condition");
    }
    List<String> path = asked.getUriPath();
    String levels = Topic.levelsOf(path.subList(routePath.size(), path.size()));
    Request sent = settings.asJson() ? JsonPayloads.converted(request, maxBodyBytes) : request;
    OptionSet options = sent.getOptions();
    String type =
        options.hasContentFormat() ? ContentFormats.mediaTypeOf(options.getContentFormat()) : null;
    return new Delivery() {
      @Override
      public CompletableFuture<Response> send(Supplier<Sender> sender) {
        return link.publish(
            () -> {
              Sender from = sender.get();
              base.requireOwnerOf(from);
              return new Publication(
                  topic.of(from.peer().device(), from.owner(), levels),
                  sent.getPayload(),
                  type,
                  Identity.propertiesOf(from),
                  null);
            });
      }

      @Override
      public CompletableFuture<Response> fetch(Supplier<Sender> sender, BodySink sink) {
        return CompletableFuture.failedFuture(takesNo(request));
      }
    };
  }

  private static Failure takesNo(Request request) {
    return new Failure(Failure.Kind.BAD_METHOD, "A broker takes no " + request.getCode() + ".");
  }

  @Override
  public void retire() {
    link.retire();
  }
}
