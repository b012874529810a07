package org.ubipri.prisec.gateway.devices;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.admission.Admission;
import org.ubipri.prisec.gateway.activity.ActivityTable;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.context.standing.Role;
import org.ubipri.prisec.gateway.context.standing.RoleTable;
import org.ubipri.prisec.gateway.context.standing.Standing;
import org.ubipri.prisec.gateway.context.standing.Whereabouts;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.selection.Offer;

/** Shows devices as the gateway sees them now. */
public record DeviceViews(Database database, RoleTable roles, Supplier<GatewayConfig> config) {

  public List<DeviceView> views(List<Device> devices) {
    Map<String, Instant> seen =
        new ActivityTable(database).lastSeen(devices.stream().map(Device::id).toList());
    return database.read(() -> devices.stream().map(it -> view(it, seen.get(it.id()))).toList());
  }

  public DeviceView view(Device device) {
    return view(device, new ActivityTable(database).of(device.id()).seenAt());
  }

  private DeviceView view(Device device, @Nullable Instant lastSeen) {
    Standing standing = standingOf(device);
    AccessContext access = standing.access();
    Policy policy = config.get().policy();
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
            : Admission.floor(policy, access, standing.tighten(Offer.any(), policy)),
        it.waivers().keyBits() == 0 ? null : it.waivers().keyBits(),
        it.waivers().skipsChallenge(),
        it.owner(),
        it.groups(),
        it.profile(),
        it.ciphers(),
        Objects.toString(device.credential().cipher(), null),
        device.credential() instanceof OscoreCredential oscore ? oscore.identity() : null,
        device.credential().state().toString(),
        DeviceView.OwnKeysView.of(device.credential()),
        lastSeen);
  }

  public Standing standingOf(Device device) {
    Whereabouts said = device.whereabouts();
    List<Role> own =
        said.assigned().level() == null ? roles.of(device.description().owner()) : List.of();
    return Standing.under(config.get(), said, own, Instant.now());
  }
}
