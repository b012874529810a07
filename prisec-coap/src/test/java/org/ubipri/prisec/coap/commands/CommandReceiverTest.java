package org.ubipri.prisec.coap.commands;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.eclipse.californium.core.server.resources.Resource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.rig.RealServer;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.UnavailableException;

/** Against a gateway that offers whatever a test says, and never takes a command back by itself. */
class CommandReceiverTest {
  private static final String HOST = "127.0.0.1";
  private static final long LOW = 0x7fabcdef012345ffL;
  private static final long HIGH = 0x8000000000000000L;

  private final BlockingQueue<String> reports = new LinkedBlockingQueue<>();
  private final Queue<ResponseCode> receipts = new ConcurrentLinkedQueue<>();
  private final Queue<Consumer<CoapExchange>> oddReplies = new ConcurrentLinkedQueue<>();
  private final Semaphore reads = new Semaphore(0);
  private final List<String> acted = new CopyOnWriteArrayList<>();
  private volatile long offered = LOW;

  private final CoapResource commands =
      new CoapResource("commands") {
        @Override
        public Resource getChild(String id) {
          return this;
        }

        @Override
        public void handleGET(CoapExchange exchange) {
          Objects.requireNonNullElse(oddReplies.poll(), it -> show(it, offered, 60))
              .accept(exchange);
          reads.release();
        }

        @Override
        public void handlePOST(CoapExchange exchange) {
          exchange.respond(Objects.requireNonNullElse(receipts.poll(), ResponseCode.CHANGED));
          reports.add(
              exchange.getRequestOptions().getUriString() + " " + exchange.getRequestText());
        }
      };

  private RealServer server;
  private PrisecClient client;
  private CommandReceiver receiver;
  private Path file;

  private static void show(CoapExchange exchange, long id, int maxAge) {
    exchange.setETag(ByteBuffer.allocate(Long.BYTES).putLong(id).array());
    exchange.setMaxAge(maxAge);
    exchange.respond("unlock");
  }

