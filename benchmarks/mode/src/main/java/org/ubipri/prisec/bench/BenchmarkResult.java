package org.ubipri.prisec.bench;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.io.Home;
import org.ubipri.prisec.internal.library.ProfileLibrary;
import org.ubipri.prisec.profile.Profile;

/** A finished benchmark. Nothing is stored until {@link #install} is called. */
public final class BenchmarkResult {
  private final Profile profile;
  private final double spread;
  private final List<String> warnings;

  BenchmarkResult(Profile profile, double spread, List<String> warnings) {
    this.profile = profile;
    this.spread = spread;
    this.warnings = List.copyOf(warnings);
  }

  public Profile profile() {
    return profile;
  }

  /** The run's typical noise: the interquartile range of a figure, as a fraction of its median. */
  public double spread() {
    return spread;
  }

  /** Why figures may be wrong or missing, such as a noisy machine. Show these to the user. */
  public List<String> warnings() {
    return warnings;
  }

  /** Whether every cipher was measured. Only then can the profile be installed. */
  public boolean isComplete() {
    return Stream.of(Cipher.values()).noneMatch(cipher -> profile.backends(cipher).isEmpty());
  }

  /**
   * Installs the profile in {@code $PRISEC_HOME}.
   *
   * @see #install(Path)
   */
  public Path install() {
    return install(Home.locate());
  }

  /**
   * Installs the profile in a home folder, where each {@link Prisec} built afterwards finds it.
   *
   * @return the file
   * @throws InvalidInputException if it is not complete, since the other ciphers would rank last
   * @throws UnavailableException if the file cannot be written; the old one is then left whole
   */
  public Path install(Path home) {
    if (!isComplete()) {
      throw new InvalidInputException(
          "Profile " + profile + " lacks some ciphers, which would rank last. Measure them all.");
    }
    return new ProfileLibrary(home, List.of()).install(profile);
  }
}
