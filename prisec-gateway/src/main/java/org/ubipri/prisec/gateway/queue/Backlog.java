package org.ubipri.prisec.gateway.queue;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.audit.AuditTable;
import org.ubipri.prisec.gateway.common.Labels;
import org.ubipri.prisec.gateway.common.NotFoundException;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.database.Database;

/** What an operator can see of the queues, and do with the messages that are set aside. */
public final class Backlog {
  /** A message that was refused or has expired. {@code bytes} is what it counts for. */
  public record SetAside(
      long id,
      String route,
      String device,
      Instant receivedAt,
      Instant setAsideAt,
      long bytes,
      String cause) {}

  /** Picks among the messages that are set aside. What is null lets all through. */
  public record Choice(@Nullable Long id, @Nullable String route, @Nullable String device) {
    public Choice {
      route = route == null || route.startsWith("/") ? route : "/" + route;
      device = device == null ? null : Labels.normalise(device);
    }

    /** For a change, which a forgotten filter must not apply to every message. */
    public Choice confirmed(boolean all) {
      if (all != (id == null && route == null && device == null)) {
        throw new InvalidInputException(
            "Choose messages by id, route or device, or else ask for all.");
      }
      return this;
    }
  }

  private interface Change {
    int apply(String route, List<Long> ids, long now);
  }

  private final Database database;
  private final AuditTable audit;
  private final Supplier<GatewayConfig> config;
  private final MessageTable messages;

  public Backlog(Database database, AuditTable audit, Supplier<GatewayConfig> config) {
    this.database = database;
    this.audit = audit;
    this.config = config;
    this.messages = new MessageTable(database);
  }

  /** Every route that has a queue or a message, in order of their paths. */
  public List<QueueState> queues() {
    Map<String, QueueState> all = new TreeMap<>();
    QueueState.all(database).forEach(it -> all.put(it.route(), it));
    bounds()
        .forEach(
            (route, it) ->
                all.put(
                    route, all.getOrDefault(route, QueueState.empty(route)).within(it.maxBytes())));
    return List.copyOf(all.values());
  }

  /** Oldest first, from the one after the id {@code after}. */
  public List<SetAside> setAside(Choice choice, long after, int limit) {
    StringBuilder query =
        new StringBuilder(
            "SELECT id, route, device, received_at, aside_at, size, cause FROM queue WHERE aside_at > 0 AND id > ?");
    List<Object> values = new ArrayList<>(List.of(after));
    BiConsumer<String, @Nullable Object> filter =
        (column, value) -> {
          if (value != null) {
            query.append(" AND ").append(column).append(" = ?");
            values.add(value);
          }
        };
    filter.accept("id", choice.id());
    // No index may serve these two, or each page would sort all of a device's messages.
    filter.accept("route || ''", choice.route());
    filter.accept("device || ''", choice.device());
    values.add(limit);
    return database.list(
        query + " ORDER BY id LIMIT ?",
        (row, n) ->
            new SetAside(
                row.getLong("id"),
                row.getString("route"),
                row.getString("device"),
                Instant.ofEpochMilli(row.getLong("received_at")),
                Instant.ofEpochMilli(row.getLong("aside_at")),
                row.getLong("size"),
                row.getString("cause")),
        values.toArray());
  }

  /** Lets them wait for another max-age, ahead of their devices' later ones. Returns how many. */
  public long retry(String actor, Choice choice) {
    Map<String, GatewayConfig.Queue> bounds = bounds();
    return change(
        actor,
        choice,
        "Retried",
        (route, ids, now) ->
            messages.requeue(
                ids, bounds.getOrDefault(route, GatewayConfig.Queue.DEFAULT).maxAge(), now));
  }

  public long drop(String actor, Choice choice) {
    return change(actor, choice, "Dropped", (route, ids, now) -> messages.remove(ids, now));
  }

  /** Each page is a transaction, so that no device waits long for it. */
  private long change(String actor, Choice choice, String verb, Change change) {
    long count = 0;
    List<SetAside> page = List.of();
    do {
      long after = page.isEmpty() ? 0 : page.get(page.size() - 1).id();
      page = database.write(() -> changePage(actor, choice, verb, change, after));
      count += page.size();
    } while (page.size() == MessageTable.PAGE);
    if (count == 0 && choice.id() != null) {
      throw new NotFoundException("No such message with the id " + choice.id() + " is set aside.");
    }
    return count;
  }

  private List<SetAside> changePage(
      String actor, Choice choice, String verb, Change change, long after) {
    database.preferIndexes();
    List<SetAside> page = setAside(choice, after, MessageTable.PAGE);
    long now = database.now();
    page.stream()
        .collect(
            Collectors.groupingBy(
                SetAside::route, Collectors.mapping(SetAside::id, Collectors.toList())))
        .forEach(
            (route, ids) -> {
              int count = change.apply(route, ids, now);
              String which = count == 1 ? "message " + ids.get(0) : count + " messages";
              audit.admin(
                  actor, choice.device(), verb + " " + which + " that " + route + " had set aside");
            });
    return page;
  }

  private Map<String, GatewayConfig.Queue> bounds() {
    Map<String, GatewayConfig.Queue> bounds = new HashMap<>();
    for (GatewayConfig.Route route : config.get().routes()) {
      if (route.queue() != null) {
        bounds.put(route.name(), route.queue());
      }
    }
    return bounds;
  }
}
