package org.ubipri.prisec.gateway.devices.export;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.internal.io.PrivateFiles;

/** Gives one process a working folder, which is removed at the end if it is empty. */
record FolderLock(Path folder, Path file, FileChannel channel) implements AutoCloseable {

  /** Waits for the holder, if there is one, after calling {@code onWait}. */
  static FolderLock take(Path folder, Runnable onWait) {
    Path file = folder.resolve("lock");
    while (true) {
      PrivateFiles.createFolder(folder);
      try {
        FileChannel channel = lock(file, onWait);
        if (channel != null) {
          return new FolderLock(folder, file, channel);
        }
      } catch (NoSuchFileException removedByItsHolder) {
        // The next round makes it again.
      } catch (IOException e) {
        throw PrivateFiles.failure("lock", file, e);
      }
    }
  }

  /** Returns null if the file that it locked has been replaced, and so keeps nobody out. */
  private static @Nullable FileChannel lock(Path file, Runnable onWait) throws IOException {
    FileChannel.open(file, CREATE, WRITE).close();
    Object identity = identityOf(file);
    FileChannel channel = FileChannel.open(file, WRITE);
    boolean isHeld = false;
    try {
      if (channel.tryLock() == null) {
        onWait.run();
        channel.lock();
      }
      isHeld = Objects.equals(identity, identityOf(file));
      return isHeld ? channel : null;
    } finally {
      if (!isHeld) {
        channel.close();
      }
    }
  }

  private static @Nullable Object identityOf(Path file) throws IOException {
    return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
  }

  @Override
  public void close() {
    try (channel) {
      Files.deleteIfExists(file);
      Files.deleteIfExists(folder);
    } catch (DirectoryNotEmptyException stillNeeded) {
      // It has work for the next run, or that run's lock.
    } catch (IOException e) {
      throw PrivateFiles.failure("delete", folder, e);
    }
  }
}
