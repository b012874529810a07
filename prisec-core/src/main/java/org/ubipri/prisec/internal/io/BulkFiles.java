package org.ubipri.prisec.internal.io;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Writes many files for their owner alone, and syncs them together, which a file system does in far
 * fewer commits than one by one. Until {@link #sync}, a crash can leave any of them in part.
 */
public final class BulkFiles {
  private static final int SYNCS_AT_ONCE = 32;

  private final Set<Path> unsynced = new LinkedHashSet<>();

  /** Writes a file that must not exist yet, and any folders above it. */
  public void create(Path file, byte[] content) {
    try {
      createFolder(folderOf(file));
      try (OutputStream out =
          Channels.newOutputStream(PrivateFiles.open(file, CREATE_NEW, WRITE))) {
        out.write(content);
      }
      unsynced.add(file);
      noteEntry(file);
    } catch (IOException e) {
      throw PrivateFiles.failure("write", file, e);
    }
  }

  private void createFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      createFolder(folderOf(folder));
      Files.createDirectory(folder, PrivateFiles.permissions(folder, "rwx------"));
      noteEntry(folder);
    }
  }

  /** Renames a file or a folder that has been synced, to a name that is free. */
  public void move(Path source, Path target) {
    try {
      Files.move(source, target);
      noteEntry(target);
    } catch (IOException e) {
      throw PrivateFiles.failure("write", target, e);
    }
  }

  /** Windows cannot open folders. */
  private void noteEntry(Path path) {
    if (PrivateFiles.isPosix(path)) {
      unsynced.add(folderOf(path));
    }
  }

  private static Path folderOf(Path path) {
    return Objects.requireNonNull(path.toAbsolutePath().getParent());
  }

  public void sync() {
    List<Path> paths = List.copyOf(unsynced);
    unsynced.clear();
    ExecutorService threads = Executors.newFixedThreadPool(SYNCS_AT_ONCE);
    try {
      CompletableFuture.allOf(
              paths.stream()
                  .map(path -> CompletableFuture.runAsync(() -> force(path), threads))
                  .toArray(CompletableFuture<?>[]::new))
          .join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    } finally {
      threads.shutdown();
    }
  }

  private static void force(Path path) {
    try (FileChannel channel = FileChannel.open(path, Files.isDirectory(path) ? READ : WRITE)) {
      channel.force(true);
    } catch (IOException e) {
      throw PrivateFiles.failure("write", path, e);
    }
  }
}
