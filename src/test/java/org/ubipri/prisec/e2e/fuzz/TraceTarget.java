package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.parsed;

import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.ubipri.prisec.bench.internal.trace.PulsePlan;
import org.ubipri.prisec.bench.internal.trace.TraceImport;
import org.ubipri.prisec.bench.internal.trace.TraceLayout;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.profile.Profile;

/** A power trace gives a usable profile, or a refusal. */
final class TraceTarget implements Target {
  private final Profile profile = Profile.load(SAMPLES.resolve("profile.json"));

  @Override
  public boolean test(byte[] input) {
    boolean plain = test(input, OptionalDouble.empty(), false);
    return test(input, OptionalDouble.of(0.1), true) || plain;
  }

  private boolean test(byte[] csv, OptionalDouble shuntOhms, boolean twoPulsesLessIdle) {
    TraceLayout layout = new TraceLayout(List.of(), shuntOhms);
    PulsePlan plan =
        new PulsePlan(
            List.of(Cipher.CHACHA20_POLY1305),
            List.of(128),
            Optional.empty(),
            1,
            twoPulsesLessIdle,
            twoPulsesLessIdle);
    Optional<Profile> traced =
        parsed(
            () ->
                new TraceImport(csv, "trace", layout, plan, Checks::requireFitMessage)
                    .into(profile));
    traced.ifPresent(ProfileTarget::requireUsable);
    return traced.isPresent();
  }
}
