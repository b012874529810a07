package org.ubipri.prisec.gateway.backup;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.ubipri.prisec.internal.io.PrivateFiles;

/** Names for copies of a database that are still being made. None is to outlast its process. */
final class Drafts {
  /** Not hidden, so that one which {@code kill -9} has left is seen until it is swept away. */
  private static final Pattern NAME =
      Pattern.compile("unfinished-(\\d{1,18})-.{36}\\.prisec-tmp.*");

  /** What SQLite puts beside a file. */
  private static final List<String> SUFFIXES = List.of("", "-journal", "-wal", "-shm");

  private Drafts() {}

  /** Also sweeps the folder. The draft is deleted if the process is told to stop. */
  static Path beside(Path file) {
    Path folder = Objects.requireNonNull(file.toAbsolutePath().getParent());
    sweep(folder);
    long process = ProcessHandle.current().pid();
    Path draft = folder.resolve("unfinished-" + process + "-" + UUID.randomUUID() + ".prisec-tmp");
    SUFFIXES.forEach(suffix -> Path.of(draft + suffix).toFile().deleteOnExit());
    return draft;
  }

  static void delete(Path draft) {
    SUFFIXES.stream()
        .map(suffix -> Path.of(draft + suffix))
        .filter(Files::exists)
        .forEach(PrivateFiles::delete);
  }

  /** Deletes the drafts of processes that are gone. */
  static void sweep(Path folder) {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "unfinished-*")) {
      for (Path file : files) {
        Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
        if (name.matches() && ProcessHandle.of(Long.parseLong(name.group(1))).isEmpty()) {
          Files.deleteIfExists(file);
        }
      }
    } catch (IOException e) {
      // A folder that may only be written to, or another user's draft, is no reason to fail.
    }
  }
}
