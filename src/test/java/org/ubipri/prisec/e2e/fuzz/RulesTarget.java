package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.parsed;
import static org.ubipri.prisec.e2e.fuzz.Checks.require;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.ubipri.prisec.access.AccessRules;
import org.ubipri.prisec.access.Frequency;
import org.ubipri.prisec.access.UserProfile;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.Environment;

/** Rules that are accepted give a level for every visit, and leave its place as it is. */
final class RulesTarget implements Target {
  private static final Instant WHEN = Instant.parse("2026-12-25T12:00:00Z");

  private final Path file = Inputs.scratch().resolve("rules.json");

  RulesTarget() throws IOException {}

  @Override
  public List<byte[]> samples() throws IOException {
    return Inputs.of(SAMPLES.resolve("rules.json"));
  }

  @Override
  public boolean test(byte[] input) throws IOException {
    Inputs.saved(file, input);
    AccessRules rules = parsed(() -> AccessRules.load(file, ZoneOffset.UTC)).orElse(null);
    if (rules == null) {
      return false;
    }
    for (UserProfile user : UserProfile.values()) {
      for (Environment place : Environment.values()) {
        AccessContext access = rules.accessOf(user, place, Frequency.NORMAL, WHEN);
        require(access.environment() == place, "a rule moved the user");
      }
    }
    return true;
  }
}
