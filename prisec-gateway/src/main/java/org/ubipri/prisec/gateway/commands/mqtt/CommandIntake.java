package org.ubipri.prisec.gateway.commands.mqtt;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.gateway.commands.Commands;
import org.ubipri.prisec.gateway.commands.NewCommand;
import org.ubipri.prisec.gateway.commands.StoredCommand;
import org.ubipri.prisec.gateway.common.ConflictException;
import org.ubipri.prisec.gateway.common.LogGate;
import org.ubipri.prisec.gateway.common.NotFoundException;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.DeviceTable;
import org.ubipri.prisec.gateway.forwarding.mqtt.IncomingMessage;
import org.ubipri.prisec.gateway.forwarding.mqtt.Publication;
import org.ubipri.prisec.gateway.forwarding.mqtt.TopicFilter;
import org.ubipri.prisec.internal.text.Text;

/** Makes at most one command of a message, however often the broker sends it. */
public final class CommandIntake {
  private static final String ACTOR = "mqtt";

  enum Kind {
    QUEUED,
    /** The broker has sent it again. */
    REPEATED,
    REFUSED,
    /** It is retained, blank, or on no device's topic. */
    IGNORED,
    /** Another replica has taken over, and gets the message again. */
    LEFT
  }

  /** {@code refusal} is what to tell the sender. */
  record Outcome(Kind kind, @Nullable Publication refusal) {
    Outcome(Kind kind) {
      this(kind, null);
    }
  }

  private final TurnTable session;
  private final Commands commands;
  private final DeviceTable devices;
  private final Map<Kind, Counter> counters = new EnumMap<>(Kind.class);
  private final LogGate warnings = new LogGate();

  public CommandIntake(
      TurnTable session, Commands commands, DeviceTable devices, MeterRegistry meters) {
    this.session = session;
    this.commands = commands;
    this.devices = devices;
    for (Kind kind : Kind.values()) {
      counters.put(
          kind,
          Counter.builder("prisec.gateway.mqtt.commands")
              .description("Messages on the topic that commands come from")
              .tag("outcome", kind.name().toLowerCase(Locale.ROOT))
              .register(meters));
    }
  }

  /** Unless it is left or this throws, the message may then be acknowledged. */
  Outcome take(
      IncomingMessage message, TurnTable.Turn turn, TopicFilter topics, Duration usualTtl) {
    Outcome outcome = outcomeOf(message, turn, topics, usualTtl);
    Objects.requireNonNull(counters.get(outcome.kind)).increment();
    return outcome;
  }

  /** Makes no command of it. Returns what to tell the sender, if its topic is a device's. */
  Optional<Publication> refuse(IncomingMessage message, TopicFilter topics, String reason) {
    Objects.requireNonNull(counters.get(Kind.REFUSED)).increment();
    Publication content = message.content();
    if (content == null) {
      return Optional.empty();
    }
    warn(content, reason);
    return topics
        .namesIn(content.topic())
        .map(it -> CommandMessages.refusalOf(content, it.device(), reason));
  }

  private Outcome outcomeOf(
      IncomingMessage message, TurnTable.Turn turn, TopicFilter topics, Duration usualTtl) {
    Publication content = message.content();
    if (content == null || CommandMessages.isBlank(content)) {
      return new Outcome(Kind.IGNORED);
    }
    Optional<TopicFilter.Names> names = topics.namesIn(content.topic());
    if (names.isEmpty()) {
      warn(
          content, "It is no device's topic. In an id, write %, +, # and $ as %25, %2B, %23, %24.");
      return new Outcome(Kind.IGNORED);
    }
    // A broker counts whole seconds, and may pass a message on within its last.
    Duration ttl = Objects.requireNonNullElse(message.timeLeft(), usualTtl);
    try {
      NewCommand command =
          CommandMessages.commandIn(content, ttl.isZero() ? Duration.ofMillis(1) : ttl);
      return session
          .database()
          .write(
              () ->
                  session.lasts(turn)
                      ? queue(message, names.get(), command)
                      : new Outcome(Kind.LEFT));
    } catch (InvalidInputException | NotFoundException | ConflictException e) {
      return refused(content, names.get().device(), e);
    }
  }

  private Outcome queue(IncomingMessage message, TopicFilter.Names names, NewCommand command) {
    Optional<StoredCommand> earlier =
        (message.resent() ? session.receiptOf(message.packetId()) : Optional.<Long>empty())
            .flatMap(id -> commands.find(names.device(), id))
            .filter(it -> Objects.equals(it.replyTo(), command.replyTo()))
            .filter(it -> Objects.equals(it.key(), command.key()))
            .filter(it -> it.instruction().isSameAs(command.instruction()));
    if (earlier.isPresent()) {
      return new Outcome(Kind.REPEATED);
    }
    Device device = devices.get(names.device());
    if (!device.id().equals(names.device())) {
      throw new NotFoundException("The device's id is spelt " + Text.quote(device.id()) + ".");
    } else if (names.owner() != null && !names.owner().equals(device.description().owner())) {
      throw new NotFoundException("The topic does not name the device's owner.");
    }
    long id = commands.send(ACTOR, device.id(), command).id();
    if (message.packetId() != 0) {
      session.addReceipt(message.packetId(), id);
    }
    return new Outcome(Kind.QUEUED);
  }

  private Outcome refused(Publication content, String device, PrisecException cause) {
    String reason = String.valueOf(cause.getMessage());
    warn(content, reason);
    return new Outcome(Kind.REFUSED, CommandMessages.refusalOf(content, device, reason));
  }

  private void warn(Publication content, String reason) {
    if (warnings.admits()) {
      LoggerFactory.getLogger(CommandIntake.class)
          .warn("A message on {} has made no command. {}", Text.quote(content.topic()), reason);
    }
  }
}
