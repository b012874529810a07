package org.ubipri.prisec.gateway.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import org.ubipri.prisec.internal.io.PrivateFiles;

/** Exports credentials into a folder, so that a failure leaves the device's old secret in force. */
public final class ExportFolder {
  private ExportFolder() {}

  /** Returns the files that were written. None is ever overwritten, as it may hold a counter. */
  public static List<Path> write(
      Devices devices, String actor, String id, CredentialFormat format, Path folder) {
    Path absolute = folder.toAbsolutePath().normalize();
    List<Path> written = new ArrayList<>();
    try {
      devices.export(
          actor,
          id,
          credentials ->
              new TreeMap<>(format.files(credentials, absolute.toString()))
                  .forEach(
                      (name, content) -> {
                        Path file = folder.resolve(name);
                        PrivateFiles.createFolder(
                            Objects.requireNonNull(absolute.resolve(name).getParent()));
                        PrivateFiles.create(file, content.getBytes(UTF_8));
                        written.add(file);
                      }));
      return written;
    } catch (RuntimeException e) {
      written.forEach(PrivateFiles::delete);
      throw e;
    }
  }
}
