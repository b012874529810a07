import static org.eclipse.californium.core.coap.MediaTypeRegistry.TEXT_PLAIN;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.eclipse.californium.core.CoapClient;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.coap.context.FileContextStore;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/**
 * Either end of a link, in the API that the last release has too. Given a folder, it serves until
 * its input ends. Given a port as well, it prints what that server says of two requests, each under
 * a grant of its own.
 */
public final class Link {
  private Link() {}

  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of(arguments[0]);
    if (arguments.length == 1) {
      serve(folder);
    } else {
      call(folder, arguments[1]);
    }
    System.exit(0);
  }

  private static void serve(Path folder) throws Exception {
    FileContextStore store = FileContextStore.open(folder.resolve("contexts"));
    CredentialsFile.write(folder.resolve("lamp.json"), store.enrol("lamp", Cipher.AES_256_GCM));
    AccessContext place = AccessContext.of(AccessLevel.BASIC, Environment.PRIVATE);
    Endpoint endpoint =
        PrisecServer.builder(Prisec.builder().build(), store, device -> place)
            .build()
            .endpoint(Transport.udp(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0)));
    CoapServer server = new CoapServer(Transport.defaultConfiguration());
    server.addEndpoint(endpoint);
    server.add(
        new CoapResource("peer") {
          @Override
          public void handlePOST(CoapExchange exchange) {
            exchange.respond(exchange.getRequestText() + " " + Peer.of(exchange));
          }
        });
    server.start();
    System.out.println(endpoint.getAddress().getPort());
    System.in.readAllBytes();
  }

  private static void call(Path folder, String port) throws Exception {
    try (CredentialsFile file = CredentialsFile.open(folder.resolve("lamp.json"));
        PrisecClient client = PrisecClient.builder(Prisec.builder().build(), file).build()) {
      CoapClient peer = client.coapClient("coap://127.0.0.1:" + port + "/peer").setTimeout(30_000L);
      System.out.println(peer.post("first", TEXT_PLAIN).getResponseText());
      client.networkChanged();
      System.out.println(peer.post("second", TEXT_PLAIN).getResponseText());
    }
  }
}
