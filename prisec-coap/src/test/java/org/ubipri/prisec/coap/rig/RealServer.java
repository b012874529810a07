package org.ubipri.prisec.coap.rig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.core.server.ServerMessageDeliverer;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.eclipse.californium.elements.util.DaemonThreadFactory;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/** A protected server on real sockets and threads, and its devices. */
public final class RealServer implements AutoCloseable {
  private final Prisec prisec = Prisec.builder().build();
  private final MemoryStore store = new MemoryStore();
  private final CoapServer server = new CoapServer(Transport.defaultConfiguration());
  private final List<PrisecClient> clients = new ArrayList<>();
  private final PrisecServer protection =
      PrisecServer.builder(
              prisec, store, device -> AccessContext.of(AccessLevel.BASIC, Environment.PRIVATE))
          .build();
  private final Endpoint endpoint;

  public RealServer(Transport transport, CoapResource... resources) {
    endpoint = protection.endpoint(transport);
    server.add(resources).addEndpoint(endpoint);
    server.setExecutors(
        Executors.newScheduledThreadPool(2, new DaemonThreadFactory("pool-of-the-server-")),
        Executors.newScheduledThreadPool(1),
        false);
    server.start();
  }

  public static CoapResource resource(String name, Consumer<CoapExchange> get) {
    return new CoapResource(name) {
      @Override
      public void handleGET(CoapExchange exchange) {
        get.accept(exchange);
      }
    };
  }

  public int port() {
    return endpoint.getAddress().getPort();
  }

  /** A new device's client. */
  public PrisecClient client(String name, String ownAddress) {
    Credentials credentials = store.put(name, Credentials.generate(Cipher.AES_256_GCM));
    PrisecClient client =
        PrisecClient.builder(prisec, store.deviceSideOf(credentials))
            .transport(Transport.udp(new InetSocketAddress(ownAddress, 0)))
            .build();
    clients.add(client);
    return client;
  }

  /** A started endpoint for a new device, which serves {@code /name}. */
  public Endpoint device(String name, String ownAddress) {
    PrisecClient client = client(name, ownAddress);
    CoapResource root =
        new CoapResource("").add(resource("name", exchange -> exchange.respond(name)));
    client
        .endpoint()
        .setMessageDeliverer(new ServerMessageDeliverer(root, Transport.defaultConfiguration()));
    try {
      client.endpoint().start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return client.endpoint();
  }

  public Request get(Endpoint device, String host, String path) {
    Request request =
        Request.newGet().setDestinationContext(new AddressEndpointContext(host, port()));
    request.getOptions().addUriPath(path);
    return request.send(device);
  }

  /** Asks a device for its name. */
  public Request ask(String device) {
    Request request =
        Request.newGet().setDestinationContext(protection.destinationOf(device).orElseThrow());
    request.getOptions().addUriPath("name");
    return request.send(endpoint);
  }

  public static String textOf(Request request) {
    try {
      Response response = request.waitForResponse(10_000);
      return response == null ? "no response" : response.getPayloadString();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    clients.forEach(PrisecClient::close);
    server.destroy();
  }
}
