package org.ubipri.prisec;

import static java.util.function.Predicate.not;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.device.Capabilities;
import org.ubipri.prisec.device.HardwareClass;
import org.ubipri.prisec.internal.library.ProfileLibrary;
import org.ubipri.prisec.internal.names.Names;
import org.ubipri.prisec.internal.text.Text;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.selection.Offer;
import org.ubipri.prisec.selection.ProfileMatch;
import org.ubipri.prisec.selection.ProfileMatch.Kind;

/** Finds a device's profile: named, else measured on its hardware, else of its class, else none. */
record ProfileMatcher(ProfileLibrary library, @Nullable Profile named) {

  static ProfileMatch named(Profile profile) {
    return matched(profile, Kind.NAMED, List.of());
  }

  /** Counts only the figures of the backends that this process has, unless a profile is named. */
  ProfileMatch local(Capabilities device, Function<Cipher, List<String>> backends) {
    ProfileMatch match = match(device, (name, cipher) -> backends.apply(cipher).contains(name));
    if (match.kind() != Kind.MEASURED) {
      return match;
    }
    Profile profile = match.profile().orElseThrow();
    Set<String> unmeasured = new TreeSet<>();
    Stream.of(Cipher.values()).map(backends).forEach(unmeasured::addAll);
    Stream.of(Cipher.values()).map(profile::backends).forEach(it -> it.forEach(unmeasured::remove));
    List<String> notes = new ArrayList<>(match.notes());
    if (!unmeasured.isEmpty()) {
      notes.add(
          "Profile %s lacks backends that are now in use (%s). Run 'prisec bench' again."
              .formatted(profile, Names.join(unmeasured)));
    }
    return matched(profile, Kind.MEASURED, notes);
  }

  /** Like {@link #local} for a device that is not this one, so all figures count. */
  ProfileMatch described(Capabilities device) {
    return match(device, (name, cipher) -> true);
  }

  /** The profile whose figures were taken on this very hardware; the named one comes first. */
  Optional<Profile> measuredOn(Capabilities device) {
    return Optional.ofNullable(named)
        .filter(profile -> profile.fingerprint().equals(Optional.of(device.fingerprint())))
        .or(() -> library.measuredOn(device.fingerprint()).findFirst());
  }

  private ProfileMatch match(Capabilities device, BiPredicate<String, Cipher> counts) {
    if (named != null) {
      return matched(named, Kind.NAMED, otherHardware(List.of(named), device));
    }
    List<String> notes = new ArrayList<>(library.problems());
    Optional<Profile> measured =
        firstUsable(library.measuredOn(device.fingerprint()), counts, notes);
    if (measured.isPresent()) {
      return matched(measured.get(), Kind.MEASURED, notes);
    }
    notes.addAll(otherHardware(library.installed(), device));
    HardwareClass hardware = device.hardwareClass();
    return byClass(firstUsable(library.ofClass(hardware), counts, notes), hardware, notes);
  }

  private static List<String> otherHardware(List<Profile> profiles, Capabilities device) {
    List<Profile> foreign =
        profiles.stream()
            .filter(it -> it.fingerprint().filter(not(device.fingerprint()::equals)).isPresent())
            .toList();
    return foreign.isEmpty()
        ? List.of()
        : List.of(
            "Measured on other hardware than this device's %s: %s."
                .formatted(Text.quote(device.fingerprint()), Names.join(foreign)));
  }

  /** This process's own profile is used only if the device asks for it by its id. */
  ProfileMatch remote(Offer offer) {
    List<String> notes = new ArrayList<>();
    if (offer.profileId().isPresent()) {
      String id = offer.profileId().get();
      Optional<Profile> known =
          named != null && named.id().equalsIgnoreCase(id) ? Optional.of(named) : library.find(id);
      if (known.isPresent()) {
        return matched(known.get(), Kind.NAMED, notes);
      }
      notes.add("The device's profile " + Text.quote(id) + " is not known here.");
    }
    HardwareClass hardware = offer.hardwareClass();
    return byClass(library.ofClass(hardware).findFirst(), hardware, notes);
  }

  private static Optional<Profile> firstUsable(
      Stream<Profile> profiles, BiPredicate<String, Cipher> counts, List<String> notes) {
    for (Profile profile : profiles.toList()) {
      Optional<Profile> usable = profile.limitedTo(counts);
      if (usable.isPresent()) {
        return usable;
      }
      notes.add("Profile " + profile + " fits, but its figures are for backends not in use here.");
    }
    return Optional.empty();
  }

  private static ProfileMatch byClass(
      Optional<Profile> profile, HardwareClass hardware, List<String> notes) {
    return new ProfileMatch(profile, profile.isPresent() ? Kind.CLASS : Kind.RULE, hardware, notes);
  }

  private static ProfileMatch matched(Profile profile, Kind kind, List<String> notes) {
    return new ProfileMatch(Optional.of(profile), kind, profile.hardwareClass(), notes);
  }
}
