package org.ubipri.prisec.avr;

import java.io.File;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.io.PrivateFiles;

/** A temporary folder that goes when it is closed, or when the user interrupts the process. */
public final class Scratch implements AutoCloseable {
  private final Path root;
  private final Cleanup removal;

  public Scratch() {
    Path parent = Path.of(System.getProperty("java.io.tmpdir", ""));
    try {
      root = Files.createTempDirectory(parent, "prisec-bench").toAbsolutePath();
    } catch (IOException e) {
      throw PrivateFiles.failure("write in", parent, e);
    }
    File folder = root.toFile();
    removal = new Cleanup(() -> remove(folder));
  }

  public Path newFolder() {
    try {
      return Files.createTempDirectory(root, "");
    } catch (IOException e) {
      throw PrivateFiles.failure("write in", root, e);
    }
  }

  /** Copies a folder of resources, named as for {@link Class#getResource}, and returns the copy. */
  public Path unpack(Class<?> owner, String resourceFolder) {
    URL url = Objects.requireNonNull(owner.getResource(resourceFolder), resourceFolder);
    Path copy = newFolder().resolve("source");
    try {
      if (url.openConnection() instanceof JarURLConnection entry) {
        try (FileSystem jar = FileSystems.newFileSystem(Path.of(entry.getJarFileURL().toURI()))) {
          copyTree(jar.getPath(entry.getEntryName()), copy);
        }
      } else {
        copyTree(Path.of(url.toURI()), copy);
      }
    } catch (IOException | URISyntaxException e) {
      throw new UnavailableException("Cannot unpack " + url + ": " + e.getMessage(), e);
    }
    return copy;
  }

  @Override
  public void close() {
    removal.close();
  }

  private static void copyTree(Path source, Path target) throws IOException {
    try (Stream<Path> tree = Files.walk(source)) {
      for (Path path : tree.toList()) {
        Files.copy(path, target.resolve(source.relativize(path).toString()));
      }
    }
  }

  /** A file that stays behind must not cost the caller its results, so failure is silent. */
  private static void remove(File file) {
    // A user's compiler and ciphers run in here, and what a link of theirs leads to is not ours.
    File[] children = Files.isSymbolicLink(file.toPath()) ? null : file.listFiles();
    for (int i = 0; children != null && i < children.length; i++) {
      remove(children[i]);
    }
    file.delete();
  }
}
