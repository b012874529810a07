package org.ubipri.prisec.gateway.commands;

import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.database.Changes;

/**
 * The open command that each device has fetched from this gateway. The CoAP stack keeps replies to
 * send them again, and must learn without a wait that one's command has ended.
 */
final class Handouts implements ChangeFeed.Follower {
  private record Handout(long id, Instant expiry) {}

  private final CommandTable table;
  private final Map<String, Handout> byDevice = new ConcurrentHashMap<>();

  Handouts(CommandTable table) {
    this.table = table;
  }

  /** Returns whether it is new here. Then read it again, since its end may have gone unnoticed. */
  boolean add(StoredCommand command) {
    Handout handout = new Handout(command.id(), command.expiresAt());
    return !handout.equals(byDevice.put(command.device(), handout));
  }

  /** For one that has been added. It keeps no payload alive. */
  BooleanSupplier whileOpen(StoredCommand command) {
    String device = command.device();
    Handout handout = new Handout(command.id(), command.expiresAt());
    return () -> handout.equals(byDevice.get(device)) && handout.expiry().isAfter(Instant.now());
  }

  void remove(String device) {
    byDevice.remove(device);
  }

  @Override
  public void note(Changes.Change change) {
    String device = change.name();
    Handout handout = change.kind() == Changes.Kind.COMMAND ? byDevice.get(device) : null;
    // One that is not found may be newer than the feed's transaction.
    if (handout != null
        && table.progressOf(device, handout.id(), false).filter(it -> !it.isOpen()).isPresent()) {
      byDevice.remove(device, handout);
    }
  }

  /** The feed does not tell of a command that went with its device. */
  void prune(Instant now) {
    byDevice.values().removeIf(it -> it.expiry().isBefore(now));
  }
}
