package org.ubipri.prisec.gateway.forwarding.destination;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.gateway.common.Futures;
import org.ubipri.prisec.gateway.config.Upstream;
import org.ubipri.prisec.gateway.requests.ContentFormats;
import org.ubipri.prisec.gateway.requests.Sender;

/** One HTTP upstream, with connections of its own. */
public final class HttpDestination implements Destination {
  private final Upstream.Http settings;
  private final int maxBodyBytes;
  private final HttpClient client;

  public HttpDestination(Upstream.Http settings, int maxBodyBytes, Executor executor) {
    this.settings = settings;
    this.maxBodyBytes = maxBodyBytes;
    HttpClient.Builder builder =
        HttpClient.newBuilder()
            // Over HTTP/1.1 the client repeats only GET and HEAD by itself.
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NEVER)
            .proxy(HttpClient.Builder.NO_PROXY)
            .connectTimeout(settings.timeout())
            .executor(executor);
    if (!settings.certificates().isEmpty()) {
      builder.sslContext(trusting(settings.certificates()));
    }
    this.client = builder.build();
  }

  @Override
  public Delivery prepare(Request request, List<String> routePath) {
    URI base = settings.uri();
    URI target = UriSuffix.of(request.getOptions(), routePath.size(), base).below(base);
    HttpRequest.Builder http = HttpMapping.request(request, target);
    return new Delivery() {
      @Override
      public CompletableFuture<Response> send(Supplier<Sender> sender) {
        return Futures.map(HttpDestination.this.send(http, sender.get()), this::mapped);
      }

      @Override
      public CompletableFuture<Response> fetch(Supplier<Sender> sender, BodySink sink) {
        Identity.addTo(http, sender.get());
        AtomicBoolean taken = new AtomicBoolean();
        HttpResponse.BodyHandler<byte[]> body =
            head -> {
              long length = head.headers().firstValueAsLong("Content-Length").orElse(-1);
              taken.set(
                  HttpMapping.codeOf(Code.GET, head.statusCode()) == ResponseCode.CONTENT
                      && sink.takes(length, head.headers()::allValues));
              return taken.get() ? new StreamedBody(sink) : new BoundedBody(maxBodyBytes);
            };
        return Futures.map(
            exchange(http, body),
            reply -> {
              Response response = mapped(reply);
              if (taken.get()) {
                String type = reply.headers().firstValue("Content-Type").orElse(null);
                response
                    .getOptions()
                    .setContentFormat(ContentFormats.toCoap(type, reply.body()).format());
              }
              return response;
            });
      }

      private Response mapped(HttpResponse<byte[]> reply) {
        return HttpMapping.response(request.getCode(), reply, base, routePath);
      }
    };
  }

  /** Adds the route's headers and the device's identity. Cancelling closes the connection. */
  public CompletableFuture<HttpResponse<byte[]>> send(HttpRequest.Builder request, Sender sender) {
    Identity.addTo(request, sender);
    return send(request);
  }

  /** For a request of the gateway's own. */
  public CompletableFuture<HttpResponse<byte[]>> send(HttpRequest.Builder request) {
    return exchange(request, head -> new BoundedBody(maxBodyBytes));
  }

  private CompletableFuture<HttpResponse<byte[]>> exchange(
      HttpRequest.Builder request, HttpResponse.BodyHandler<byte[]> body) {
    request.setHeader("User-Agent", "prisec-gateway");
    settings.headers().forEach(request::setHeader);
    return client.sendAsync(request.build(), body);
  }

  private static SSLContext trusting(List<X509Certificate> certificates) {
    try {
      KeyStore anchors = KeyStore.getInstance(KeyStore.getDefaultType());
      anchors.load(null, null);
      for (X509Certificate certificate : certificates) {
        anchors.setCertificateEntry("anchor-" + anchors.size(), certificate);
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(anchors);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("Every JDK has TLS", e);
    }
  }
}
