package org.ubipri.prisec.gateway.commands;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.audit.AuditEvent;
import org.ubipri.prisec.gateway.audit.AuditTable;
import org.ubipri.prisec.gateway.common.ConflictException;
import org.ubipri.prisec.gateway.common.Labels;
import org.ubipri.prisec.gateway.common.NotFoundException;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.DeviceTable;
import org.ubipri.prisec.internal.text.Text;

/**
 * What senders do with commands, and every way in which one ends. Its methods wait for the disk.
 */
public final class Commands {
  /** Of a payload or a result, whatever the settings allow: a page holds a hundred of each. */
  public static final int MAX_BYTES = 1 << 16;

  public static final int MAX_PAGE = 100;

  private static final int MAX_OPEN = 64;
  private static final int MAX_KEPT = 1000;
  private static final Duration RETENTION = Duration.ofDays(7);
  private static final int MAX_GROUP_DEVICES = 100_000;
  private static final long MAX_GROUP_BYTES = 64 << 20;

  /** The commands for a group, in order of the devices' ids, and the devices that had no room. */
  public record Sent(List<StoredCommand> commands, List<String> full) {}

  private final Database database;
  private final CommandTable table;
  private final DeviceTable devices;
  private final AuditTable audit;
  private final IntSupplier maxBodyBytes;
  private final Map<CommandState, LongAdder> ends = new ConcurrentHashMap<>();

  public Commands(
      CommandTable table, DeviceTable devices, AuditTable audit, IntSupplier maxBodyBytes) {
    this.database = table.database();
    this.table = table;
    this.devices = devices;
    this.audit = audit;
    this.maxBodyBytes = maxBodyBytes;
  }

  public int maxPayloadBytes() {
    return Math.min(MAX_BYTES, maxBodyBytes.getAsInt());
  }

  /**
   * Queues a command, or returns the one that the device has under the same key.
   *
   * @throws NotFoundException if there is no such device
   * @throws ConflictException if it has too many open commands, or another one under that key
   */
  public StoredCommand send(String actor, String device, NewCommand command) {
    requireFit(command, 1);
    Sent sent = database.write(() -> add(actor, List.of(devices.get(device).id()), command));
    if (sent.commands().isEmpty()) {
      throw new ConflictException(
          "%s has %d open commands. Cancel some, or wait until they end."
              .formatted(Text.quote(device), MAX_OPEN));
    }
    return sent.commands().get(0);
  }

  /**
   * The same for each device of a group. One without room stops no other. Each page of devices is a
   * transaction, so that a large group holds up no other write for long.
   */
  public Sent sendToGroup(String actor, String group, NewCommand command) {
    List<String> members = membersOf(Labels.unify(group));
    requireFit(command, members.size());
    Sent all = new Sent(new ArrayList<>(), new ArrayList<>());
    for (int start = 0; start < members.size(); start += CommandTable.PAGE) {
      List<String> page =
          members.subList(start, Math.min(start + CommandTable.PAGE, members.size()));
      try {
        Sent sent = database.write(() -> addIfEnrolled(actor, page, command));
        all.commands().addAll(sent.commands());
        all.full().addAll(sent.full());
      } catch (PrisecException e) {
        throw start == 0
            ? e
            : new UnavailableException(
                "It is queued only for the devices before %s. %s"
                    .formatted(Text.quote(page.get(0)), e.getMessage()),
                e);
      }
    }
    return all;
  }

  /** One may have been removed since the group was read. */
  private Sent addIfEnrolled(String actor, List<String> ids, NewCommand command) {
    database.allowPauses();
    List<String> left = devices.withIds(ids).stream().map(Device::id).sorted().toList();
    return left.isEmpty() ? new Sent(List.of(), List.of()) : add(actor, left, command);
  }

  private List<String> membersOf(String group) {
    List<String> members = new ArrayList<>();
    for (List<DeviceTable.Names> page : devices.names()) {
      page.stream()
          .filter(it -> Labels.split(it.groups()).contains(group))
          .forEach(it -> members.add(it.id()));
      if (members.size() > MAX_GROUP_DEVICES) {
        throw new InvalidInputException(
            "The group %s has over %d devices, which is too many for one command."
                .formatted(Text.quote(group), MAX_GROUP_DEVICES));
      }
    }
    if (members.isEmpty()) {
      throw new NotFoundException("No device is in the group " + Text.quote(group) + ".");
    }
    return members;
  }

