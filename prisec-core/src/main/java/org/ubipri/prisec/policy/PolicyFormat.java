package org.ubipri.prisec.policy;

import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.internal.json.JsonValue;
import org.ubipri.prisec.internal.names.CipherNames;

/** Reads the stored form of a policy, which {@code policy.schema.json} describes. */
final class PolicyFormat {
  private static final int SCHEMA_VERSION = 1;

  /** The name is in every decision and log line. */
  private static final int MAX_NAME_LENGTH = 64;

  private static final int MIN_TAG_BYTES = 8;
  private static final int MAX_TAG_BYTES = 16;
  private static final int MAX_GRANT_SECONDS = 365 * 24 * 60 * 60;
  private static final List<AccessLevel> LEVELS =
      List.of(AccessLevel.GUEST, AccessLevel.BASIC, AccessLevel.ADVANCED, AccessLevel.ADMIN);

  private final JsonValue root;

  /** What the file extends. Without a base, it has to say everything itself. */
  private final @Nullable Policy base;

  private PolicyFormat(JsonValue root) {
    this.root = root;
    this.base = root.has("extends") ? root.get("extends").as(Policy::named) : null;
  }

  static Policy read(JsonValue root) {
    root.requireSchemaVersion(SCHEMA_VERSION)
        .allowKeys(
            "$schema",
            "schemaVersion",
            "name",
            "description",
            "extends",
            "minKeyBits",
            "ciphers",
            "lastResort",
            "minTagBytes",
            "constantTime",
            "forwardSecrecy",
            "grantSeconds");
    return new PolicyFormat(root).policy();
  }

  private Policy policy() {
    Set<Cipher> ciphers =
        base != null && !root.has("ciphers")
            ? base.ciphers
            : ciphers(root.get("ciphers").nonEmptyList());
    int minTagBytes = base == null ? MIN_TAG_BYTES : base.minTagBytes();
    boolean constantTime = base != null && base.requiresConstantTime();
    return new Policy(
        root.get("name").label(MAX_NAME_LENGTH),
        floors(),
        ciphers,
        lastResort(),
        lifetimes(),
        forwardSecret(),
        root.has("minTagBytes")
            ? root.get("minTagBytes").integer(MIN_TAG_BYTES, MAX_TAG_BYTES)
            : minTagBytes,
        root.has("constantTime") ? root.get("constantTime").bool() : constantTime);
  }

  /** Whoever lists their own ciphers means those alone, so the base's last resort goes too. */
  private Set<Cipher> lastResort() {
    if (root.has("lastResort")) {
      return ciphers(root.get("lastResort").list());
    }
    return base == null || root.has("ciphers") ? Set.of() : base.lastResort;
  }

  private static Set<Cipher> ciphers(List<JsonValue> names) {
    Set<Cipher> ciphers = EnumSet.noneOf(Cipher.class);
    for (JsonValue name : names) {
      ciphers.addAll(name.as(CipherNames::expand));
    }
    return ciphers;
  }

  private Map<AccessContext, Integer> floors() {
    Map<AccessContext, Integer> floors = new HashMap<>(base == null ? Map.of() : base.floors);
    if (isStated(root, "minKeyBits")) {
      JsonValue table = byLevel(root.get("minKeyBits"));
      for (AccessLevel level : LEVELS) {
        if (isStated(table, level.toString())) {
          Map<Environment, JsonValue> row =
              byEnvironment(table.get(level.toString()), base == null);
          row.forEach(
              (place, cell) -> floors.put(AccessContext.of(level, place), cell.integer(128, 256)));
          // Losing the location must not lower the floor.
          if (!row.containsKey(Environment.UNKNOWN)) {
            AccessContext unknown = AccessContext.of(level, Environment.UNKNOWN);
            row.values().forEach(cell -> floors.merge(unknown, cell.integer(128, 256), Math::max));
          }
        }
      }
    }
    return floors;
  }

  private Map<Environment, Duration> lifetimes() {
    Map<Environment, Duration> lifetimes = new HashMap<>(base == null ? Map.of() : base.lifetimes);
    if (isStated(root, "grantSeconds")) {
      Map<Environment, JsonValue> row = byEnvironment(root.get("grantSeconds"), base == null);
      for (var cell : row.entrySet()) {
        int seconds = cell.getValue().integer(1, MAX_GRANT_SECONDS);
        lifetimes.put(cell.getKey(), Duration.ofSeconds(seconds));
      }
      // Losing the location must not lengthen a grant.
      if (!row.containsKey(Environment.UNKNOWN)) {
        lifetimes.put(Environment.UNKNOWN, Collections.min(lifetimes.values()));
      }
    }
    return lifetimes;
  }

  /** Unlike the other tables it may have gaps without a base, since earlier files lack it. */
  private Set<AccessContext> forwardSecret() {
    Set<AccessContext> demanded = new HashSet<>(base == null ? Set.of() : base.forwardSecret);
    if (!root.has("forwardSecrecy")) {
      return demanded;
    }
    JsonValue written = root.get("forwardSecrecy");
    JsonValue table = written.isObject() ? byLevel(written) : written;
    for (AccessLevel level : LEVELS) {
      if (table.isObject() && !table.has(level.toString())) {
        continue;
      }
      Map<Environment, JsonValue> row =
          byEnvironment(table.isObject() ? table.get(level.toString()) : table, false);
      row.forEach(
          (place, cell) -> {
            if (!cell.bool()) {
              demanded.remove(AccessContext.of(level, place));
              return;
            }
            demanded.add(AccessContext.of(level, place));
            // Losing the location must not lift the demand.
            if (!row.containsKey(Environment.UNKNOWN)) {
              demanded.add(AccessContext.of(level, Environment.UNKNOWN));
            }
          });
    }
    return demanded;
  }

  private static JsonValue byLevel(JsonValue table) {
    return table
        .withKeysParsedBy(AccessLevel::parse)
        .allowKeys("guest", "basic", "advanced", "admin");
  }

  /** A row is an object with a value for each environment, or one value for them all. */
  private static Map<Environment, JsonValue> byEnvironment(JsonValue written, boolean mustBeWhole) {
    JsonValue row = written.isObject() ? written.withKeysParsedBy(Environment::parse) : written;
    Map<Environment, JsonValue> cells = new EnumMap<>(Environment.class);
    if (row.isObject()) {
      row.allowKeys("private", "restricted", "public", "unknown");
    }
    for (Environment environment : Environment.values()) {
      if (!row.isObject()) {
        cells.put(environment, row);
      } else if (mustBeWhole || row.has(environment.toString())) {
        cells.put(environment, row.get(environment.toString()));
      }
    }
    return cells;
  }

  /** Whether the file gives this key, or has to. */
  private boolean isStated(JsonValue object, String key) {
    return base == null || object.has(key);
  }
}
