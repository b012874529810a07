package org.ubipri.prisec.internal.library;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.ubipri.prisec.device.HardwareClass;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.io.Draft;
import org.ubipri.prisec.internal.io.Home;
import org.ubipri.prisec.internal.io.PrivateFiles;
import org.ubipri.prisec.internal.lazy.Lazy;
import org.ubipri.prisec.internal.names.Names;
import org.ubipri.prisec.internal.shipped.ShippedProfiles;
import org.ubipri.prisec.profile.Profile;

/**
 * The profiles that can be found: the application's own, the shipped ones, and those installed in a
 * home folder. Each file is read once, when it is first needed. Safe for concurrent use.
 */
public final class ProfileLibrary {
  private record Installed(List<Profile> newestFirst, List<String> problems) {}

  private final Path folder;
  private final List<Profile> own;
  private final Map<String, Lazy<Profile>> shipped = new LinkedHashMap<>();
  private final Lazy<Installed> installed;

  /** Looks for installed profiles in the folder {@code profiles} under {@code home}. */
  public ProfileLibrary(Path home, List<Profile> own) {
    this.own = List.copyOf(own);
    this.folder = home.resolve("profiles");
    this.installed = new Lazy<>(() -> readFolder(folder));
    for (String id : ShippedProfiles.ids()) {
      shipped.put(id, new Lazy<>(() -> Profile.named(id)));
    }
  }

  /** The shipped profiles, and those in {@code $PRISEC_HOME}. */
  public static ProfileLibrary atHome() {
    return new ProfileLibrary(Home.locate(), List.of());
  }

  /** Every id that {@link #find} knows. */
  public List<String> ids() {
    Set<String> ids = new LinkedHashSet<>(shipped.keySet());
    local().forEach(profile -> ids.add(profile.id()));
    return List.copyOf(ids);
  }

  /** Looks an id up in any letter case. The id is never used as a path, so it may be anyone's. */
  public Optional<Profile> find(String id) {
    String wanted = id.strip().toLowerCase(Locale.ROOT);
    return withId(own, wanted)
        .or(() -> Optional.ofNullable(shipped.get(wanted)).map(Lazy::get))
        .or(() -> withId(installed.get().newestFirst(), wanted));
  }

  /** The profiles that were measured on hardware with this fingerprint, newest first. */
  public Stream<Profile> measuredOn(String fingerprint) {
    return local().filter(profile -> profile.fingerprint().equals(Optional.of(fingerprint)));
  }

  /** The application's and the shipped profiles of a class, best first. */
  public Stream<Profile> ofClass(HardwareClass hardware) {
    Stream<Profile> candidates =
        ShippedProfiles.idsFor(hardware.architecture())
            .map(id -> Objects.requireNonNull(shipped.get(id)).get());
    return Stream.concat(own.stream(), candidates)
        .filter(profile -> profile.hardwareClass().matches(hardware));
  }

  /** The profiles in the home folder, newest first. */
  public List<Profile> installed() {
    return installed.get().newestFirst();
  }

  /**
   * Stores a profile in the home folder, in place of one with its id, which is kept as {@code
   * ID.previous}. A crash leaves either the old file or the new one. A library that has read the
   * folder already does not read it again.
   *
   * @return the file
   * @throws InvalidInputException if a shipped profile has the id, and would hide this one
   * @throws UnavailableException if the file cannot be written
   */
  public Path install(Profile profile) {
    requireFreeToInstall(profile.id());
    PrivateFiles.createFolder(folder);
    Path file = folder.resolve(profile.id() + ".json");
    try (Draft draft = new Draft(file)) {
      draft.write(profile.toJson().getBytes(UTF_8));
      if (Files.isRegularFile(file)) {
        Files.copy(file, folder.resolve(profile.id() + ".previous"), REPLACE_EXISTING);
      }
      draft.replace();
    } catch (IOException e) {
      throw PrivateFiles.failure("write", file, e);
    }
    return file;
  }

  /**
   * Checks an id ahead of {@link #install}.
   *
   * @throws InvalidInputException if a shipped profile has it
   */
  public void requireFreeToInstall(String id) {
    if (shipped.containsKey(id)) {
      throw new InvalidInputException(
          "The id " + id + " belongs to a shipped profile. Choose another.");
    }
  }

  /** Why installed files were passed over, each with the file, the place and the cause. */
  public List<String> problems() {
    return installed.get().problems();
  }

  /**
   * Like {@link #find}, for an id that must exist.
   *
   * @throws InvalidInputException with the valid ids
   */
  public Profile named(String id) {
    return find(id).orElseThrow(() -> unknown(id));
  }

  private InvalidInputException unknown(String id) {
    String message = String.valueOf(Names.unknown("profile", id, ids()).getMessage());
    return new InvalidInputException((message + " " + String.join(" ", problems())).strip());
  }

  private Stream<Profile> local() {
    return Stream.concat(own.stream(), installed.get().newestFirst().stream());
  }

  private static Optional<Profile> withId(List<Profile> profiles, String id) {
    return profiles.stream().filter(profile -> profile.id().equals(id)).findFirst();
  }

  /** A profile only ranks, so one broken file costs some speed and must not stop a service. */
  private static Installed readFolder(Path folder) {
    File[] files = folder.toFile().listFiles();
    if (files == null) {
      return new Installed(List.of(), List.of());
    }
    Arrays.sort(files, Comparator.comparing(File::lastModified).reversed().thenComparing(f -> f));
    List<Profile> profiles = new ArrayList<>();
    List<String> problems = new ArrayList<>();
    for (File file : files) {
      String name = file.getName().toLowerCase(Locale.ROOT);
      try {
        if (name.endsWith(".json") && !name.startsWith(".") && file.isFile()) {
          profiles.add(Profile.load(file.toPath()));
        }
      } catch (InvalidInputException e) {
        problems.add("An installed profile was passed over: " + e.getMessage());
      }
    }
    return new Installed(List.copyOf(profiles), List.copyOf(problems));
  }
}
