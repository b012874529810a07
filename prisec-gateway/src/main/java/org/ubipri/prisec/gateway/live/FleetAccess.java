package org.ubipri.prisec.gateway.live;

import java.time.Instant;
import java.util.Optional;
import org.ubipri.prisec.coap.exchange.AccessResolver;
import org.ubipri.prisec.gateway.config.OwnPaths;
import org.ubipri.prisec.gateway.fleet.Standing;
import org.ubipri.prisec.gateway.fleet.Whereabouts;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.selection.Offer;

/** Tells the CoAP layer where each device stands, from memory. */
public record FleetAccess(Mirror mirror, LiveConfig config, Expiries expiries)
    implements AccessResolver {
  @Override
  public AccessContext accessOf(String device) {
    return standingOf(memberOf(device)).access();
  }

  @Override
  public Offer termsFor(String device) {
    Member member = memberOf(device);
    Whereabouts said = mirror.moves().whereaboutsOf(member);
    return said.learnt() == null && said.pushed() == null
        ? member.terms()
        : standingOf(member).tighten(member.terms(), config.get().policy());
  }

  @Override
  public Optional<Exit> exitFor(String device) {
    return Optional.ofNullable(standingOf(memberOf(device)).atExit())
        .map(access -> new Exit(OwnPaths.LOCATION, access));
  }

  public Standing standingOf(Member member) {
    Whereabouts said = expiries.applyTo(mirror.moves().whereaboutsOf(member));
    return config
        .get()
        .standingOf(said, member.roles(), Instant.ofEpochMilli(System.currentTimeMillis()));
  }

  private Member memberOf(String device) {
    Member member = mirror.member(device);
    if (member == null || mirror.isStale()) {
      throw new IllegalStateException(
          member == null ? "the device was removed" : "the database cannot be read");
    }
    return member;
  }
}
