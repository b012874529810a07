package org.ubipri.prisec.gateway.context;

import java.time.Instant;
import java.util.Optional;
import org.ubipri.prisec.coap.exchange.AccessResolver;
import org.ubipri.prisec.gateway.config.OwnPaths;
import org.ubipri.prisec.gateway.config.live.LiveConfig;
import org.ubipri.prisec.gateway.context.standing.Standing;
import org.ubipri.prisec.gateway.context.standing.Whereabouts;
import org.ubipri.prisec.gateway.devices.cache.DeviceCache;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.selection.Offer;

/** Tells the CoAP layer where each device stands, from memory. */
public record DeviceAccess(DeviceCache mirror, LiveConfig config, Expiries expiries)
    implements AccessResolver {
  @Override
  public AccessContext accessOf(String device) {
    return standingOf(memberOf(device)).access();
  }

  @Override
  public Offer termsFor(String device) {
    LoadedDevice member = memberOf(device);
    Whereabouts said = expiries.applyTo(mirror.moves().whereaboutsOf(member));
    return said.learnt() == null && said.pushed() == null
        ? member.terms()
        : standingOf(member).tighten(member.terms(), config.get().policy());
  }

  @Override
  public Optional<Exit> exitFor(String device) {
    return Optional.ofNullable(standingOf(memberOf(device)).atExit())
        .map(access -> new Exit(OwnPaths.LOCATION, access));
  }

  public Standing standingOf(LoadedDevice member) {
    Whereabouts said = mirror.moves().whereaboutsOf(member);
    return config
        .get()
        .standingOf(said, member.roles(), Instant.ofEpochMilli(System.currentTimeMillis()));
  }

  private LoadedDevice memberOf(String device) {
    LoadedDevice member = mirror.member(device);
    if (member == null || mirror.isStale()) {
      throw new IllegalStateException(
          member == null ? "the device was removed" : "the database cannot be read");
    }
    return member;
  }
}
