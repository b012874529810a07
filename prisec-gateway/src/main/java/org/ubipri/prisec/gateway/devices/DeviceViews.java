package org.ubipri.prisec.gateway.devices;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.activity.Activity;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.context.standing.Role;
import org.ubipri.prisec.gateway.context.standing.Standing;
import org.ubipri.prisec.gateway.context.standing.Whereabouts;
import org.ubipri.prisec.gateway.diagnosis.Diagnosis;
import org.ubipri.prisec.gateway.diagnosis.Findings;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.selection.Offer;

/** Shows devices as the gateway sees them now. */
public record DeviceViews(Store store, GatewayConfig config) {
  private static final int LATEST_EVENTS = 8;

  public List<DeviceView> views(List<Device> devices) {
    Map<String, Instant> seen =
        store.activity().lastSeen(devices.stream().map(Device::id).toList());
    return store
        .database()
        .read(() -> devices.stream().map(it -> view(it, seen.get(it.id()))).toList());
  }

  public DeviceView view(Device device) {
    return view(device, store.activity().of(device.id()).seenAt());
  }

  private DeviceView view(Device device, @Nullable Instant lastSeen) {
    Standing standing = standingOf(device);
    AccessContext access = standing.access();
    Description it = device.description();
    return new DeviceView(
        device.id(),
        access.level().toString(),
        access.environment().toString(),
        standing.source().toString(),
        device.whereabouts().assigned().levelUnderBlock(),
        device.whereabouts().expiresAt(),
        access.level() == AccessLevel.BLOCKED
            ? null
            : Math.max(
                config.policy().minKeyBits(access),
                standing.tighten(Offer.any(), config.policy()).minKeyBits()),
        it.owner(),
        it.groups(),
        it.profile(),
        it.ciphers(),
        device.credential().cipher().toString(),
        device.credential().senderId(),
        device.credential().state().toString(),
        lastSeen);
  }

  public Diagnosis diagnose(Device device) {
    Activity activity = store.activity().of(device.id());
    List<String> routes =
        config.routes().stream()
            .filter(route -> route.admits(device.id(), device.description().groups()))
            .map(GatewayConfig.Route::name)
            .toList();
    DeviceView view = view(device);
    Findings findings =
        new Findings(device, standingOf(device), activity, config.policy(), Instant.now());
    return new Diagnosis(
        view,
        findings.all(store.lastStart(), store.roles().of(device.description().owner())),
        activity,
        routes,
        store.audit().page(device.id(), null, Long.MAX_VALUE, LATEST_EVENTS));
  }

  private Standing standingOf(Device device) {
    Whereabouts said = device.whereabouts();
    List<Role> roles =
        said.assigned().level() == null
            ? store.roles().of(device.description().owner())
            : List.of();
    return config.standingOf(said, roles, Instant.now());
  }
}
