package org.ubipri.prisec.gateway.forwarding.destination;

import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.common.Futures;
import org.ubipri.prisec.gateway.config.Upstream;
import org.ubipri.prisec.gateway.requests.Sender;

/** One HTTP upstream, with connections of its own. It follows no redirect, and uses no proxy. */
public final class HttpDestination implements Destination {

  private final BaseUri base;
  private final HttpCall.Server server;

  public HttpDestination(Upstream.Http settings, int maxBodyBytes, UpstreamLoop loop) {
    this.base = new BaseUri(settings.uri());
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
  public Delivery prepare(Request request, List<String> routePath) {
    String target = base.target(UriSuffix.of(request.getOptions(), routePath.size(), base));
    ServiceRequest http = HttpMapping.request(request, target);
    return new Delivery() {
      @Override
      public CompletableFuture<Response> send(Supplier<Sender> sender) {
        return Futures.map(HttpDestination.this.send(http, sender), this::mapped);
      }

      @Override
      public CompletableFuture<Response> fetch(Supplier<Sender> sender, BodySink sink) {
        return Futures.map(new HttpCall(server, http, sender, sink).start(), this::mapped);
      }

      private Response mapped(ServiceReply reply) {
        Response response = HttpMapping.response(request.getCode(), reply);
        String location =
            response.getCode() == ResponseCode.CREATED ? reply.headers().get("Location") : null;
        if (location != null) {
          new CreatedLocation(base, routePath).fromHttp(location, target, response.getOptions());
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
    return new HttpCall(server, request, sender, null).start();
  }

  @Override
  public void retire() {
    server.loop().run(server.idle()::retire);
  }
}
