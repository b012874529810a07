package org.ubipri.prisec.e2e.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.e2e.interop.Reply.changed;
import static org.ubipri.prisec.e2e.interop.Reply.content;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.eclipse.californium.core.coap.CoAP;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.e2e.interop.Registered.EveryCipher;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/** aiocoap as the client of a PRISEC server. It takes no unprotected response as one. */
@Tag("slow")
class AiocoapClientTest {
  /** aiocoap writes to a context's folder when it lets go of it, which is in the next test. */
  @TempDir static Path contexts;

  private static Child aiocoap;
  private Site site;

  @BeforeAll
  static void startClient() {
    aiocoap = Python.script("stock_client.py");
  }

  @AfterAll
  static void stopClient() {
    if (aiocoap != null) {
      aiocoap.close();
    }
  }

  @BeforeEach
  void startServer(@TempDir Path store) throws IOException {
    site = new Site(store);
  }

  @AfterEach
  void stopServer() {
    site.close();
  }

  @EveryCipher
  void isChallengedOnceAndThenServed(Cipher cipher) throws Exception {
    enrol(cipher, null);

    assertThat(post("echo", "one")).isEqualTo(changed("one"));
    assertThat(requests()).as("a try, and one with the Echo").hasSize(2);
    assertThat(request("CON", "GET", "who", "")).isEqualTo(content("sensor " + cipher));
    assertThat(requests()).hasSize(1);
    assertThat(site.runs()).isOne();
  }

  @EveryCipher
  void recoversByEchoWhenTheServerRestarts(Cipher cipher) throws Exception {
    enrol(cipher, null);
    post("echo", "before");
    site.restart();
    site.wire().drain();

    assertThat(post("echo", "after")).isEqualTo(changed("after"));
    assertThat(requests()).as("a try, and one with the Echo").hasSize(2);
    assertThat(site.runs()).isEqualTo(2);
  }

  @EveryCipher
  void sendsAnIdContext(Cipher cipher) throws Exception {
    byte[] idContext = {0x37, 0x00, (byte) 0xcb};
    enrol(cipher, idContext);

    assertThat(post("echo", "one")).isEqualTo(changed("one"));
    assertThat(requests()).extracting(Packet::idContext).containsOnly(idContext);
  }

  @EveryCipher
  void sendsNonConfirmableRequests(Cipher cipher) throws Exception {
    enrol(cipher, null);

    assertThat(request("NON", "POST", "echo", "one")).isEqualTo(changed("one"));
    assertThat(site.wire().drain())
        .extracting(it -> it.message().getType())
        .containsOnly(CoAP.Type.NON);
  }

  @EveryCipher
  void getsASeparateResponse(Cipher cipher) throws Exception {
    enrol(cipher, null);

    assertThat(post("slow", "one")).isEqualTo(changed("one"));
    assertThat(site.wire().drain()).anyMatch(it -> it.isResponse() && it.message().isConfirmable());
  }

  @EveryCipher
  void transfersBlocksBothWays(Cipher cipher) throws Exception {
    enrol(cipher, null);
    site.setState(Payloads.large("down"));

    assertThat(post("echo", Payloads.large("up"))).isEqualTo(changed(Payloads.large("up")));
    assertThat(site.runs()).isOne();
    assertThat(request("CON", "GET", "state", "")).isEqualTo(content(Payloads.large("down")));
    assertThat(site.wire().drain())
        .extracting(it -> it.message().getOptions())
        .as("all blocks are inner ones")
        .noneMatch(options -> options.hasBlock1() || options.hasBlock2());
  }

  @Test
  void itsUploadsMayFollowEachOtherButFailIfTheyOverlap() throws Exception {
    enrol(Cipher.AES_256_GCM, null);
    String first = "A".repeat(1300);
    String second = "B".repeat(1300);
    assertThat(post("echo", first)).isEqualTo(changed(first));
    assertThat(post("echo", second)).isEqualTo(changed(second));

    // aiocoap may send one first block late, and the other upload then has the URI to itself.
    Reply incomplete = Reply.of(List.of("4.08", ""));
    int runs = 2;
    List<Reply> replies = List.of();
    for (int i = 0; i < 10 && !replies.equals(List.of(incomplete, incomplete)); i++) {
      List<String> said =
          aiocoap.ask("together", site.wire().uri("echo"), Reply.hex(first), Reply.hex(second));
      replies = List.of(Reply.of(said.subList(0, 2)), Reply.of(said.subList(2, 4)));
      assertThat(replies.get(0)).isIn(incomplete, changed(first));
      assertThat(replies.get(1)).isIn(incomplete, changed(second));
      runs += 2 - Collections.frequency(replies, incomplete);
    }
    assertThat(replies).containsExactly(incomplete, incomplete);
    assertThat(site.runs()).isEqualTo(runs);
    assertThat(post("echo", first)).isEqualTo(changed(first));
  }