  private void requireFit(NewCommand command, int copies) {
    long bytes = command.instruction().payload().bytes().length;
    if (bytes > maxPayloadBytes()) {
      throw new InvalidInputException("The payload is over " + maxPayloadBytes() + " bytes.");
    } else if (bytes * copies > MAX_GROUP_BYTES) {
      throw new InvalidInputException(
          "For %d devices the payload comes to over %d MiB. Send the path of a download instead."
              .formatted(copies, MAX_GROUP_BYTES >> 20));
    }
  }

  private Sent add(String actor, List<String> to, NewCommand command) {
    Instant now = Instant.ofEpochMilli(System.currentTimeMillis());
    database.preferIndexes();
    Map<String, StoredCommand> earlier = earlierOf(to, command);
    Set<String> crowded = Set.copyOf(table.withOpen(MAX_OPEN, to, now));
    long id = table.takeIds(to.size(), now);
    Sent sent = new Sent(new ArrayList<>(), new ArrayList<>());
    List<StoredCommand> added = new ArrayList<>();
    for (String device : to) {
      StoredCommand known = earlier.get(device);
      if (known != null) {
        sent.commands().add(known);
      } else if (crowded.contains(device)) {
        sent.full().add(device);
      } else {
        StoredCommand queued = StoredCommand.queued(id++, device, command, now);
        added.add(queued);
        sent.commands().add(queued);
      }
    }
    table.add(added, MAX_KEPT);
    audit.add(added.stream().map(it -> eventOf(actor, it)).toList());
    return sent;
  }

  private Map<String, StoredCommand> earlierOf(List<String> to, NewCommand command) {
    String key = command.key();
    Map<String, StoredCommand> earlier = new HashMap<>();
    for (StoredCommand it : key == null ? List.<StoredCommand>of() : table.withKey(key, to)) {
      if (!it.instruction().isSameAs(command.instruction())) {
        throw new ConflictException(
            "%s has another command under that key: %s."
                .formatted(Text.quote(it.device()), StoredCommand.hex(it.id())));
      }
      earlier.put(it.device(), it);
    }
    return earlier;
  }

  private static AuditEvent eventOf(String actor, StoredCommand it) {
    String detail =
        "Queued command %s, %s, until %s"
            .formatted(StoredCommand.hex(it.id()), it.instruction(), it.expiresAt());
    return new AuditEvent(0, it.createdAt(), AuditEvent.Kind.ADMIN, actor, it.device(), detail);
  }

  /** By the ids as they are typed. */
  public StoredCommand get(String device, String id) {
    String known = devices.get(device).id();
    OptionalLong number = StoredCommand.parseId(id);
    return (number.isEmpty()
            ? Optional.<StoredCommand>empty()
            : table.find(known, number.getAsLong()))
        .orElseThrow(
            () ->
                new NotFoundException(
                    Text.quote(device) + " has no command " + Text.quote(id) + "."));
  }

  public Optional<StoredCommand> find(String device, long id) {
    return table.find(device, id);
  }

  /** Newest first, from the one before {@code after}. A null state lets all through. */
  public List<StoredCommand> list(
      String device, @Nullable CommandState state, @Nullable String after, int limit) {
    long before =
        after == null
            ? Long.MAX_VALUE
            : StoredCommand.parseId(after)
                .orElseThrow(
                    () -> new InvalidInputException(Text.quote(after) + " is no command's id."));
    return table.page(devices.get(device).id(), state, before, limit);
  }

  /** Doing it again is harmless. Throws {@link ConflictException} if it has ended otherwise. */
  public StoredCommand cancel(String actor, String device, String id) {
    return database.write(
        () -> {
          StoredCommand command = get(device, id);
          if (command.state().isOpen()) {
            count(CommandState.CANCELLED, table.end(command.id(), CommandState.CANCELLED, null));
            audit.admin(
                actor, command.device(), "Cancelled command " + StoredCommand.hex(command.id()));
          } else if (command.state() != CommandState.CANCELLED) {
            throw new ConflictException(
                "The command has ended already, as " + command.state() + ".");
          }
          return get(device, id);
        });
  }

