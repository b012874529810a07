package org.ubipri.prisec.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.spring.Applications.THEATRE;
import static org.ubipri.prisec.spring.Applications.assertExplained;
import static org.ubipri.prisec.spring.Applications.count;
import static org.ubipri.prisec.spring.Applications.health;
import static org.ubipri.prisec.spring.Applications.metersOf;
import static org.ubipri.prisec.spring.Applications.starter;

import io.micrometer.core.instrument.Meter;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.eclipse.californium.core.CoapClient;
import org.eclipse.californium.core.CoapHandler;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.CoapResponse;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.context.ContextStore;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.coap.context.FileContextStore;
import org.ubipri.prisec.coap.exchange.AccessResolver;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.testkit.StopNotice;

class CoapServerTest {
  private static final AccessContext HOME =
      AccessContext.of(AccessLevel.BASIC, Environment.PRIVATE);

  private final AtomicReference<AccessContext> place = new AtomicReference<>(HOME);

  @TempDir Path folder;

  @Test
  void servesResourceBeansInTheContextThatTheApplicationGives() {
    server()
        .run(
            context -> {
              List<Meter.Id> first = metersOf(context);
              assertThat(first)
                  .isNotEmpty()
                  .allSatisfy(it -> assertThat(it.getDescription()).isNotBlank());
              try (CredentialsFile credentials = enrol(context);
                  PrisecClient phone = clientOf(credentials)) {
                CoapClient whoami = phone.coapClient(uri(context) + "/whoami").setTimeout(20_000L);
                assertThat(whoami.get().getResponseText()).isEqualTo("phone: basic, private");
                place.set(THEATRE);
                assertThat(whoami.get().getResponseText()).isEqualTo("phone: basic, public");
                Cipher cipher = phone.cipher().orElseThrow();
                assertThat(count(context, "prisec.coap.grants", "cipher", cipher)).isPositive();

                place.set(AccessContext.of(AccessLevel.BLOCKED, Environment.PUBLIC));
                assertThat(whoami.get().getCode()).isEqualTo(ResponseCode.FORBIDDEN);
                assertThat(count(context, "prisec.coap.refusals", "reason", "BLOCKED"))
                    .isPositive();
              }
              assertThat(metersOf(context)).containsExactlyInAnyOrderElementsOf(first);
              assertThat(health(context)).startsWith("UP").contains("coap://127.0.0.1:");
              context.stop();
              assertThat(health(context)).startsWith("DOWN");
              context.start();
              assertThat(health(context)).startsWith("UP");
            });
    // The store's lock went with the application.
    FileContextStore.open(folder.resolve("store")).close();
  }

  @Test
  void aPostRunsOnceAfterTheApplicationHasRestarted() {
    Path file = folder.resolve("phone.json");
    try (FileContextStore store = FileContextStore.open(folder.resolve("store"))) {
      CredentialsFile.write(file, store.enrol("phone", Cipher.AES_256_GCM));
    }
    try (CredentialsFile credentials = CredentialsFile.open(file);
        PrisecClient phone = clientOf(credentials)) {
      AtomicInteger port = new AtomicInteger();
      for (int start = 0; start < 2; start++) {
        server("prisec.coap.port=" + port)
            .run(
                context -> {
                  port.set(uri(context).getPort());
                  CoapClient whoami =
                      phone.coapClient(uri(context) + "/whoami").setTimeout(20_000L);
                  assertThat(whoami.post("", 0).getResponseText()).isEqualTo("run 1");
                });
      }
    }
  }

  @Test
  void aStopTellsObserversAndThenWaitsForWhatRuns() {
    Valve valve = new Valve();
    server()
        .withBean(Valve.class, () -> valve)
        .run(
            context -> {
              try (CredentialsFile credentials = enrol(context);
                  PrisecClient phone = builderFor(credentials).withoutGrants().build()) {
                CoapClient client = phone.coapClient(uri(context) + "/valve").setTimeout(20_000L);
                CompletableFuture<Response> notice = StopNotice.to(phone.endpoint());
                Codes codes = new Codes();
                client.observe(codes);
                assertThat(codes.next()).isEqualTo(ResponseCode.CONTENT);
                client.post(codes, "open", 0);
                CoapExchange running = valve.opening.get(20, TimeUnit.SECONDS);

                CompletableFuture<Void> stopped = CompletableFuture.runAsync(context::close);
                assertThat(notice).succeedsWithin(20, TimeUnit.SECONDS);
                assertThat(stopped.copy())
                    .failsWithin(1, TimeUnit.SECONDS)
                    .withThrowableOfType(TimeoutException.class);
                running.respond(ResponseCode.CHANGED);

                assertThat(codes.next()).isEqualTo(ResponseCode.CHANGED);
                stopped.join();
              }
            });
  }

