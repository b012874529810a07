package org.ubipri.prisec.access;

import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.json.Json;
import org.ubipri.prisec.internal.json.JsonValue;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/** Reads the UbiPri server's reply to {@code PUT /user/location}: a list of actions. */
public final class LocationReply {
  /** No floor of a built-in policy is higher than this one's. */
  private static final AccessContext HIGHEST =
      AccessContext.of(AccessLevel.ADMIN, Environment.UNKNOWN);

  private LocationReply() {}

  /**
   * Returns a device's context after a location report, whatever came of it. Without a level, that
   * is Admin in an unknown place, for its floor, but a block stays. Only an exit that the server
   * accepted ends a block without naming a level.
   *
   * @param earlier what this returned for the device's last report, if there was one
   * @param exiting what the report said, since the reply to an exit is empty
   * @param reply the body, or null if the call failed or its status was not 2xx
   * @param onDoubt is told why, if the level is not known
   */
  public static AccessContext contextAfter(
      @Nullable AccessContext earlier,
      boolean exiting,
      @Nullable String reply,
      Consumer<String> onDoubt) {
    boolean wasBlocked = earlier != null && earlier.level() == AccessLevel.BLOCKED;
    String why = "UbiPri did not accept the location report.";
    if (reply != null) {
      try {
        Optional<AccessContext> named = parse(reply);
        if (exiting) {
          return earlier == null || wasBlocked
              ? HIGHEST
              : AccessContext.of(earlier.level(), Environment.UNKNOWN);
        } else if (named.isPresent()) {
          return named.get();
        }
        why = "UbiPri's reply named no level, as it does when no action applies to the device.";
      } catch (InvalidInputException e) {
        why = String.valueOf(e.getMessage());
      }
    }
    onDoubt.accept(why);
    return wasBlocked ? AccessContext.of(AccessLevel.BLOCKED, Environment.UNKNOWN) : HIGHEST;
  }

  /**
   * Returns the level and the place that the reply's actions carry.
   *
   * @return empty if there is no action, as for a device that is leaving or to which none applies.
   *     {@link #contextAfter} says what holds then.
   * @throws InvalidInputException if this is no such reply, or its actions disagree
   */
  public static Optional<AccessContext> parse(String json) {
    if (json.isBlank()) {
      return Optional.empty();
    }
    JsonValue reply = Json.parse(json, "UbiPri's location reply");
    if (reply.isNull()) {
      return Optional.empty();
    }
    AccessContext found = null;
    for (JsonValue action : reply.list()) {
      AccessContext context = contextIn(action.get("accessLevel"));
      if (found != null && !found.equals(context)) {
        throw action.error("this action says (" + context + "), an earlier one (" + found + ").");
      }
      found = context;
    }
    return Optional.ofNullable(found);
  }

  /** The object's own {@code id} is a row number, and not the level. */
  private static AccessContext contextIn(JsonValue accessLevel) {
    return AccessContext.of(
        named(accessLevel.get("accessType"), AccessLevel::parse),
        present(accessLevel, "environmentType")
            .map(type -> named(type, Environment::parse))
            .orElse(Environment.UNKNOWN));
  }

  /** The name comes first, since a database may have numbered its rows in another order. */
  private static <T> T named(JsonValue type, Function<String, T> parser) {
    if (!type.isObject()) {
      return type.asNameOrId(parser);
    }
    return present(type, "name")
        .or(() -> present(type, "id"))
        .orElseThrow(() -> type.error("it has neither a 'name' nor an 'id'."))
        .asNameOrId(parser);
  }

  private static Optional<JsonValue> present(JsonValue object, String key) {
    return object.find(key).filter(value -> !value.isNull());
  }
}
