package org.ubipri.prisec.e2e.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.e2e.crash.NonceLedger.Sender.SERVER;

import java.nio.file.Files;
import java.nio.file.Path;
import org.eclipse.californium.core.CoapClient;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.e2e.interop.Wiretap;
import org.ubipri.prisec.gateway.backup.Backups;
import org.ubipri.prisec.gateway.common.GatewayHome;

/** A packaged gateway goes back in time as a whole, under a busy client without grants. */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
class PutBackTest {
  private static final int REQUESTS = 300;

  @TempDir Path folder;
  private Replica gateway;
  private Link link;

  @BeforeEach
  void enrol() throws Exception {
    gateway = new Replica(folder, "old");
    link = new Link(folder, "meter", gateway.enrol("meter"));
  }

  @AfterEach
  void stop() {
    gateway.close();
    link.close();
  }

  private void serveAndKill() throws Exception {
    gateway.start();
    link.wire.forwardTo(gateway.port);
    try (CredentialsFile credentials = CredentialsFile.open(link.credentialsFile);
        PrisecClient meter =
            PrisecClient.builder(Jvm.prisec(), credentials)
                .transport(Transport.udp(Wiretap.ANY_PORT))
                .withoutGrants()
                .build()) {
      CoapClient echo = meter.coapClient(link.wire.uri("echo"));
      for (int i = 0; i < REQUESTS; i++) {
        String reading = String.valueOf(System.nanoTime());
        assertThat(echo.post(reading, 0).getResponseText()).isEqualTo(reading);
      }
    }
    gateway.close();
    link.read();
  }

  private void assertNoNonceRepeated() {
    assertThat(link.ledger.count(SERVER)).isGreaterThan(2 * REQUESTS);
    assertThat(link.ledger.repeats()).isEmpty();
  }

  @Test
  void aCopyOfItsHomeIsPutBack() throws Exception {
    gateway.start();
    gateway.stop();
    Path copy = folder.resolve("copy");
    FileSystemUtils.copyRecursively(gateway.home, copy);
    serveAndKill();

    FileSystemUtils.deleteRecursively(gateway.home);
    Files.move(copy, gateway.home);
    serveAndKill();

    assertNoNonceRepeated();
  }

  @Test
  void aBackupAndTheKeysGoToANewMachine() throws Exception {
    GatewayHome old = new GatewayHome(gateway.home);
    Path backup = folder.resolve("backup.db");
    Backups.write(old, backup, "test");
    serveAndKill();

    gateway = new Replica(folder, "new");
    Files.copy(old.keys(), new GatewayHome(gateway.home).keys());
    try (var restore =
        gateway.command("gateway", "restore", backup.toString(), "--old-gateway-is-gone")) {
      assertThat(restore.next()).containsExactly("Restored 1 device.");
      assertThat(restore.next().get(0)).contains("no record of what was blocked");
      ProcessHandle.of(restore.pid()).ifPresent(it -> it.onExit().join());
    }
    serveAndKill();

    assertNoNonceRepeated();
  }
}
