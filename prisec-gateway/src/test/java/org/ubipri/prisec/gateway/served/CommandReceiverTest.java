package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.coap.commands.CommandHandler;
import org.ubipri.prisec.coap.commands.CommandReceiver;
import org.ubipri.prisec.coap.commands.CommandResult;
import tools.jackson.databind.JsonNode;

/** The Java client's receiver and the gateway agree. */
class CommandReceiverTest extends SiteCase {
  private final List<String> acted = new CopyOnWriteArrayList<>();

  @TempDir Path folder;

  private String send(Sensor door, String payload) {
    return site.api("POST", "/devices/" + door.id() + "/commands", payload)
        .expect(201)
        .json()
        .get("id")
        .asString();
  }

  private void awaitEnd(Sensor door, String id, String state, String result) {
    await()
        .untilAsserted(
            () -> {
              JsonNode command =
                  site.api("GET", "/devices/" + door.id() + "/commands/" + id, null).json();
              assertThat(command.get("state").asString()).isEqualTo(state);
              assertThat(command.get("result").asString()).isEqualTo(result);
            });
  }

  private void whileReceiving(Sensor door, String file, CommandHandler handler, Runnable steps) {
    CommandHandler noting =
        command -> {
          acted.add(command.id());
          return handler.act(command);
        };
    CommandReceiver receiver =
        CommandReceiver.start(door.client(), door.gateway(), folder.resolve(file), noting);
    try (receiver) {
      steps.run();
    }
  }

  @Test
  void commandsOfAnySizeRunInOrderAndAfterABlock() throws Exception {
    Sensor door = site.sensor("");
    String longest = "x".repeat(1 << 16);
    List<String> ids = List.of(send(door, "unlock"), send(door, longest), send(door, ""));
    whileReceiving(
        door,
        "commands",
        command ->
            command.text().isEmpty()
                ? CommandResult.failed("empty")
                : CommandResult.confirmed(command.payload(), command.contentFormat()),
        () -> {
          awaitEnd(door, ids.get(0), "confirmed", "unlock");
          awaitEnd(door, ids.get(1), "confirmed", longest);
          awaitEnd(door, ids.get(2), "failed", "empty");

          setContext(door, "{`level`:`blocked`,`environment`:`private`}");
          String held = send(door, "lock");
          await().during(Duration.ofMillis(500)).until(() -> acted.equals(ids));
          site.api("POST", "/devices/" + door.id() + "/unblock", null).expect(200);
          awaitEnd(door, held, "confirmed", "lock");
          assertThat(acted).hasSize(4);
        });
  }

  @Test
  void aCrashInTheMiddleFailsThatCommandAndTheNextOneRuns() throws Exception {
    Sensor door = site.sensor("");
    String first = send(door, "unlock");
    String second = send(door, "lock");
    whileReceiving(
        door,
        "commands",
        command -> {
          Files.copy(folder.resolve("commands"), folder.resolve("at-the-crash"));
          throw new StackOverflowError("This ends the receiver's thread, as a crash would.");
        },
        () -> await().dontCatchUncaughtExceptions().until(() -> !acted.isEmpty()));

    whileReceiving(
        door,
        "at-the-crash",
        command -> CommandResult.confirmed("shut"),
        () -> awaitEnd(door, second, "confirmed", "shut"));
    awaitEnd(door, first, "failed", "interrupted: may have acted");
    assertThat(acted).containsExactly(first, second);
  }
}
