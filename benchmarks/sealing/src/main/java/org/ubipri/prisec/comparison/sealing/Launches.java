package org.ubipri.prisec.comparison.sealing;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ubipri.prisec.Keyring;

/** Times new JVMs that run {@link FirstSeal}. */
final class Launches {
  private static final int STARTS = 11;

  private Launches() {}

  /** Milliseconds until each of several new processes has printed its result. */
  static double[] time() throws IOException, InterruptedException {
    Path keys = Files.createTempDirectory("prisec").resolve("keys.json");
    Keyring.create(keys);
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    ProcessBuilder command =
        new ProcessBuilder(java, "-cp", coreAlone(), FirstSeal.class.getName(), keys.toString())
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    double[] millis = new double[STARTS];
    try {
      for (int i = 0; i < STARTS; i++) {
        long start = System.nanoTime();
        Process process = command.start();
        boolean printed = process.getInputStream().read() >= 0;
        millis[i] = (System.nanoTime() - start) / 1e6;
        if (process.waitFor() != 0 || !printed) {
          throw new IOException("The first seal failed");
        }
      }
    } finally {
      Files.delete(keys);
      Files.delete(keys.resolveSibling(""));
    }
    return millis;
  }

  /** This module's classes, and prisec-core with what it depends on. */
  private static String coreAlone() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
        .filter(
            entry -> entry.matches(".*(classes|(prisec-core|bcprov|jackson-core|slf4j-api)[^/]*)"))
        .collect(Collectors.joining(File.pathSeparator));
  }
}
