package org.ubipri.prisec.gateway.commands.mqtt;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.gateway.commands.Commands;
import org.ubipri.prisec.gateway.commands.NewCommand;
import org.ubipri.prisec.gateway.commands.StoredCommand;
import org.ubipri.prisec.gateway.common.Durations;
import org.ubipri.prisec.gateway.common.LogGate;
import org.ubipri.prisec.gateway.config.GatewayConfig.CommandSource;
import org.ubipri.prisec.gateway.forwarding.mqtt.BrokerSession;
import org.ubipri.prisec.gateway.forwarding.mqtt.IncomingMessage;
import org.ubipri.prisec.gateway.forwarding.mqtt.Publication;
import org.ubipri.prisec.gateway.forwarding.mqtt.TopicFilter;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.Undeliverable;
import org.ubipri.prisec.internal.text.Text;

/**
 * Takes commands from one topic and publishes their results, whenever this replica has the session.
 * A message is acknowledged only once its command is on the disk. It needs a thread of its own.
 */
final class CommandSubscription implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(CommandSubscription.class);

  /** How often it looks for results. */
  private static final Duration TICK = Duration.ofMillis(100);

  /** A backlog has ended if the broker, which has just answered, sends nothing for so long. */
  private static final Duration LULL = Duration.ofMillis(10);

  private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(8);
  private static final Duration STANDBY_PAUSE = Duration.ofSeconds(1);
  private static final int RESULTS_AT_ONCE = 50;

  /** After this, a result that the broker has not taken is tried again. */
  private static final Duration RESULT_LEASE = Duration.ofSeconds(5);

  private final CommandSource source;
  private final TopicFilter topics;
  private final Duration ttl;
  private final BrokerSession.Opener opener;
  private final TurnTable table;
  private final CommandIntake intake;
  private final Commands commands;
  private final CountDownLatch stop = new CountDownLatch(1);
  private final LogGate outages = new LogGate();
  private final LogGate refusals = new LogGate();
  private volatile @Nullable String problem;
  private boolean problemLogged;
  private Duration pause = FIRST_PAUSE;

  CommandSubscription(
      CommandSource source,
      BrokerSession.Opener opener,
      TurnTable table,
      CommandIntake intake,
      Commands commands) {
    this.source = source;
    this.topics = new TopicFilter(source.topic().uri());
    this.ttl = Objects.requireNonNullElse(source.ttl(), Durations.parse(NewCommand.DEFAULT_TTL));
    this.opener = opener;
    this.table = table;
    this.intake = intake;
    this.commands = commands;
  }

  CommandSource source() {
    return source;
  }

  Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  /** It ends after the step that it is at. */
  void stop() {
    stop.countDown();
  }

  private boolean isStopped() {
    return stop.getCount() == 0;
  }

  @Override
  public void run() {
    try {
      Duration next = Duration.ZERO;
      while (!stop.await(next.toMillis(), TimeUnit.MILLISECONDS)) {
        next = attempt();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns how long to pause before the next. */
  private Duration attempt() throws InterruptedException {
    try {
      Optional<TurnTable.Turn> turn = table.take();
      if (turn.isEmpty()) {
        problem = null;
        return STANDBY_PAUSE;
      }
      try {
        connect(turn.get());
      } finally {
        // Another replica may be able to reach the broker.
        table.release(turn.get());
      }
      return Duration.ZERO;
    } catch (IOException e) {
      return failed(Failure.of(e, source.topic()).getMessage());
    } catch (RuntimeException | OutOfMemoryError e) {
      return failed(e instanceof PrisecException ? e.getMessage() : e.getClass().getName() + ".");
    }
  }

  private void connect(TurnTable.Turn turn) throws IOException, InterruptedException {
    Absence absence = new Absence(table, turn);
    try (BrokerSession session = opener.open(turn.clientId())) {
      if (!session.isResumed()) {
        absence.caughtUp();
      }
      try {
        subscribe(session, turn);
        serve(session, turn, absence);
      } catch (IOException e) {
        if (session.endsAtUnreadable(Duration.ZERO)) {
          new UnreadableMessage(opener, intake, topics, absence.leftOf(ttl)).skip(turn);
        }
        throw e;
      }
    }
  }

  private Duration failed(@Nullable String cause) {
    problem = "No commands come from MQTT: " + cause;
    if (!problemLogged && !isStopped() && outages.admits()) {
      problemLogged = true;
      LOG.warn("{}", problem);
    }
    Duration next = pause;
    pause = next.compareTo(LONGEST_PAUSE) < 0 ? next.multipliedBy(2) : next;
    return next;
  }

  private void subscribe(BrokerSession session, TurnTable.Turn turn)
      throws IOException, InterruptedException {
    String earlier = turn.filter();
    String filter = topics.wildcards();
    // First, or a message that fits both filters might come twice.
    if (earlier != null && !earlier.equals(filter)) {
      session.unsubscribe(earlier);
    }
    session.subscribe(filter);
    if (!filter.equals(earlier)) {
      table.subscribed(turn, filter);
    } else if (!session.isResumed()) {
      LOG.warn(
          "{} has lost the gateway's session, and any commands that waited in it. Turn on its persistence.",
          source.topic());
    }
  }

  private void serve(BrokerSession session, TurnTable.Turn turn, Absence absence)
      throws IOException, InterruptedException {
    while (!isStopped() && table.lasts(turn)) {
      boolean isLast = session.hasOverflowed();
      List<IncomingMessage> messages = session.take(absence.isOver() ? TICK : LULL);
      if (!takeAll(messages, session, turn, absence) || isLast) {
        return;
      } else if (messages.isEmpty() || absence.isOver()) {
        absence.caughtUp();
      }
      publishResults(session);
      works();
    }
  }

  /** Returns false if another replica has taken over. */
  private boolean takeAll(
      List<IncomingMessage> messages, BrokerSession session, TurnTable.Turn turn, Absence absence)
      throws IOException, InterruptedException {
    List<Integer> acknowledged = new ArrayList<>();
    for (IncomingMessage message : messages) {
      if (isStopped()) {
        break;
      }
      CommandIntake.Outcome outcome = intake.take(message, turn, topics, absence.leftOf(ttl));
      if (outcome.kind() == CommandIntake.Kind.LEFT) {
        return false;
      } else if (message.packetId() != 0) {
        session.acknowledge(message);
        acknowledged.add(message.packetId());
      }
      if (outcome.refusal() != null) {
        publish(session, outcome.refusal());
      }
    }
    if (!acknowledged.isEmpty()) {
      session.flush();
      table.dropReceipts(turn, acknowledged);
    }
    return true;
  }

  private void works() {
    if (problemLogged) {
      LOG.info("Commands come from {} again.", source.topic());
    }
    problem = null;
    problemLogged = false;
    pause = FIRST_PAUSE;
  }

  private void publishResults(BrokerSession session) throws IOException, InterruptedException {
    List<Long> done = new ArrayList<>();
    try {
      for (StoredCommand it : commands.claimUnpublished(RESULTS_AT_ONCE, RESULT_LEASE)) {
        if (publish(session, CommandMessages.resultOf(it))) {
          done.add(it.id());
        }
      }
    } finally {
      commands.published(done);
    }
  }

  /** Returns false if the broker may take it later. */
  private boolean publish(BrokerSession session, Publication message)
      throws IOException, InterruptedException {
    try {
      session.publish(message);
      return true;
    } catch (Undeliverable e) {
      if (refusals.admits()) {
        LOG.warn(
            "A result was not published on {}. {}.", Text.quote(message.topic()), e.getMessage());
      }
      return e.response().isClientError();
    }
  }
}