  @Test
  void anUnknownOptionStopsItsRequestOnlyIfItIsCritical() throws Exception {
    enrol(Cipher.AES_256_GCM, null);
    String uri = site.wire().uri("echo");

    assertThat(Reply.of(aiocoap.ask("option", "65022", uri)).code()).isEqualTo("2.04");
    for (String critical : List.of("65001", "19", "31")) {
      assertThat(Reply.of(aiocoap.ask("option", critical, uri)).code()).isEqualTo("4.02");
    }
    assertThat(site.runs()).isOne();
  }

  @EveryCipher
  void observesSmallAndLargeStates(Cipher cipher) throws Exception {
    enrol(cipher, null);

    assertThat(observe()).isEqualTo(content("first"));
    for (String state : List.of("second", Payloads.large("third"), "fourth")) {
      site.setState(state);
      assertThat(Reply.of(aiocoap.ask("next"))).isEqualTo(content(state));
    }
  }

  @Test
  void blockedEndsItsObservation() throws Exception {
    enrol(Cipher.AES_256_GCM, null);
    assertThat(observe()).isEqualTo(content("first"));

    site.setAccess(AccessLevel.BLOCKED, Environment.PRIVATE);
    site.setState("secret");

    Reply last = Reply.of(aiocoap.ask("next"));
    assertThat(last.code()).isEqualTo("4.03");
    assertThat(last.body()).doesNotContain("secret");
    assertThat(aiocoap.ask("next")).containsExactly("ended");
    assertThat(post("echo", "one").code()).isEqualTo("4.03");
    assertThat(site.runs()).isZero();
    assertThat(site.refusals()).containsOnly(Reason.BLOCKED);
  }

  @Test
  void underTheFloorGetsAProtectedRefusalThatNamesIt() throws Exception {
    enrol(Cipher.AES_128_GCM, null);
    site.setAccess(AccessLevel.BASIC, Environment.PUBLIC);

    Reply refusal = post("echo", "one");

    assertThat(refusal.code()).isEqualTo("4.03");
    assertThat(refusal.body()).contains("192");
    assertThat(site.wire().drain()).allMatch(Packet::isProtected);
    assertThat(site.runs()).isZero();
    assertThat(site.refusals()).containsExactly(Reason.BELOW_FLOOR);

    site.setAccess(AccessLevel.BASIC, Environment.PRIVATE);
    assertThat(post("echo", "two")).isEqualTo(changed("two"));
  }

  @Test
  void itsCommandLineWorksRunAfterRun(@TempDir Path folder) throws Exception {
    String context = Aiocoap.clientContext(folder, site.enrol(Cipher.CHACHA20_POLY1305, null));
    Files.writeString(
        folder.resolve("credentials.json"),
        """
        {"%s": {"oscore": {"basedir": "%s"}}}
        """
            .formatted(site.wire().uri("*"), context));
    String large = Payloads.large("x");

    assertThat(commandLine(folder, "who")).isEqualTo("sensor ChaCha20-Poly1305");
    assertThat(commandLine(folder, "echo", "-m", "POST", "--payload", large)).isEqualTo(large);
    site.restart();
    assertThat(commandLine(folder, "state", "--non")).isEqualTo("first");
  }

  private String commandLine(Path folder, String path, String... options) throws Exception {
    Path out = folder.resolve("out.txt");
    ProcessBuilder builder =
        new ProcessBuilder(Python.program("aiocoap-client"), "--credentials", "credentials.json");
    builder.command().addAll(List.of(options));
    builder.command().add(site.wire().uri(path));
    builder.directory(folder.toFile()).redirectErrorStream(true).redirectOutput(out.toFile());
    Process process = builder.start();
    try {
      assertThat(process.waitFor(Child.PATIENCE_SECONDS, TimeUnit.SECONDS)).isTrue();
      assertThat(process.exitValue()).as(Files.readString(out)).isZero();
      return Files.readString(out).strip();
    } finally {
      process.destroyForcibly();
    }
  }

  private void enrol(Cipher cipher, byte[] idContext) throws Exception {
    Credentials credentials = site.enrol(cipher, idContext);
    aiocoap.tell("use", Aiocoap.clientContext(contexts, credentials));
    aiocoap.expect("using");
  }

  private Reply post(String path, String body) throws InterruptedException {
    return request("CON", "POST", path, body);
  }

  private Reply request(String type, String method, String path, String body)
      throws InterruptedException {
    return Reply.of(aiocoap.ask("request", type, method, site.wire().uri(path), Reply.hex(body)));
  }

  private Reply observe() throws InterruptedException {
    return Reply.of(aiocoap.ask("observe", site.wire().uri("state")));
  }

  private List<Packet> requests() {
    return site.wire().drainRequests();
  }
}
