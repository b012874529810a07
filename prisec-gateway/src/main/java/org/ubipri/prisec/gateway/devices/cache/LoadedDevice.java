package org.ubipri.prisec.gateway.devices.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.gateway.context.standing.Role;
import org.ubipri.prisec.gateway.context.standing.RoleTable;
import org.ubipri.prisec.gateway.devices.Description;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.Waivers;
import org.ubipri.prisec.selection.Offer;

/**
 * A device as a running gateway holds it. Immutable but for its spare sequence numbers.
 *
 * @param roles its owner's, if its level is left to the rules
 * @param enrolment null unless its secret has been opened
 */
public record LoadedDevice(
    Device device, Offer terms, List<Role> roles, @Nullable Enrolment enrolment, SpareBlock spare) {

  /** A fleet has few kinds, which its devices share. */
  private static final Cache<Description, Offer> TERMS =
      Caffeine.newBuilder().maximumSize(1024).executor(Runnable::run).build();

  /** Without their secrets. */
  public static List<LoadedDevice> of(RoleTable table, List<Device> devices) {
    Map<String, List<Role>> roles =
        table.ofEach(
            devices.stream()
                .filter(LoadedDevice::goesByRules)
                .map(it -> it.description().owner())
                .filter(Objects::nonNull)
                .distinct()
                .toList());
    return devices.stream()
        .map(
            it ->
                new LoadedDevice(
                    it.with(it.credential().withoutSecret()),
                    termsOf(it.description()),
                    goesByRules(it)
                        ? roles.getOrDefault(it.description().owner(), List.of())
                        : List.of(),
                    null,
                    new SpareBlock()))
        .toList();
  }

  private static boolean goesByRules(Device device) {
    return device.whereabouts().assigned().level() == null;
  }

  private static Offer termsOf(Description it) {
    return TERMS.get(
        new Description(null, List.of(), it.profile(), it.ciphers(), Waivers.NONE),
        Description::terms);
  }

  LoadedDevice with(@Nullable Enrolment opened, SpareBlock numbers) {
    return new LoadedDevice(device, terms, roles, opened, numbers);
  }

  public String id() {
    return device.id();
  }

  public @Nullable String owner() {
    return device.description().owner();
  }
}
