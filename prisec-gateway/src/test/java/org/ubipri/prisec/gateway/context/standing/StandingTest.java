package org.ubipri.prisec.gateway.context.standing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.policy.AccessLevel.ADMIN;
import static org.ubipri.prisec.policy.AccessLevel.ADVANCED;
import static org.ubipri.prisec.policy.AccessLevel.BASIC;
import static org.ubipri.prisec.policy.AccessLevel.BLOCKED;
import static org.ubipri.prisec.policy.AccessLevel.GUEST;
import static org.ubipri.prisec.policy.Environment.PRIVATE;
import static org.ubipri.prisec.policy.Environment.PUBLIC;
import static org.ubipri.prisec.policy.Environment.UNKNOWN;

import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.access.AccessRules;
import org.ubipri.prisec.access.Frequency;
import org.ubipri.prisec.access.UserProfile;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.selection.ForwardSecrecy;
import org.ubipri.prisec.selection.Offer;

class StandingTest {
  private static final Policy POLICY = Policy.named("default");
  private static final AccessRules RULES = AccessRules.defaults(ZoneOffset.UTC);
  private static final Instant NOON = Instant.parse("2027-01-04T12:00:00Z");
  private static final int REFUSED = Integer.MAX_VALUE;

  @Test
  void noUntrustedReportLowersTheFloorOrChangesTheLevelThatUpstreamsSee() {
    for (Whereabouts said : everyContext()) {
      for (Report report : everyReport(false)) {
        Whereabouts after = said.withLearnt(report);

        assertThat(floorOf(after)).as("%s", after).isGreaterThanOrEqualTo(floorOf(said));
        assertThat(accessOf(after).level()).isIn(accessOf(said).level(), BLOCKED);
        assertThat(accessOf(after).environment())
            .matches(it -> report.blocks() || it == UNKNOWN || it == accessOf(said).environment());
      }
    }
  }

  @Test
  void aReplyWithoutALevelBringsTheHighestFloorAndKeepsABlock() {
    for (boolean trusted : List.of(false, true)) {
      for (Whereabouts said : everyContext()) {
        for (Report earlier : everyReport(trusted)) {
          Whereabouts before = said.withLearnt(earlier);

          int highest = Math.max(256, floorOf(before));

          for (Whereabouts after :
              List.of(
                  before.withLearnt(Report.inDoubt(earlier, "why", trusted)),
                  before.inDoubt("why"))) {
            assertThat(floorOf(after)).isEqualTo(highest);
            assertThat(floorOf(after.withEnvironment(PRIVATE, null))).isEqualTo(highest);
            assertThat(floorOf(after.distrusted())).isEqualTo(highest);
            assertThat(floorOf(after.withLevel(GUEST, false))).isLessThan(256);
          }
        }
      }
    }
  }

  @Test
  void onlyALevelThatIsTrustedEndsAPushedDoubt() {
    Whereabouts said = Whereabouts.of(GUEST, PRIVATE).inDoubt("why");

    assertThat(floorOf(said.left())).isEqualTo(256);
    assertThat(floorOf(said.withLearnt(Report.afterExit(null, true)))).isEqualTo(256);
    assertThat(floorOf(said.withLearnt(new Report(GUEST, PRIVATE, null, false)))).isEqualTo(256);
    assertThat(floorOf(said.withLearnt(new Report(GUEST, PRIVATE, null, true)))).isEqualTo(128);
    assertThat(floorOf(said.withPushed(new Report(GUEST, PRIVATE, null, true)))).isEqualTo(128);
  }

  @Test
  void unblockingBringsBackWhateverHeld() {
    for (Whereabouts said : everyContext()) {
      for (Report report : everyReport(true)) {
        for (Whereabouts before : List.of(said, said.withPushed(report), said.withLearnt(report))) {
          for (boolean isOwners : List.of(false, true)) {
            Whereabouts blocked = before.withLevel(BLOCKED, isOwners).withLevel(BLOCKED, isOwners);

            assertThat(floorOf(blocked)).isEqualTo(REFUSED);
            assertThat(standingOf(blocked).atExit()).isNull();
            assertThat(standingOf(blocked.unblocked(isOwners))).isEqualTo(standingOf(before));
          }
        }
      }
    }
  }

  @Test
  void aBlockByTheIdAndOneForTheOwnerAreLiftedApartInAnyOrder() {
    for (boolean first : List.of(false, true)) {
      Whereabouts both =
          Whereabouts.of(ADMIN, PRIVATE).withLevel(BLOCKED, first).withLevel(BLOCKED, !first);
      for (boolean lifted : List.of(false, true)) {
        assertThat(accessOf(both.unblocked(lifted)).level()).isEqualTo(BLOCKED);
        assertThat(accessOf(both.unblocked(lifted).unblocked(!lifted)).level()).isEqualTo(ADMIN);
      }
      assertThat(accessOf(both.withLevel(GUEST, true)).level()).isEqualTo(BLOCKED);
      assertThat(accessOf(both.withLevel(GUEST, true).unblocked(false)).level()).isEqualTo(GUEST);
    }
  }

  @Test
  void nothingButTheOperatorLiftsTheOperatorsBlock() {
    Whereabouts blocked = Whereabouts.of(BLOCKED, PRIVATE);
    for (Report report : everyReport(true)) {
      for (Whereabouts after :
          List.of(
              blocked.withLearnt(report),
              blocked.withPushed(report),
              blocked.left(),
              blocked.withLevel(ADMIN, true))) {
        assertThat(accessOf(after).level()).isEqualTo(BLOCKED);
        assertThat(standingOf(after).atExit()).isNull();
      }
    }
    assertThat(accessOf(blocked.withLevel(BASIC, false)).level()).isEqualTo(BASIC);
    assertThat(
            accessOf(Whereabouts.of(BASIC, PRIVATE).withLevel(BLOCKED, true).withLevel(GUEST, true))
                .level())
        .isEqualTo(GUEST);
  }