  @BeforeEach
  void serve(@TempDir Path folder) {
    file = folder.resolve("door.commands");
    commands.setObservable(true);
    server =
        new RealServer(
            Transport.udp(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0)), commands);
    client = server.client("door", HOST);
  }

  @AfterEach
  void stop() {
    if (receiver != null) {
      receiver.close();
    }
    server.close();
  }

  private CommandReceiver open(Path path, CommandHandler handler) {
    return CommandReceiver.start(client, "coap://" + HOST + ":" + server.port(), path, handler);
  }

  private void start(CommandHandler handler) {
    if (receiver != null) {
      receiver.close();
    }
    receiver =
        open(
            file,
            command -> {
              acted.add(command.id());
              return handler.act(command);
            });
  }

  private void start() {
    start(command -> CommandResult.confirmed("did " + command.text()));
  }

  private void offer(long id) {
    offered = id;
    commands.changed();
  }

  private static String hex(long id) {
    return HexFormat.of().toHexDigits(id);
  }

  private void expect(long id, String rest) throws InterruptedException {
    assertThat(reports.poll(20, SECONDS)).isEqualTo("/commands/" + hex(id) + rest);
  }

  @Test
  void actsOnEachIdOnceInUnsignedOrder() throws Exception {
    start();
    expect(LOW, " did unlock");
    offer(LOW);
    expect(LOW, " did unlock");
    offer(HIGH);
    expect(HIGH, " did unlock");
    offer(LOW);
    expect(LOW, "?failed refused: out of order");

    assertThat(acted).containsExactly("7fabcdef012345ff", "8000000000000000");
  }

  @Test
  void aResultIsSentUntilTheGatewayHasItAcrossARestart() throws Exception {
    receipts.addAll(List.of(ResponseCode.SERVICE_UNAVAILABLE, ResponseCode.TOO_MANY_REQUESTS));
    start(command -> CommandResult.failed("jammed"));
    expect(LOW, "?failed jammed");
    expect(LOW, "?failed jammed");

    start();
    expect(LOW, "?failed jammed");
    expect(LOW, "?failed jammed");
    assertThat(acted).hasSize(1);
  }

  @Test
  void aCrashWhileActingIsReportedAndNotRepeated() throws Exception {
    Path atTheCrash = file.resolveSibling("copy");
    start(
        command -> {
          Files.copy(file, atTheCrash);
          return CommandResult.confirmed("open");
        });
    expect(LOW, " open");

    file = atTheCrash;
    start();
    expect(LOW, "?failed interrupted: may have acted");
    expect(LOW, "?failed interrupted: may have acted");
    assertThat(acted).hasSize(1);
  }

  @Test
  void aHandlerThatThrowsFailsOnlyItsCommand() throws Exception {
    receipts.add(ResponseCode.NOT_FOUND);
    start(
        command -> {
          if (acted.size() == 1) {
            Thread.currentThread().interrupt();
            throw new IOException("The motor is stuck.");
          }
          return CommandResult.confirmed("open");
        });
    expect(LOW, "?failed interrupted: may have acted");
    offer(HIGH);
    expect(HIGH, " open");
  }

  @Test
  void aResultThatIsTooLongIsLeftOut() throws Exception {
    // Californium itself tries once more, in blocks.
    receipts.add(ResponseCode.REQUEST_ENTITY_TOO_LARGE);
    receipts.add(ResponseCode.REQUEST_ENTITY_TOO_LARGE);
    start(command -> CommandResult.confirmed("x".repeat(30)));
    expect(LOW, " " + "x".repeat(30));
    expect(LOW, " " + "x".repeat(30));
    expect(LOW, " acted: result lost");
  }

  @Test
  void aCommandWhoseIdCannotBeStoredIsRefused() throws Exception {
    oddReplies.add(exchange -> exchange.respond(""));
    start();
    assertThat(reads.tryAcquire(20, SECONDS)).isTrue();
    Files.createDirectories(file.resolve("in-the-way"));
    offer(LOW);

    expect(LOW, "?failed refused: storage failed");
    assertThat(acted).isEmpty();
  }

  @Test
  void aCommandThatHasExpiredOnItsWayOrInWaitingIsNotActedOn() throws Exception {
    oddReplies.add(
        exchange ->
            CompletableFuture.delayedExecutor(1100, MILLISECONDS)
                .execute(() -> show(exchange, 1, 0)));
    start(
        command -> {
          if (acted.size() == 1) {
            oddReplies.add(exchange -> show(exchange, LOW + 5, 0));
            offer(HIGH + 9);
            Thread.sleep(1500);
          }
          return CommandResult.confirmed("open");
        });

    expect(LOW, " open");
    expect(HIGH + 9, " open");
    assertThat(acted).containsExactly(hex(LOW), hex(HIGH + 9));
  }

  @Test
  void aRefusedObservationIsTriedAgain() throws Exception {
    oddReplies.add(exchange -> exchange.respond(ResponseCode.NOT_FOUND));
    start();
    expect(LOW, " did unlock");
  }

  @Test
  void closingWaitsForTheHandlerAndKeepsItsResult() throws Exception {
    CompletableFuture<Boolean> acting = new CompletableFuture<>();
    start(
        command -> {
          acting.complete(true);
          Thread.sleep(200);
          receiver.close();
          return CommandResult.confirmed("open");
        });
    assertThat(acting).succeedsWithin(Duration.ofSeconds(20));

    start();
    expect(LOW, " open");
    assertThat(acted).hasSize(1);
  }

  @Test
  void theStoredFormatStaysAndDamageToItIsRefused() throws Exception {
    byte[] stored = HexFormat.of().parseHex("017fabcdef012345ff01000000006f70656e097c2e71");
    for (int at = 0; at < stored.length; at++) {
      byte[] damaged = stored.clone();
      damaged[at] ^= 1;
      Files.write(file, damaged);
      assertThatThrownBy(this::start)
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining("door.commands is damaged");
    }
    Files.write(file, stored);
    start();
    expect(LOW, " open");
    assertThat(acted).isEmpty();
  }

  @Test
  void mistakesAreRefusedAtTheStart() {
    CommandHandler none = command -> CommandResult.failed("");
    for (String uri : List.of("gateway", "http://gateway", "coap://gateway/commands", "coap://")) {
      assertThatThrownBy(() -> CommandReceiver.start(client, uri, file, none))
          .isInstanceOf(InvalidInputException.class);
    }
    assertThatThrownBy(() -> open(file.resolve("no/folder"), none))
        .isInstanceOf(UnavailableException.class);
    start();
    assertThatThrownBy(() -> open(file, none)).hasMessageContaining("is in use");
    assertThatThrownBy(() -> CommandResult.confirmed(new byte[0], 65536))
        .isInstanceOf(InvalidInputException.class);
  }
}
