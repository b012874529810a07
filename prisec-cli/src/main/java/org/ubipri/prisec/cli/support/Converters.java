package org.ubipri.prisec.cli.support;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.library.ProfileLibrary;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.selection.Objective;
import picocli.CommandLine;

/** Lets any command declare an option of one of the library's types. */
public final class Converters {
  private Converters() {}

  public static void register(CommandLine command) {
    command
        .registerConverter(AccessLevel.class, AccessLevel::parse)
        .registerConverter(Environment.class, Environment::parse)
        .registerConverter(Objective.class, Objective::parse)
        .registerConverter(Cipher.class, Cipher::parse)
        .registerConverter(Policy.class, text -> nameOrFile(text, Policy::named, Policy::load))
        .registerConverter(
            Profile.class, text -> nameOrFile(text, ProfileLibrary.atHome()::named, Profile::load));
  }

  /** A known name wins, so that a stray file called "default" cannot replace that policy. */
  private static <T> T nameOrFile(String text, Function<String, T> named, Function<Path, T> load) {
    try {
      return named.apply(text);
    } catch (InvalidInputException unknownName) {
      if (looksLikePath(text) || Files.isRegularFile(Path.of(text))) {
        return load.apply(Path.of(text));
      }
      throw unknownName;
    }
  }

  private static boolean looksLikePath(String text) {
    return List.of("/", "\\", ".json").stream().anyMatch(text.toLowerCase(Locale.ROOT)::contains);
  }
}
