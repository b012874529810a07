package org.ubipri.prisec.gateway.context;

import java.time.Instant;
import java.util.Optional;
import org.ubipri.prisec.coap.exchange.AccessResolver;
import org.ubipri.prisec.gateway.config.OwnPaths;
import org.ubipri.prisec.gateway.config.live.LiveConfig;
import org.ubipri.prisec.gateway.context.standing.Standing;
import org.ubipri.prisec.gateway.context.standing.Whereabouts;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.devices.cache.DeviceCache;
import org.ubipri.prisec.gateway.devices.cache.DeviceEntry;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.selection.Offer;

/** Tells the listeners where each device stands, from memory. */
public record DeviceAccess(
    DeviceCache devices, ChangeFeed feed, LiveConfig config, OwnReports reports, Expiries expiries)
    implements AccessResolver {
  private final class Bound implements AccessResolver {
    private final DeviceEntry entry;

    Bound(DeviceEntry entry) {
      this.entry = entry;
    }

    @Override
    public AccessContext accessOf(String device) {
      return standingOf(current()).access();
    }

    @Override
    public Offer termsFor(String device) {
      LoadedDevice current = current();
      Whereabouts said = reports.whereaboutsOf(current);
      return said.learnt() == null && said.pushed() == null
          ? current.terms()
          : standingOf(current).tighten(current.terms(), config.get().policy());
    }

    @Override
    public int acceptedKeyBitsOf(String device) {
      return current().device().waivers().keyBits();
    }

    @Override
    public Optional<Exit> exitFor(String device) {
      return Optional.ofNullable(standingOf(current()).atExit())
          .map(access -> new Exit(OwnPaths.LOCATION, access));
    }

    private LoadedDevice current() {
      LoadedDevice device = entry.current();
      if (device == null || feed.isStale()) {
        throw new IllegalStateException(
            device == null ? "the device was removed" : "the database cannot be read");
      }
      return device;
    }
  }

  @Override
  public AccessResolver boundTo(String device) {
    return new Bound(devices.entryOf(device));
  }

  @Override
  public AccessContext accessOf(String device) {
    return boundTo(device).accessOf(device);
  }

  @Override
  public Offer termsFor(String device) {
    return boundTo(device).termsFor(device);
  }

  @Override
  public int acceptedKeyBitsOf(String device) {
    return boundTo(device).acceptedKeyBitsOf(device);
  }

  @Override
  public Optional<Exit> exitFor(String device) {
    return boundTo(device).exitFor(device);
  }

  public Standing standingOf(LoadedDevice device) {
    Whereabouts said = expiries.applyTo(reports.whereaboutsOf(device));
    Instant now = Instant.ofEpochMilli(System.currentTimeMillis());
    return Standing.under(config.get(), said, device.roles(), now);
  }
}
