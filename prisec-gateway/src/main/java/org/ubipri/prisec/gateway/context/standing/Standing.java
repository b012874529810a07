package org.ubipri.prisec.gateway.context.standing;

import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.AccessRules;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.selection.ForwardSecrecy;
import org.ubipri.prisec.selection.Offer;

/**
 * The context that holds for a device at one moment.
 *
 * @param source whose word gave the level
 * @param alsoMeets contexts that count only for their floors and demands, after an untrusted
 *     location report
 * @param atExit for a device that its own report blocked, the context in which it can say it left
 * @param doubt why its level is not known, in which case the policy's highest floor holds
 */
public record Standing(
    AccessContext access,
    Source source,
    List<AccessContext> alsoMeets,
    @Nullable AccessContext atExit,
    @Nullable String doubt) {

  private static final List<AccessContext> EVERY_SERVED =
      Stream.of(AccessLevel.values())
          .filter(level -> level != AccessLevel.BLOCKED)
          .flatMap(level -> Stream.of(Environment.values()).map(it -> AccessContext.of(level, it)))
          .toList();

  public enum Source {
    OPERATOR,
    RULES,
    UBIPRI,
    LOCATION_REPORT;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** Under these settings, in which trust that was withdrawn counts for nothing. */
  public static Standing under(
      GatewayConfig config, Whereabouts said, List<Role> roles, Instant now) {
    GatewayConfig.Ubipri ubipri = config.ubipri();
    return of(
        ubipri != null && ubipri.trusted() ? said : said.distrusted(), roles, config.rules(), now);
  }

  /** Weighs all that has been said. {@code roles} are those of the device's owner. */
  public static Standing of(Whereabouts said, List<Role> roles, AccessRules rules, Instant now) {
    Assignment assigned = said.assigned();
    AccessLevel fixed = assigned.level();
    AccessLevel level = fixed != null ? fixed : byRules(assigned.environment(), roles, rules, now);
    Source source = fixed != null ? Source.OPERATOR : Source.RULES;
    Environment place = assigned.environment();
    String doubt = null;

    Report pushed = said.pushed();
    if (pushed != null && fixed != AccessLevel.BLOCKED) {
      place = pushed.environment();
      doubt = pushed.doubt();
      if (pushed.level() != null) {
        level = pushed.level();
        source = Source.UBIPRI;
      }
    }
    Instant end = said.expiresAt();
    if (end != null && (said.expired() || !now.isBefore(end))) {
      place = Environment.UNKNOWN;
    }
    Standing own = new Standing(AccessContext.of(level, place), source, List.of(), null, doubt);
    Report learnt = said.learnt();
    return learnt == null || level == AccessLevel.BLOCKED ? own : own.with(learnt);
  }

  private Standing with(Report learnt) {
    Environment place = learnt.environment();
    if (learnt.blocks()) {
      AccessContext leaving = AccessContext.of(access.level(), Environment.UNKNOWN);
      return new Standing(
          AccessContext.of(AccessLevel.BLOCKED, place),
          Source.LOCATION_REPORT,
          List.of(),
          leaving,
          null);
    }
    AccessContext reported =
        AccessContext.of(Objects.requireNonNullElse(learnt.level(), access.level()), place);
    if (learnt.trusted() && learnt.level() != null) {
      return new Standing(reported, Source.LOCATION_REPORT, List.of(), null, learnt.doubt());
    }
    String either = learnt.doubt() != null ? learnt.doubt() : doubt;
    if (learnt.trusted()) {
      return new Standing(reported, source, List.of(), null, either);
    }
    AccessContext shown =
        place == Environment.UNKNOWN ? AccessContext.of(access.level(), place) : access;
    return new Standing(shown, source, List.of(access, reported), null, either);
  }

  /** The operator's terms for the device, with any floor or demand that a report has added. */
  public Offer tighten(Offer terms, Policy policy) {
    List<AccessContext> met = doubt != null ? EVERY_SERVED : alsoMeets;
    if (met.isEmpty()) {
      return terms;
    }
    Offer higher =
        terms.withMinKeyBits(met.stream().mapToInt(policy::minKeyBits).max().orElseThrow());
    return met.stream().anyMatch(policy::requiresForwardSecrecy)
        ? higher.withForwardSecrecy(ForwardSecrecy.REQUIRED)
        : higher;
  }

  private static AccessLevel byRules(
      Environment environment, List<Role> roles, AccessRules rules, Instant now) {
    for (Role role : roles) {
      if (role.environment() == environment) {
        return rules.accessOf(role.profile(), environment, role.frequency(), now).level();
      }
    }
    return AccessLevel.BLOCKED;
  }
}
