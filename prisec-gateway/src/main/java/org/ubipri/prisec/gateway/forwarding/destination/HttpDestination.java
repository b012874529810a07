package org.ubipri.prisec.gateway.forwarding.destination;

import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.common.Futures;
import org.ubipri.prisec.gateway.config.Upstream;
import org.ubipri.prisec.gateway.forwarding.json.JsonPayloads;
import org.ubipri.prisec.gateway.requests.Sender;
import org.ubipri.prisec.gateway.requests.Undeliverable;

/** One HTTP upstream, with connections of its own. It follows no redirect, and uses no proxy. */
public final class HttpDestination implements Destination {

  private final BaseUri base;
  private final boolean asJson;
  private final HttpCall.Server server;

  public HttpDestination(Upstream.Http settings, int maxBodyBytes, UpstreamLoop loop) {
    this.base = new BaseUri(settings.uri());
    this.asJson = settings.asJson();
    HttpHeaders headers =
        new DefaultHttpHeaders()
            .set("Host", settings.uri().getRawAuthority())
            .set("User-Agent", "prisec-gateway")
            // Without it, a server may choose any compression (RFC 9110, section 12.5.3).
            .set("Accept-Encoding", "identity");
    settings.headers().forEach((name, value) -> headers.set(name, value.strip()));
    this.server =
        new HttpCall.Server(
            loop,
            new HostAddress(base, loop),
            settings.uri().getScheme().equals("https")
                ? new UpstreamTls(base, settings.certificates())
                : null,
            new IdleConnections(loop.executor()),
            headers,
            maxBodyBytes);
  }

  public BaseUri base() {
    return base;
  }

  @Override
  public void requireFit(Sender sender) {
    var unused = base.of(sender);
  }

  @Override
  public Delivery prepare(Request request, List<String> routePath) {
    UriSuffix suffix = UriSuffix.of(request.getOptions(), routePath.size(), base);
    Request sent = asJson ? JsonPayloads.converted(request, server.maxBodyBytes()) : request;
    ServiceRequest http = HttpMapping.request(sent, base.target(suffix));
    return new Delivery() {
      /** The URL as the latest sender's names have made it. */
      private volatile BaseUri asked = base;

      @Override
      public CompletableFuture<Response> send(Supplier<Sender> sender) {
        return start(call(sender, null), this::mapped);
      }

      @Override
      public CompletableFuture<Response> deposit(Supplier<Sender> sender) {
        return start(
            call(sender, null).skippingBody(), it -> HttpMapping.receipt(request.getCode(), it));
      }

      @Override
      public CompletableFuture<Response> fetch(Supplier<Sender> sender, BodySink sink) {
        return start(call(sender, sink), this::mapped);
      }

      private HttpCall call(Supplier<Sender> sender, @Nullable BodySink sink) {
        return new HttpCall(server, http, message -> address(message, sender.get()), sink);
      }

      private CompletableFuture<Response> start(
          HttpCall call, Function<ServiceReply, Response> mapping) {
        CompletableFuture<Response> response = Futures.map(call.start(), mapping);
        return base.isPersonal() ? Undeliverable.answering(response) : response;
      }

      private void address(HttpRequest message, Sender sender) {
        Identity.setIn(message.headers(), sender);
        if (base.isPersonal()) {
          asked = base.of(sender);
          message.setUri(asked.target(suffix));
        }
      }

      private Response mapped(ServiceReply reply) {
        Response response = HttpMapping.response(request.getCode(), reply);
        String location =
            response.getCode() == ResponseCode.CREATED ? reply.headers().get("Location") : null;
        if (location != null) {
          new CreatedLocation(asked, routePath)
              .fromHttp(location, asked.target(suffix), response.getOptions());
        }
        return response;
      }
    };
  }

  /**
   * Adds the route's headers and the device's identity. Cancelling closes the connection.
   *
   * @param sender asked once there is a connection; null for a request of the gateway's own
   */
  public CompletableFuture<ServiceReply> send(
      ServiceRequest request, @Nullable Supplier<Sender> sender) {
    Consumer<HttpRequest> addressing =
        message -> {
          if (sender != null) {
            Identity.setIn(message.headers(), sender.get());
          }
        };
    return new HttpCall(server, request, addressing, null).start();
  }

  @Override
  public void retire() {
    server.loop().run(server.idle()::retire);
  }
}
