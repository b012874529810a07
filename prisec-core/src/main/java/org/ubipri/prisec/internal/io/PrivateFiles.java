package org.ubipri.prisec.internal.io;

import static java.nio.file.StandardOpenOption.READ;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.Set;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.text.Text;

/**
 * Writes files that hold secrets: readable by their owner alone from the first byte, whole or not
 * at all, and on stable storage before the call returns.
 */
public final class PrivateFiles {
  private PrivateFiles() {}

  /** Writes a file that must not exist yet. */
  public static void create(Path file, byte[] content) {
    try (Draft draft = new Draft(file)) {
      draft.write(content);
      draft.create();
    } catch (FileAlreadyExistsException e) {
      throw new InvalidInputException(
          Text.printable(file + " exists already, and was left as it is. Choose another name."), e);
    } catch (IOException e) {
      throw failure("write", file, e);
    }
  }

  /** Replaces a file, which a failure or a crash leaves whole. Hold a {@link ProcessLock}. */
  public static void replace(Path file, byte[] content) {
    try (Draft draft = Draft.inPlaceOfLast(file)) {
      draft.write(content);
      draft.replace();
    } catch (IOException e) {
      throw failure("write", file, e);
    }
  }

  public static void delete(Path file) {
    try {
      Files.deleteIfExists(file);
      syncFolderOf(file);
    } catch (IOException e) {
      throw failure("delete", file, e);
    }
  }

  /** Creates a folder, and any missing above it, for the owner alone. */
  public static void createFolder(Path folder) {
    if (Files.isDirectory(folder)) {
      return;
    }
    try {
      Files.createDirectories(folder, permissions(folder, "rwx------"));
      syncFolderOf(folder);
    } catch (IOException e) {
      throw failure("create", folder, e);
    }
  }

  static FileChannel open(Path file, OpenOption... options) throws IOException {
    return FileChannel.open(file, Set.of(options), permissions(file, "rw-------"));
  }

  /** Java's own message for most of these is the bare path. */
  public static UnavailableException failure(String action, Path path, IOException e) {
    String cause = e instanceof FileSystemException known ? known.getReason() : e.getMessage();
    if (e instanceof AccessDeniedException) {
      cause = "permission denied";
    } else if (e instanceof NoSuchFileException) {
      cause = "no such file or folder";
    } else if (e instanceof FileAlreadyExistsException) {
      cause = "a file is in the way";
    }
    return new UnavailableException(
        Text.printable("Cannot " + action + " " + path + ": " + cause + "."), e);
  }

  /** A rename survives a power cut only once its folder is synced. Windows cannot open folders. */
  static void syncFolderOf(Path file) throws IOException {
    if (isPosix(file)) {
      Path folder = Objects.requireNonNull(file.toAbsolutePath().getParent());
      try (FileChannel channel = FileChannel.open(folder, READ)) {
        channel.force(true);
      }
    }
  }

  static FileAttribute<?>[] permissions(Path path, String mode) {
    return isPosix(path)
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode))
        }
        : new FileAttribute<?>[0];
  }

  static boolean isPosix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }
}
