package org.ubipri.prisec.cli.profile;

import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cli.support.Choices;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.names.CipherNames;
import org.ubipri.prisec.profile.Profile;
import picocli.CommandLine.Option;

/** The options that pick the rows and columns of a table of costs. */
final class ViewOptions {
  @Option(
      names = "--cipher",
      paramLabel = "CIPHER",
      split = ",",
      description = "Show only these families or ciphers.",
      completionCandidates = Choices.CiphersAndFamilies.class)
  private List<String> names = new ArrayList<>();

  @Option(
      names = "--size",
      paramLabel = "BYTES",
      split = ",",
      description = "Show these message sizes.")
  private List<Integer> sizes = new ArrayList<>();

  /** Those of a profile's ciphers that were asked for, fastest first. */
  List<Cipher> ciphersOf(Profile profile) {
    List<Cipher> wanted =
        names.stream().flatMap(name -> CipherNames.expand(name).stream()).toList();
    return ProfileReport.ranked(profile).stream()
        .filter(cipher -> wanted.isEmpty() || wanted.contains(cipher))
        .toList();
  }

  List<Integer> sizes() {
    if (sizes.stream().anyMatch(bytes -> bytes < 1)) {
      throw new InvalidInputException("--size must be at least 1 byte.");
    }
    return sizes.isEmpty() ? ProfileReport.SIZES : sizes;
  }
}
