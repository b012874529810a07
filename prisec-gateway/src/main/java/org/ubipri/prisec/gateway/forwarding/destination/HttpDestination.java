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
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.eclipse.californium.core.coap.Request;
import org.ubipri.prisec.gateway.common.Futures;
import org.ubipri.prisec.gateway.config.Upstream;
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
    return sender ->
        Futures.map(
            send(http, sender.get()),
            reply -> HttpMapping.response(request.getCode(), reply, base, routePath));
  }

  /** Adds the route's headers and the device's identity. Cancelling closes the connection. */
  public CompletableFuture<HttpResponse<byte[]>> send(HttpRequest.Builder request, Sender sender) {
    Identity.addTo(request, sender);
    return send(request);
  }

  /** For a request of the gateway's own. */
  public CompletableFuture<HttpResponse<byte[]>> send(HttpRequest.Builder request) {
    request.setHeader("User-Agent", "prisec-gateway");
    settings.headers().forEach(request::setHeader);
    return client.sendAsync(request.build(), info -> new BoundedBody(maxBodyBytes));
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
