package org.ubipri.prisec.gateway.activity;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.gateway.database.Columns;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.Offer;

/** The columns of the activity table from which a device's cipher is worked out. */
public record LastContactTable(Database database) {
  private static final String SELECT =
      "SELECT device, offer, offered_at, seen_at, cipher, problem, problem_at, listener FROM activity";

  /** An offer, and when it came. */
  public record Offered(Offer offer, Instant time) {}

  public LastContact of(String device) {
    return database
        .first(SELECT + " WHERE device = ?", (row, n) -> read(row, OfferColumn::read), device)
        .orElse(LastContact.NONE);
  }

  /** It leaves out devices of which nothing has been heard. */
  public Map<String, LastContact> ofEach(Collection<String> devices) {
    // A fleet makes only a few kinds of offer.
    Map<String, Offer> offers = new HashMap<>();
    return database
        .listAmong(
            SELECT + " WHERE device IN (%s)",
            (row, n) ->
                Map.entry(
                    row.getString(1),
                    read(row, json -> offers.computeIfAbsent(json, OfferColumn::read))),
            devices)
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /**
   * Call it after {@link ActivityTable#merge} has made and locked the devices' rows. An offer that
   * is older than one from another replica is dropped.
   */
  void saveOffers(Map<String, Offered> offers) {
    database.updateEach(
        "UPDATE activity SET offer = ?, offered_at = ? WHERE device = ? AND coalesce(offered_at, 0) <= ?",
        offers.entrySet(),
        it -> {
          long time = it.getValue().time().toEpochMilli();
          return List.of(OfferColumn.write(it.getValue().offer()), time, it.getKey(), time);
        });
  }

  /** Like {@link #saveOffers}. An empty value is a listener that is tied to no environment. */
  void saveListeners(Map<String, Optional<Environment>> listeners) {
    database.updateEach(
        "UPDATE activity SET listener = ? WHERE device = ? AND listener <> ?",
        listeners.entrySet(),
        it -> {
          String name = it.getValue().map(Environment::toString).orElse("");
          return List.of(name, it.getKey(), name);
        });
  }

  private static LastContact read(ResultSet row, Function<String, Offer> offers)
      throws SQLException {
    String offer = row.getString("offer");
    String listener = row.getString("listener");
    return new LastContact(
        offer == null ? null : offers.apply(offer),
        Columns.instant(row, "offered_at"),
        Columns.instant(row, "seen_at"),
        row.getString("cipher"),
        Reason.BELOW_FLOOR.name().equals(row.getString("problem"))
            ? Columns.instant(row, "problem_at")
            : null,
        listener.isEmpty() ? null : Environment.parse(listener));
  }
}
