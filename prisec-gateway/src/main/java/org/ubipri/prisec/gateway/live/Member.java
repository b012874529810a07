package org.ubipri.prisec.gateway.live;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.gateway.fleet.Description;
import org.ubipri.prisec.gateway.fleet.Device;
import org.ubipri.prisec.gateway.fleet.Role;
import org.ubipri.prisec.gateway.fleet.Secret;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.selection.Offer;

/**
 * A device as a running gateway holds it. Immutable but for its spare sequence numbers.
 *
 * @param roles its owner's, if its level is left to the rules
 * @param enrolment null unless its secret has been opened
 */
public record Member(
    Device device,
    Offer terms,
    List<Role> roles,
    @Nullable Enrolment enrolment,
    SpareNumbers.Slot spare) {

  /** A fleet has few kinds, which its devices share. */
  private static final Cache<Description, Offer> TERMS =
      Caffeine.newBuilder().maximumSize(1024).executor(Runnable::run).build();

  /** Without their secrets. */
  public static List<Member> of(Store store, List<Device> devices) {
    Map<String, List<Role>> roles =
        store
            .roles()
            .ofEach(
                devices.stream()
                    .filter(Member::goesByRules)
                    .map(it -> it.description().owner())
                    .filter(Objects::nonNull)
                    .distinct()
                    .toList());
    return devices.stream()
        .map(
            it ->
                new Member(
                    withoutSealedSecret(it),
                    termsOf(it.description()),
                    goesByRules(it)
                        ? roles.getOrDefault(it.description().owner(), List.of())
                        : List.of(),
                    null,
                    new SpareNumbers.Slot()))
        .toList();
  }

  private static boolean goesByRules(Device device) {
    return device.whereabouts().assigned().level() == null;
  }

  /** It would be half of what a device takes up. */
  private static Device withoutSealedSecret(Device device) {
    Secret it = device.secret();
    return device.with(new Secret(it.cipher(), it.senderId(), "", it.state(), it.since()));
  }

  private static Offer termsOf(Description it) {
    return TERMS.get(
        new Description(null, List.of(), it.profile(), it.ciphers()), Description::terms);
  }

  Member with(@Nullable Enrolment opened, SpareNumbers.Slot numbers) {
    return new Member(device, terms, roles, opened, numbers);
  }

  public String id() {
    return device.id();
  }

  public @Nullable String owner() {
    return device.description().owner();
  }
}
