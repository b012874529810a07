package org.ubipri.prisec.e2e;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Starts the packaged command quickly, since the suites start it hundreds of times. */
public final class Packaged {
  private static final Path JAR = Cli.ROOT.resolve("prisec-cli/target/prisec.jar");
  private static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();
  private static final Path ARCHIVE = classArchive();

  private Packaged() {}

  /** Up to the command's own arguments. The flags are the JVM's. */
  public static List<String> command(String... flags) {
    List<String> command = new ArrayList<>(List.of(JAVA, "-XX:SharedArchiveFile=" + ARCHIVE));
    // Without its counters, a killed process leaves no file in the temp folder.
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"));
    command.addAll(List.of(flags));
    command.addAll(List.of("-jar", JAR.toString()));
    return command;
  }

  /** Writes it as a script, for those that want one program. */
  public static Path script(Path file) throws IOException {
    StringBuilder text = new StringBuilder("#!/bin/sh\nexec");
    command().forEach(it -> text.append(" '").append(it.replace("'", "'\\''")).append('\''));
    assertThat(Files.writeString(file, text + " \"$@\"\n").toFile().setExecutable(true)).isTrue();
    return file;
  }

  /** The first fork to need it writes it, once for each build. */
  private static Path classArchive() {
    assertThat(JAR).as("the packaged command, which 'mvn verify' builds").exists();
    long built =
        Stream.concat(
                Stream.of(JAR.toFile()), Stream.of(JAR.resolveSibling("lib").toFile().listFiles()))
            .mapToLong(File::lastModified)
            .max()
            .orElseThrow();
    Path folder = Cli.ROOT.resolve("src/test/target/class-archives");
    Path archive = folder.resolve(built + ".jsa");
    try (FileChannel lock =
        FileChannel.open(Files.createDirectories(folder).resolve("lock"), CREATE, WRITE)) {
      lock.lock();
      if (!Files.exists(archive)) {
        Path writer = Cli.ROOT.resolve("distribution/files/libexec/write-class-archive");
        new Cli(folder, writer.toString()).run(JAVA, JAR.toString(), archive.toString()).expect(0);
      }
      return archive;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
