package org.ubipri.prisec.cli.support;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.profile.Profile;
import picocli.CommandLine.Option;

/** The option that names a profile. */
public final class ProfileOption {
  @Option(
      names = "--profile",
      paramLabel = "ID|FILE",
      description = "Rank ciphers by this profile instead of matching one.",
      completionCandidates = Choices.Profiles.class)
  private @Nullable Profile profile;

  public Prisec.Builder applyTo(Prisec.Builder builder) {
    return profile == null ? builder : builder.profile(profile);
  }

  public boolean isGiven() {
    return profile != null;
  }
}