  @Test
  void theListenersEnvironmentHolds() {
    server("prisec.coap.environment=Public")
        .run(
            context -> {
              try (CredentialsFile credentials = enrol(context);
                  PrisecClient phone = clientOf(credentials)) {
                CoapClient whoami = phone.coapClient(uri(context) + "/whoami").setTimeout(20_000L);
                assertThat(whoami.get().getResponseText()).isEqualTo("phone: basic, public");
              }
            });
  }

  @Test
  void aChildResourceStaysUnderItsParent() {
    CoapResource child = new CoapResource("child");
    server()
        .withBean("child", CoapResource.class, () -> child)
        .withBean("parent", CoapResource.class, () -> new CoapResource("parent").add(child))
        .run(context -> assertThat(child.getURI()).isEqualTo("/parent/child"));
  }

  @Test
  void nothingListensUnlessAskedTo() {
    starter().run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(CoapServer.class));
  }

  @Test
  void theApplicationsOwnStoreAndServerWinAndAreLeftAlone() {
    server()
        .withBean(
            "mine", FileContextStore.class, () -> FileContextStore.open(folder.resolve("own")))
        .withBean(CoapServer.class, () -> new CoapServer(Transport.defaultConfiguration()))
        .run(
            context -> {
              assertThat(context)
                  .hasSingleBean(ContextStore.class)
                  .hasSingleBean(PrisecServer.class);
              assertThat(context.getBean(CoapServer.class).isRunning()).isFalse();
              assertThat(folder.resolve("store")).doesNotExist();
            });
  }

  @Test
  void whatIsMissingIsExplained() {
    ApplicationContextRunner bare = starter("prisec.coap.enabled=true", "prisec.coap.port=0");
    assertExplained(bare, "nowhere to keep", "prisec.coap.store");
    assertExplained(
        bare.withPropertyValues("prisec.coap.store=" + folder), "cannot tell", "AccessResolver");
    assertExplained(
        bare.withClassLoader(new FilteredClassLoader("org.ubipri.prisec.coap")),
        "class path",
        "org.ubipri:prisec-coap");
    assertExplained(
        server().withBean("second", CoapResource.class, WhoAmI::new), "/whoami", "Rename");
  }

  @Test
  void whatIsTakenIsExplained() throws IOException {
    try (DatagramSocket taken = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
      int port = taken.getLocalPort();
      assertExplained(server("prisec.coap.port=" + port), ":" + port, "prisec.coap.port");
    }
    server().run(first -> assertExplained(server(), "in use", "folder of its own"));
  }

  private ApplicationContextRunner server(String... properties) {
    return starter(
            "prisec.coap.enabled=true",
            "prisec.coap.port=0",
            "prisec.coap.store=" + folder.resolve("store"))
        .withPropertyValues(properties)
        .withBean(AccessResolver.class, () -> device -> place.get())
        .withBean(WhoAmI.class, WhoAmI::new);
  }

  private CredentialsFile enrol(ApplicationContext context) {
    Path file = folder.resolve("phone.json");
    CredentialsFile.write(
        file, context.getBean(FileContextStore.class).enrol("phone", Cipher.AES_256_GCM));
    return CredentialsFile.open(file);
  }

  private static PrisecClient clientOf(CredentialsFile credentials) {
    return builderFor(credentials).build();
  }

  private static PrisecClient.Builder builderFor(CredentialsFile credentials) {
    return PrisecClient.builder(Prisec.builder().build(), credentials)
        .transport(Transport.udp(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0)));
  }

  private static URI uri(ApplicationContext context) {
    return context.getBean(CoapServer.class).getEndpoints().get(0).getUri();
  }

  private static final class Valve extends CoapResource {
    final CompletableFuture<CoapExchange> opening = new CompletableFuture<>();

    Valve() {
      super("valve");
      setObservable(true);
    }

    @Override
    public void handleGET(CoapExchange exchange) {
      exchange.respond("shut");
    }

    @Override
    public void handlePOST(CoapExchange exchange) {
      opening.complete(exchange);
    }
  }

  private static final class Codes implements CoapHandler {
    private final BlockingQueue<ResponseCode> codes = new LinkedBlockingQueue<>();

    ResponseCode next() throws InterruptedException {
      return codes.poll(20, TimeUnit.SECONDS);
    }

    @Override
    public void onLoad(CoapResponse response) {
      codes.add(response.getCode());
    }

    @Override
    public void onError() {}
  }

  private static final class WhoAmI extends CoapResource {
    private final AtomicInteger posts = new AtomicInteger();

    WhoAmI() {
      super("whoami");
    }

    @Override
    public void handlePOST(CoapExchange exchange) {
      exchange.respond(ResponseCode.CHANGED, "run " + posts.incrementAndGet());
    }

    @Override
    public void handleGET(CoapExchange exchange) {
      Peer peer = Peer.of(exchange);
      exchange.respond(peer.device() + ": " + peer.access());
    }
  }
}
