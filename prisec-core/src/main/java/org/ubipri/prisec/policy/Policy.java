package org.ubipri.prisec.policy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.RefusedException;
import org.ubipri.prisec.internal.io.TextFiles;
import org.ubipri.prisec.internal.json.Json;
import org.ubipri.prisec.internal.json.JsonValue;
import org.ubipri.prisec.internal.names.Names;

/** What is allowed for whom and where, whatever it costs. Immutable. */
public final class Policy {
  private static final String DEFAULT = "default-2026-12";
  private static final String STANDARDS_ONLY = "standards-only-2026-12";
  private static final List<String> NAMES =
      List.of("default", "standards-only", DEFAULT, STANDARDS_ONLY);

  private final String name;
  final Map<AccessContext, Integer> floors;
  final Set<Cipher> ciphers;
  final Set<Cipher> lastResort;
  final Map<Environment, Duration> lifetimes;
  final Set<AccessContext> forwardSecret;
  private final int minTagBytes;
  private final boolean constantTime;

  Policy(
      String name,
      Map<AccessContext, Integer> floors,
      Set<Cipher> ciphers,
      Set<Cipher> lastResort,
      Map<Environment, Duration> lifetimes,
      Set<AccessContext> forwardSecret,
      int minTagBytes,
      boolean constantTime) {
    this.name = name;
    this.floors = Map.copyOf(floors);
    this.ciphers = Set.copyOf(ciphers);
    this.lastResort = Set.copyOf(lastResort);
    this.lifetimes = Map.copyOf(lifetimes);
    this.forwardSecret = Set.copyOf(forwardSecret);
    this.minTagBytes = minTagBytes;
    this.constantTime = constantTime;
  }

  /**
   * Returns a built-in policy. Dated names never change their meaning; {@code default} and {@code
   * standards-only} stand for the newest of their kind.
   *
   * @throws InvalidInputException with the valid names, if there is no such policy
   */
  public static Policy named(String name) {
    String dated =
        switch (name.strip().toLowerCase(Locale.ROOT)) {
          case "default", DEFAULT -> DEFAULT;
          case "standards-only", STANDARDS_ONLY -> STANDARDS_ONLY;
          default -> throw Names.unknown("policy", name, NAMES);
        };
    return PolicyFormat.read(Json.parse(TextFiles.resource(Policy.class, dated + ".json"), dated));
  }

  /** The names that {@link #named} accepts. */
  public static List<String> names() {
    return NAMES;
  }

  /**
   * Reads a policy file, which may not take one of the built-in {@link #names}.
   *
   * @throws InvalidInputException with the file, the place and the cause
   */
  public static Policy load(Path file) {
    return read(Json.read(file));
  }

  /**
   * Reads the text of a policy file.
   *
   * @param source names the text in messages
   * @throws InvalidInputException with the place and the cause
   */
  public static Policy parse(String json, String source) {
    return read(Json.parse(json, source));
  }

  private static Policy read(JsonValue root) {
    Policy policy = PolicyFormat.read(root);
    // Decisions and logs give only the name, so a built-in one must mean the built-in policy.
    if (NAMES.contains(policy.name.strip().toLowerCase(Locale.ROOT))) {
      throw root.get("name").error("this is the name of a built-in policy. Choose another");
    }
    return policy;
  }

  /** The policy's own name, which for a built-in one is dated. */
  public String name() {
    return name;
  }

  /**
   * The floor: the fewest key bits that may be used here. It is never under 128.
   *
   * @throws RefusedException if the user is Blocked
   */
  public int minKeyBits(AccessContext context) {
    if (context.level() == AccessLevel.BLOCKED) {
      throw new RefusedException(
          "The access level is Blocked, so no cipher is allowed. Raise the user's level in this"
              + " place to let traffic through.");
    }
    return Objects.requireNonNull(floors.get(context));
  }

  /** Whether this cipher may carry traffic here at all. Allocates nothing. */
  public boolean permits(AccessContext context, Cipher cipher) {
    return context.level() != AccessLevel.BLOCKED
        && lists(cipher)
        && cipher.tagBytes() >= minTagBytes
        && cipher.keyBits() >= minKeyBits(context);
  }

  /** Whether the policy names this cipher, if only as a last resort. */
  public boolean lists(Cipher cipher) {
    return ciphers.contains(cipher) || lastResort.contains(cipher);
  }

  /** Whether this cipher is chosen only when a device offers nothing else that is allowed. */
  public boolean isLastResort(Cipher cipher) {
    return lastResort.contains(cipher);
  }

  public int minTagBytes() {
    return minTagBytes;
  }

  /** Whether this process may use only backends whose timing does not depend on secrets. */
  public boolean requiresConstantTime() {
    return constantTime;
  }

  /** Whether a server may carry traffic here only under keys from a key exchange. */
  public boolean requiresForwardSecrecy(AccessContext context) {
    return forwardSecret.contains(context);
  }

  /** How long a grant that was issued in this kind of place lasts. */
  public Duration grantLifetime(Environment environment) {
    return Objects.requireNonNull(lifetimes.get(environment));
  }

  @Override
  public String toString() {
    return name;
  }
}