  @Test
  void aTrustedReportReplacesTheContextButNotAPushedBlock() {
    Report guest = new Report(GUEST, PRIVATE, null, true);
    Whereabouts said = Whereabouts.of(ADMIN, PUBLIC);

    assertThat(accessOf(said.withLearnt(guest))).isEqualTo(AccessContext.of(GUEST, PRIVATE));
    assertThat(
            accessOf(said.withPushed(new Report(BLOCKED, PUBLIC, null, true)).withLearnt(guest))
                .level())
        .isEqualTo(BLOCKED);
  }

  @Test
  void aNewPlaceAloneEndsNoReportedBlockOrLevel() {
    Whereabouts said = Whereabouts.of(GUEST, PUBLIC);
    for (Report report : everyReport(true)) {
      int expected =
          floorOf(Whereabouts.of(report.level() == null ? GUEST : report.level(), PRIVATE));

      assertThat(floorOf(said.withPushed(report).withEnvironment(PRIVATE, null)))
          .isEqualTo(expected);
      Whereabouts after = said.withLearnt(report).withEnvironment(PRIVATE, null);
      assertThat(floorOf(after)).isGreaterThanOrEqualTo(expected);
      assertThat(accessOf(after)).matches(it -> report.blocks() || it.environment() == PRIVATE);
    }
  }

  @Test
  void expiryAndLeavingKeepTheLevelAndForgetThePlace() {
    Whereabouts said = Whereabouts.of(ADVANCED, PUBLIC);

    assertThat(accessOf(said.withEnvironment(PRIVATE, NOON.plusMillis(1))).environment())
        .isEqualTo(PRIVATE);
    assertThat(accessOf(said.withEnvironment(PRIVATE, NOON)))
        .isEqualTo(AccessContext.of(ADVANCED, UNKNOWN));
    assertThat(accessOf(said.withPushed(new Report(ADMIN, PRIVATE, NOON, true))))
        .isEqualTo(AccessContext.of(ADMIN, UNKNOWN));
    assertThat(accessOf(said.left())).isEqualTo(AccessContext.of(ADVANCED, UNKNOWN));
  }

  @Test
  void theRuleEngineUsesTheRoleForThePlaceAndBlocksWithoutOne() {
    List<Role> roles = List.of(new Role("ana", PRIVATE, UserProfile.STUDENT, Frequency.FREQUENT));
    AccessContext expected = RULES.accessOf(UserProfile.STUDENT, PRIVATE, Frequency.FREQUENT, NOON);

    assertThat(expected.level()).isNotEqualTo(BLOCKED);
    assertThat(Standing.of(Whereabouts.of(null, PRIVATE), roles, RULES, NOON).access())
        .isEqualTo(expected);
    assertThat(Standing.of(Whereabouts.of(null, PUBLIC), roles, RULES, NOON).access().level())
        .isEqualTo(BLOCKED);
  }

  private static List<Whereabouts> everyContext() {
    return Stream.of(AccessLevel.values())
        .flatMap(
            level -> Stream.of(Environment.values()).map(place -> Whereabouts.of(level, place)))
        .toList();
  }

  private static List<Report> everyReport(boolean trusted) {
    return Stream.concat(
            everyContext().stream()
                .map(Whereabouts::assigned)
                .map(it -> new Report(it.level(), it.environment(), null, trusted)),
            Stream.of(Report.afterExit(null, trusted)))
        .toList();
  }

  @Test
  void noUntrustedReportLiftsADemandForForwardSecrecyAndDoubtBringsIt() {
    String json =
        """
        {"schemaVersion": 1, "name": "test", "extends": "default",
         "forwardSecrecy": {"basic": {"public": true, "unknown": false}}}
        """;
    Policy policy = Policy.parse(json, "test");
    List<Whereabouts> bound =
        everyContext().stream().filter(it -> policy.requiresForwardSecrecy(accessOf(it))).toList();
    assertThat(bound).isNotEmpty();
    for (Whereabouts said : bound) {
      assertThat(everyReport(false))
          .map(report -> standingOf(said.withLearnt(report)))
          .allMatch(
              it ->
                  it.access().level() == BLOCKED
                      || policy.requiresForwardSecrecy(it.access())
                      || it.tighten(Offer.any(), policy).forwardSecrecy()
                          == ForwardSecrecy.REQUIRED);
    }
    Standing inDoubt =
        new Standing(
            AccessContext.of(AccessLevel.GUEST, UNKNOWN),
            Standing.Source.UBIPRI,
            List.of(),
            null,
            "No answer.");
    assertThat(inDoubt.tighten(Offer.any(), policy).forwardSecrecy())
        .isEqualTo(ForwardSecrecy.REQUIRED);
    assertThat(inDoubt.tighten(Offer.any(), POLICY).forwardSecrecy())
        .isEqualTo(ForwardSecrecy.PREFERRED);
  }

  private static Standing standingOf(Whereabouts said) {
    return Standing.of(said, List.of(), RULES, NOON);
  }

  private static AccessContext accessOf(Whereabouts said) {
    return standingOf(said).access();
  }

  private static int floorOf(Whereabouts said) {
    return accessOf(said).level() == BLOCKED
        ? REFUSED
        : Math.max(
            POLICY.minKeyBits(accessOf(said)),
            standingOf(said).tighten(Offer.any(), POLICY).minKeyBits());
  }
}
