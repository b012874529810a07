package org.ubipri.prisec.comparison.coap;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.eclipse.californium.scandium.DTLSConnector;
import org.eclipse.californium.scandium.config.DtlsConfig;
import org.eclipse.californium.scandium.dtls.cipher.CipherSuite;
import org.eclipse.californium.scandium.dtls.pskstore.AdvancedMultiPskStore;
import org.springframework.util.FileSystemUtils;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.internal.kdf.Hkdf;

/** A gateway with a DTLS listener, and bare Scandium, each in a process and with the same keys. */
final class DtlsServers implements AutoCloseable {
  /** The one that CoAP demands, and the one that OpenSSL and GnuTLS get. */
  static final List<CipherSuite> SUITES =
      List.of(CipherSuite.TLS_PSK_WITH_AES_128_CCM_8, CipherSuite.TLS_PSK_WITH_AES_256_GCM_SHA378);

  private static final String DEVICE =
      """
      {"id": "%1$s", "level": "basic", "environment": "private",
       "keys": {"pskIdentity": "%1$s", "pskHex": "%2$s"}}""";

  final ServerProcess gateway;
  final ServerProcess bare;

  private final Path home = GatewayLoad.homeWith("listeners: [{protocol: dtls}]\n");

  DtlsServers() throws IOException, InterruptedException {
    gateway = GatewayLoad.launch(home);
    bare = ServerProcess.of(DtlsServers.class, home);
    HttpClient http = HttpClient.newHttpClient();
    String token = Files.readString(new GatewayHome(home).adminToken()).strip();
    for (int i = 0; i < Generator.CLIENTS; i++) {
      String device = DEVICE.formatted(identityOf(i), HexFormat.of().formatHex(keyOf(i)));
      HttpRequest enrol =
          HttpRequest.newBuilder(URI.create(gateway.adminAddress() + "/api/v1/devices"))
              .header("Authorization", "Bearer " + token)
              .header("Content-Type", "application/json")
              .POST(HttpRequest.BodyPublishers.ofString(device))
              .build();
      HttpResponse<String> reply = http.send(enrol, HttpResponse.BodyHandlers.ofString());
      if (reply.statusCode() != 201) {
        throw new IOException(reply.body());
      }
    }
  }

  private static String identityOf(int device) {
    return "sensor-" + device;
  }

  private static byte[] keyOf(int device) {
    return Hkdf.derive(identityOf(device).getBytes(US_ASCII), new byte[0], new byte[0], 32);
  }

  static List<Script> connect(ServerProcess server, CipherSuite suite)
      throws IOException, InterruptedException {
    List<Script> clients = new ArrayList<>();
    for (int i = 0; i < Generator.CLIENTS; i++) {
      clients.add(new DtlsScript(server.address(), identityOf(i), keyOf(i), suite));
    }
    return clients;
  }

  @Override
  public void close() throws IOException {
    gateway.close();
    bare.close();
    FileSystemUtils.deleteRecursively(home);
  }

  /** Californium over Scandium with their own threads, serving {@link Echo}. */
  public static void main(String[] arguments) {
    AdvancedMultiPskStore keys = new AdvancedMultiPskStore();
    for (int i = 0; i < Generator.CLIENTS; i++) {
      keys.setKey(identityOf(i), keyOf(i));
    }
    ServerProcess.serveEchoOn(
        new DTLSConnector(
            Dtls.settings(DtlsConfig.DtlsRole.SERVER_ONLY, keys, SUITES.toArray(CipherSuite[]::new))
                .set(DtlsConfig.DTLS_CONNECTION_ID_LENGTH, 6)
                .build()));
  }
}
