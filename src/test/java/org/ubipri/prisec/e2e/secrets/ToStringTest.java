package org.ubipri.prisec.e2e.secrets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.californium.core.CoapClient;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.commons.support.ReflectionSupport;
import org.ubipri.prisec.KeyChange;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.coap.context.FileContextStore;
import org.ubipri.prisec.coap.internal.grant.Answer;
import org.ubipri.prisec.internal.json.Json;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.testkit.ObjectGraph;
import org.ubipri.prisec.testkit.SecretSearch;

/** The libraries' objects. The gateway's are searched by its own {@code LiveObjectsTest}. */
class ToStringTest {
  private static final AccessContext HOME =
      AccessContext.of(AccessLevel.ADMIN, Environment.PRIVATE);
  private static final Transport LOOPBACK =
      Transport.udp(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
  private static final Pattern SECRET_NAME =
      Pattern.compile(
          "(?i).*(secret|salt|password|tokens?|cookie|proof|jwks|sealed|payload|headers)|files");

  private final SecretSearch search = new SecretSearch();
  @TempDir Path folder;

  @Test
  void nothingThatSealsPrintsAKeyOrTheData() {
    Path file = folder.resolve("keys.json");
    Keyring.create(file);
    Keyring keys = Keyring.update(file, KeyChange.rotate());
    SecretFiles.addKeyring(file, search);
    byte[] data = search.invent("data").getBytes(UTF_8);
    Prisec.Builder builder = Prisec.builder().keys(keys);
    Prisec prisec = builder.build();
    List<Object> roots = new ArrayList<>(List.of(builder, prisec, prisec.opener(HOME)));
    for (Cipher cipher : Cipher.values()) {
      roots.add(prisec.sealerIgnoringPolicy(cipher));
      assertThat(prisec.open(prisec.sealerIgnoringPolicy(cipher).seal(data))).isEqualTo(data);
    }

    ObjectGraph graph = new ObjectGraph(roots, Json.read(file));

    assertThat(graph.addKeysTo(search)).contains("RootKey.secret");
    assertThat(graph.printed()).contains("ContentKey: ", "JsonValue: ");
    assertThat(search.in(graph.printed())).isEmpty();
  }

  @Test
  void nothingInAServerOrAClientPrintsAKeyOrAPayload() throws Exception {
    String payload = search.invent("payload");
    Prisec prisec = Prisec.builder().build();
    CoapServer server = new CoapServer(Transport.defaultConfiguration());
    List<ObjectGraph> graphs = new CopyOnWriteArrayList<>();
    try (FileContextStore store = FileContextStore.open(folder.resolve("store"))) {
      CredentialsFile.write(folder.resolve("lamp.json"), store.enrol("lamp", Cipher.AES_256_GCM));
      PrisecServer protection = PrisecServer.builder(prisec, store, device -> HOME).build();
      server.addEndpoint(protection.endpoint(LOOPBACK));
      try (CredentialsFile credentials = CredentialsFile.open(folder.resolve("lamp.json"));
          PrisecClient client =
              PrisecClient.builder(prisec, credentials).transport(LOOPBACK).build()) {
        server.add(
            new CoapResource("echo") {
              @Override
              public void handlePOST(CoapExchange exchange) {
                // Now, while both ends hold the request.
                graphs.add(new ObjectGraph(server, protection, client));
                exchange.respond(exchange.getRequestText());
              }
            });
        server.start();
        CoapClient echo = client.coapClient(server.getEndpoints().get(0).getUri() + "/echo");
        for (String body : List.of(payload, payload.repeat(200))) {
          assertThat(echo.post(body, 0).getResponseText()).isEqualTo(body);
        }
        graphs.add(new ObjectGraph(server, protection, client));

        for (ObjectGraph graph : graphs) {
          assertThat(graph.addKeysTo(search))
              .contains("Credentials.masterSecret", "SessionKey.key");
          assertThat(search.in(graph.printed())).isEmpty();
        }
        assertThat(graphs.get(0).printed()).contains("Step: ", "ServerGrant: ");
      }
    } finally {
      server.destroy();
    }
  }

  /** No live object keeps a grant's secret, only the keys from it. */
  @Test
  void aGrantsMasterKeyPrintsNoSecret() {
    Answer answer =
        Answer.of(new byte[16], Cipher.AES_128_GCM, Duration.ofHours(1), new byte[4], null, null);
    ObjectGraph graph = new ObjectGraph(answer.masterKey(new byte[32], null, new byte[1]));

    assertThat(graph.addKeysTo(search)).containsExactly("MasterKey.secret");
    assertThat(search.in(graph.printed())).isEmpty();
  }

  /** Covers the records that live too briefly to be met in a graph. */
  @Test
  void aRecordWithASecretOrAMessageWritesItsOwnToString() {
    List<Class<?>> records =
        ReflectionSupport.findAllClassesInPackage(
            "org.ubipri.prisec",
            type ->
                type.isRecord()
                    && Stream.of(type.getRecordComponents()).anyMatch(ToStringTest::isSecret),
            // The literature's keys are published test vectors.
            name -> !name.matches(".*\\.(e2e|testkit|literature)\\..*"));

    assertThat(records).map(Class::getSimpleName).contains("RootKey", "PostgresAddress", "Replied");
    assertThat(hasGeneratedToString(Control.class)).isTrue();
    assertThat(records).filteredOn(ToStringTest::hasGeneratedToString).isEmpty();
  }

  private record Control(String password) {}

  /** Californium's messages print their payload. */
  private static boolean isSecret(RecordComponent part) {
    return Message.class.isAssignableFrom(part.getType())
        || (SECRET_NAME.matcher(part.getName()).matches()
            && !part.getType().isPrimitive()
            && !part.getType().getName().startsWith("org.ubipri."));
  }

  /** The compiler makes its own final. */
  private static boolean hasGeneratedToString(Class<?> type) {
    return Modifier.isFinal(
        ReflectionSupport.findMethod(type, "toString").orElseThrow().getModifiers());
  }
}
