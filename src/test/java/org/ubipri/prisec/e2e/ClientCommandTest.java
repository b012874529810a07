package org.ubipri.prisec.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.eclipse.californium.core.server.resources.Resource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.coap.context.FileContextStore;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/** The packaged client against a real server on loopback. */
class ClientCommandTest {
  private final CoapServer server = new CoapServer(Transport.defaultConfiguration());
  private final List<Request> received = new CopyOnWriteArrayList<>();
  private volatile AccessContext place = AccessContext.of(AccessLevel.BASIC, Environment.PRIVATE);
  @TempDir private Path folder;
  private FileContextStore store;
  private CoapResource counter;

  @BeforeEach
  void startServer() {
    store = FileContextStore.open(folder.resolve("store"));
    CredentialsFile.write(folder.resolve("lamp.json"), store.enrol("lamp", Cipher.AES_256_GCM));
    server.addEndpoint(
        PrisecServer.builder(Prisec.builder().build(), store, device -> place)
            .build()
            .endpoint(Transport.udp(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))));
    counter =
        new CoapResource("counter") {
          @Override
          public void handleGET(CoapExchange exchange) {
            exchange.respond(Peer.of(exchange).cipher().toString());
            place = AccessContext.of(AccessLevel.ADMIN, Environment.PRIVATE);
          }
        };
    counter.setObservable(true);
    server.add(
        counter,
        new CoapResource("echo") {
          @Override
          public Resource getChild(String name) {
            return this;
          }

          @Override
          public void handleRequest(Exchange exchange) {
            received.add(exchange.getRequest());
            new CoapExchange(exchange)
                .respond(ResponseCode.CONTENT, exchange.getRequest().getPayload());
          }
        });
    server.start();
  }

  @AfterEach
  void stopServer() {
    server.destroy();
    store.close();
  }

  private Cli.Result client(String method, String path, String... more) {
    String uri = path.contains(":") ? path : server.getEndpoints().get(0).getUri() + path;
    return Cli.packaged(folder)
        .run(
            Stream.concat(
                    Stream.of("client", method, uri, "--credentials", "lamp.json"), Stream.of(more))
                .toArray(String[]::new));
  }

  @Test
  void eachRunContinuesTheLastAndPrintsTheExactPayload() throws IOException {
    String large = "0123456789".repeat(500);
    Files.writeString(folder.resolve("body"), large);

    assertThat(client("post", "/echo", "--payload", "@21.5").expect(0).out()).isEqualTo("@21.5");
    assertThat(client("PUT", "/echo?a=b", "--payload-file", "body", "--no-grants").expect(0).out())
        .isEqualTo(large);
    assertThat(
            client("delete", "/echo", "--non-confirmable", "--allow", "LEA", "--json")
                .expect(0)
                .json()
                .get("cipher")
                .string())
        .isEqualTo("LEA-128-GCM");

    assertThat(received).map(Request::getCode).containsExactly(Code.POST, Code.PUT, Code.DELETE);
    assertThat(received.get(1).getOptions().getUriQuery()).containsExactly("a=b");
  }

  @Test
  void aUriIsSplitBeforeItIsDecoded() {
    client("get", "/echo/a%2Fb/?q=x%26y&r=1+2").expect(0);
    assertThat(received.get(0).getOptions().getUriPath()).containsExactly("echo", "a/b", "");
    assertThat(received.get(0).getOptions().getUriQuery()).containsExactly("q=x&y", "r=1+2");
  }

  @Test
  void anObservationGoesOnUnderANewCipher() {
    assertThat(client("observe", "/counter", "--count", "2", "--allow", "AES").expect(0).out())
        .isEqualTo("AES-128-GCM\nAES-256-GCM\n");
  }

  @Test
  void refusalsAndFailuresHaveTheirExitCodesAndCauses() {
    assertThat(client("get", "/missing").expect(1).err()).contains("4.04 (not found)");
    place = AccessContext.of(AccessLevel.ADMIN, Environment.PUBLIC);
    assertThat(client("get", "/echo", "--allow", "Ascon").expect(3).err()).contains("256 bits");
    place = AccessContext.of(AccessLevel.BLOCKED, Environment.PUBLIC);
    assertThat(client("observe", "/counter").expect(3).err()).contains("Blocked");
    store.rotate("lamp");
    assertThat(client("get", "/echo").expect(1).err()).contains("4.00", "not know this key");
    assertThat(received).isEmpty();
  }

  @Test
  void aSilentServerIsNamed() throws IOException {
    try (DatagramSocket silent = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + silent.getLocalPort();

      assertThat(client("get", "coap://" + address + "/echo", "--timeout", "1").expect(1).err())
          .contains("No protected answer came from " + address);
    }
  }

  @Test
  void wrongUsageIsExplained() {
    assertThat(client("fetch", "/echo").expect(2).err())
        .contains("get, post, put, delete, observe");
    assertThat(client("get", "http://127.0.0.1/echo").expect(2).err()).contains("coap://HOST");
    assertThat(client("get", "/echo", "--payload", "x").expect(2).err())
        .contains("Only post and put");
  }
}
