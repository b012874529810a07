package org.ubipri.prisec.gateway.diagnosis;

import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.gateway.activity.Activity;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.DeviceViews;
import org.ubipri.prisec.gateway.store.Store;

/** Gathers all that is known of one device. {@code prisec} has the policy in force. */
public record Diagnoses(Store store, DeviceViews views, Supplier<Prisec> prisec) {
  private static final int LATEST_EVENTS = 8;

  public Diagnosis of(String id) {
    Device device = store.devices().get(id);
    Activity activity = store.activity().of(device.id());
    List<String> routes =
        views.config().get().routes().stream()
            .filter(route -> route.admits(device.id(), device.description().groups()))
            .map(GatewayConfig.Route::name)
            .toList();
    Findings findings =
        new Findings(device, views.standingOf(device), activity, prisec.get(), Instant.now());
    return new Diagnosis(
        views.view(device),
        findings.all(
            store.lastStart(),
            store.deployment().replicas(),
            store.roles().of(device.description().owner())),
        activity,
        routes,
        store.audit().page(device.id(), null, Long.MAX_VALUE, LATEST_EVENTS));
  }
}
