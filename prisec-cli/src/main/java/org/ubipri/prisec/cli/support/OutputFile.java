package org.ubipri.prisec.cli.support;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.io.Draft;
import org.ubipri.prisec.internal.io.PrivateFiles;

/** What {@code --out} names. A file is replaced whole; a descriptor or a device is written to. */
public record OutputFile(Path path) {
  private static final Pattern DESCRIPTORS = Pattern.compile("/dev/fd|/proc/\\d+(/task/\\d+)?/fd");

  /** Streams copy each call's bytes to native memory, so large data moves in pieces. */
  private static final int PIECE_BYTES = 1 << 16;

  /** Refuses a place where the data would destroy keys, or could not go. */
  public void requireSafe() {
    if (isStandardOutput()) {
      return;
    }
    if (Files.isDirectory(path)) {
      throw refusal("a folder");
    }
    if (Files.isRegularFile(path) && holdsKeys()) {
      throw refusal("a keyring");
    }
  }

  /** Like {@link #requireSafe}, for a command that works for long before it writes. */
  public void requireWritable() {
    requireSafe();
    Path folder = path.toAbsolutePath().resolveSibling("");
    if (isStandardOutput() || (Files.exists(path) && !Files.isRegularFile(path))) {
      return;
    }
    if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
      throw refusal("not in a folder that exists and can be written");
    }
  }

  public void write(byte[] data) {
    try {
      if (isStandardOutput()) {
        writeInPieces(data, new FileOutputStream(FileDescriptor.out));
      } else if (path.equals(Path.of("/dev/stderr"))) {
        writeInPieces(data, new FileOutputStream(FileDescriptor.err));
      } else if (Files.exists(path)) {
        writeToExisting(data);
      } else {
        replace(path, data);
      }
    } catch (IOException e) {
      throw PrivateFiles.failure(
          "write", isStandardOutput() ? Path.of("standard output") : path, e);
    }
  }

  private void writeToExisting(byte[] data) throws IOException {
    Path descriptor = descriptor();
    boolean file = Files.isRegularFile(path);
    if (descriptor == null && file) {
      replace(path.toRealPath(), data);
      return;
    }
    // Linux opens the file behind a descriptor anew, even one that Java holds only to read.
    if (descriptor != null
        && !Files.getPosixFilePermissions(descriptor, NOFOLLOW_LINKS).contains(OWNER_WRITE)) {
      throw refusal("not open for writing");
    }
    try (OutputStream stream = new FileOutputStream(path.toFile(), /* append= */ file)) {
      writeInPieces(data, stream);
    }
  }

  /** The descriptor, such as {@code /dev/fd/3}, that the path is or links to. */
  private @Nullable Path descriptor() throws IOException {
    Path step = path.toAbsolutePath();
    while (true) {
      Path folder = Objects.requireNonNull(step.getParent()).toRealPath();
      if (DESCRIPTORS.matcher(folder.toString()).matches()) {
        return step;
      } else if (!Files.isSymbolicLink(step)) {
        return null;
      }
      step = folder.resolve(Files.readSymbolicLink(step));
    }
  }

  private boolean holdsKeys() {
    try {
      Keyring.load(path);
      return true;
    } catch (InvalidInputException somethingElse) {
      return false;
    }
  }

  public boolean isStandardOutput() {
    return path.equals(Path.of("-")) || path.equals(Path.of("/dev/stdout"));
  }

  private InvalidInputException refusal(String what) {
    return new InvalidInputException(path + " is " + what + ". Give --out another name.");
  }

  private static void writeInPieces(byte[] data, OutputStream stream) throws IOException {
    for (int done = 0; done < data.length; done += PIECE_BYTES) {
      stream.write(data, done, Math.min(PIECE_BYTES, data.length - done));
    }
  }

  private static void replace(Path file, byte[] data) throws IOException {
    try (Draft draft = new Draft(file)) {
      draft.removeOnExit();
      draft.write(data);
      draft.replace();
    }
  }
}
