package org.ubipri.prisec.literature.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.ubipri.prisec.avr.Cleanup;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.io.PrivateFiles;

/** Runs a compiler or a cipher on this machine, for a limited time. */
final class Programs {
  private static final int LIMIT_MINUTES = 5;

  private Programs() {}

  /**
   * Returns the output. It goes through files and not pipes, so that nothing else runs while the
   * program reads its clock.
   *
   * @param what the program's name in messages
   */
  static byte[] run(String what, List<String> line, Path folder, byte[] input) {
    Path out = folder.resolve("out");
    Path err = folder.resolve("err");
    try {
      ProcessBuilder builder =
          new ProcessBuilder(line)
              .directory(folder.toFile())
              .redirectInput(Files.write(folder.resolve("in"), input).toFile())
              .redirectOutput(out.toFile())
              .redirectError(err.toFile());
      int status = await(what, builder);
      if (status != 0) {
        String cause =
            firstError(new String(Files.readAllBytes(err), UTF_8)).orElse("exit status " + status);
        throw new UnavailableException(what + " failed: " + cause);
      }
      return Files.readAllBytes(out);
    } catch (IOException e) {
      throw PrivateFiles.failure("write in", folder, e);
    }
  }

  private static int await(String what, ProcessBuilder builder) {
    Cleanup kill = null;
    try {
      Process process = builder.start();
      kill = new Cleanup(process::destroyForcibly);
      if (!process.waitFor(LIMIT_MINUTES, TimeUnit.MINUTES)) {
        throw new UnavailableException(what + " did not end in " + LIMIT_MINUTES + " minutes.");
      }
      return process.exitValue();
    } catch (IOException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw new UnavailableException(what + " cannot be started: " + cause.getMessage() + ".", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UnavailableException(what + " was interrupted.", e);
    } finally {
      if (kill != null) {
        kill.close();
      }
    }
  }

  private static Optional<String> firstError(String messages) {
    return messages
        .lines()
        .filter(line -> line.contains("error") || line.contains("undefined"))
        .findFirst()
        .or(() -> messages.lines().findFirst());
  }
}