  /**
   * Takes ended commands whose end has yet to be published, the oldest first. No caller on any
   * replica gets them again within the lease, and after it they come back unless {@link #published}
   * has been called. One also comes back if its result arrives after its end.
   */
  public List<StoredCommand> claimUnpublished(int limit, Duration lease) {
    Instant now = Instant.now();
    if (!table.hasUnpublished(now)) {
      return List.of();
    }
    List<StoredCommand> claimed = new ArrayList<>();
    for (CommandTable.Ended it :
        database.write(() -> table.claimUnpublished(limit, now, now.plus(lease)))) {
      try {
        table.find(it.device(), it.id()).ifPresent(claimed::add);
      } catch (UnavailableException e) {
        // It comes back after the lease, and must not hold up the others until then.
        LoggerFactory.getLogger(Commands.class).warn("{}", e.getMessage());
      }
    }
    return claimed;
  }

  public void published(Collection<Long> ids) {
    if (!ids.isEmpty()) {
      database.change(() -> table.markPublished(ids));
    }
  }

  CommandTable table() {
    return table;
  }

  /** The oldest that may go out. One that does not open fails, so that it holds up no other. */
  Optional<StoredCommand> next(String device, boolean isRequest) {
    while (true) {
      Optional<StoredCommand> oldest = table.next(device, isRequest);
      String damage = oldest.map(StoredCommand::damage).orElse(null);
      if (damage == null) {
        return oldest;
      }
      database.change(() -> fail(oldest.orElseThrow().id(), damage));
    }
  }

  /** Stores a device's word on a command, inside a write. */
  void settle(String device, long id, boolean succeeded, DeviceResult result) {
    noteEnd(CommandState.EXPIRED, table.expire(id, Instant.now()));
    if (table
        .progressOf(device, id, result.code() != null)
        .filter(CommandTable.Progress::takesResult)
        .isEmpty()) {
      return;
    }
    table.sealed().saveResult(device, id, result, table.keys().vault());
    CommandState state = succeeded ? CommandState.CONFIRMED : CommandState.FAILED;
    List<CommandTable.Ended> ended = table.end(id, state, null);
    noteEnd(state, ended);
    if (ended.isEmpty()) {
      String late = "After its end, the device reported it as " + state + ".";
      table.explain(id, late);
      audit.add(List.of(decision(device, id, ": " + late)));
    }
  }

  /** Ends one that has had no response or cannot be sent, inside a write. */
  void fail(long id, String reason) {
    noteEnd(CommandState.EXPIRED, table.expire(id, Instant.now()));
    noteEnd(CommandState.FAILED, table.end(id, CommandState.FAILED, reason));
  }

  /** Ends the commands that are past their time, and the requests whose gateway has gone. */
  void endOverdue(Instant now) {
    while (table.hasOverdue(now)) {
      database.change(() -> noteEnd(CommandState.EXPIRED, table.expire(now)));
    }
    Instant longAgo = now.minus(DeviceCall.LONGEST);
    while (table.hasRequestsSentBefore(longAgo)) {
      database.change(
          () ->
              noteEnd(
                  CommandState.FAILED,
                  table.failRequestsSentBefore(longAgo, DeviceCall.NO_ANSWER)));
    }
  }

  void prune(Instant now) {
    Instant longAgo = now.minus(RETENTION);
    while (table.hasEndedBefore(longAgo)) {
      database.change(() -> table.deleteEndedBefore(longAgo));
    }
  }

  private void noteEnd(CommandState state, List<CommandTable.Ended> ended) {
    if (!ended.isEmpty()) {
      audit.add(ended.stream().map(it -> decision(it.device(), it.id(), ": " + state)).toList());
      count(state, ended);
    }
  }

  private static AuditEvent decision(String device, long id, String what) {
    String detail = "Command " + StoredCommand.hex(id) + what;
    return new AuditEvent(
        0, Instant.now(), AuditEvent.Kind.DECISION, AuditEvent.GATEWAY, device, detail);
  }

  private void count(CommandState state, List<CommandTable.Ended> ended) {
    database.afterCommit(() -> endsAs(state).add(ended.size()));
  }

  /** How many this process has ended so. */
  LongAdder endsAs(CommandState state) {
    return ends.computeIfAbsent(state, it -> new LongAdder());
  }
}
