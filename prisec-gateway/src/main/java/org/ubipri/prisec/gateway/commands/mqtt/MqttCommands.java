package org.ubipri.prisec.gateway.commands.mqtt;

import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.eclipse.californium.elements.util.DaemonThreadFactory;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.commands.Commands;
import org.ubipri.prisec.gateway.config.GatewayConfig.CommandSource;
import org.ubipri.prisec.gateway.forwarding.Dispatch;

/** Keeps the subscription that the settings ask for, if any. */
public final class MqttCommands implements AutoCloseable {
  /** So a subscription starts only when the one before it has ended. */
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(
          task -> {
            Thread own = new DaemonThreadFactory("gateway-mqtt-commands-").newThread(task);
            // Or Tomcat would claim one that a reload through the admin API starts.
            own.setContextClassLoader(MqttCommands.class.getClassLoader());
            return own;
          });

  private final TurnTable table;
  private final CommandIntake intake;
  private final Commands commands;
  private final Dispatch dispatch;
  private volatile @Nullable CommandSubscription current;

  public MqttCommands(TurnTable table, CommandIntake intake, Commands commands, Dispatch dispatch) {
    this.table = table;
    this.intake = intake;
    this.commands = commands;
    this.dispatch = dispatch;
  }

  /** It waits for nothing. */
  public synchronized void use(@Nullable CommandSource source) {
    CommandSubscription old = current;
    if (thread.isShutdown() || Objects.equals(source, old == null ? null : old.source())) {
      return;
    } else if (old != null) {
      old.stop();
    }
    current = null;
    if (source != null) {
      CommandSubscription next =
          new CommandSubscription(
              source, dispatch.sessionsAt(source.topic()), table, intake, commands);
      current = next;
      thread.execute(next);
    }
  }

  /** Why no commands come, if they should. */
  public Optional<String> problem() {
    return Optional.ofNullable(current).flatMap(CommandSubscription::problem);
  }

  @Override
  public synchronized void close() {
    use(null);
    thread.shutdown();
    try {
      if (!thread.awaitTermination(2, TimeUnit.SECONDS)) {
        thread.shutdownNow();
        thread.awaitTermination(2, TimeUnit.SECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
