package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.parsed;
import static org.ubipri.prisec.e2e.fuzz.Checks.require;
import static org.ubipri.prisec.e2e.fuzz.Checks.requirePrintable;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.profile.Cost;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.report.Report;

/** Every cost of a profile that is accepted can be ranked and shown. */
final class ProfileTarget implements Target {
  private final Path file = Inputs.scratch().resolve("profile.json");

  ProfileTarget() throws IOException {}

  @Override
  public List<byte[]> samples() throws IOException {
    return Inputs.of(SAMPLES.resolve("profile.json"), ROOT.resolve("profiles/nrf52840.json"));
  }

  @Override
  public boolean test(byte[] input) throws IOException {
    Inputs.saved(file, input);
    Optional<Profile> profile = parsed(() -> Profile.load(file));
    profile.ifPresent(ProfileTarget::requireUsable);
    profile.ifPresent(it -> ResultsTarget.requireShown(Report.builder().profile(it).build()));
    return profile.isPresent();
  }

  static void requireUsable(Profile profile) {
    requirePrintable(profile.id() + profile.description() + profile.fingerprint());
    Profile again = Profile.parse(profile.toJson(), "again");
    for (Cipher cipher : Cipher.values()) {
      profile.keySetup(cipher).ifPresent(ProfileTarget::requireUsable);
      for (int bytes : new int[] {1, 100, Integer.MAX_VALUE}) {
        profile.time(cipher, bytes).ifPresent(ProfileTarget::requireUsable);
        profile.energy(cipher, bytes).ifPresent(ProfileTarget::requireUsable);
        require(again.time(cipher, bytes).equals(profile.time(cipher, bytes)), "a cost changed");
      }
    }
  }

  private static void requireUsable(Cost cost) {
    require(cost.amount() > 0 && Double.isFinite(cost.amount()), "a cost of " + cost.amount());
    require(cost.spread() >= 0 && Double.isFinite(cost.spread()), "a spread of " + cost.spread());
    requirePrintable(cost + cost.backend() + cost.source());
  }
}
