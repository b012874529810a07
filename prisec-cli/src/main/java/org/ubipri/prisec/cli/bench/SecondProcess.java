package org.ubipri.prisec.cli.bench;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.bench.internal.paper.PaperRow;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.cli.support.ExitCode;
import org.ubipri.prisec.error.UnavailableException;
import picocli.CommandLine.Model.CommandSpec;

/** Runs this command again. Native code keeps the AES setting that a process loads it with. */
record SecondProcess(CommandSpec command) {
  static final String OPTION = "--second-process";

  List<PaperRow> withoutHardwareAes(List<Cipher> ciphers, int rounds, BenchOptions options)
      throws InterruptedException {
    List<String> words = launcher();
    words.addAll(List.of("bench", "--protocol=paper", "--no-hardware-aes", OPTION, "--out=-"));
    words.add("--rounds=" + rounds);
    words.add("--backend=" + (options.nativeMode() == NativeMode.OFF ? "java" : "native"));
    ciphers.forEach(cipher -> words.add("--cipher=" + cipher));
    if (!options.showsProgress()) {
      words.add("--no-progress");
    }
    try {
      return PaperRow.fromCsv(outputOf(words), "the second process's output");
    } catch (IOException e) {
      throw new UnavailableException(
          "AES was not measured without hardware: " + e.getMessage() + ".", e);
    }
  }

  private List<String> launcher() {
    List<String> words = new ArrayList<>();
    words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    words.addAll(List.of("-Xlog:disable", "--enable-native-access=ALL-UNNAMED"));
    System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.matches("(prisec|jna)\\..*|java\\.io\\.tmpdir"))
        .forEach(name -> words.add("-D" + name + "=" + System.getProperty(name)));
    words.addAll(List.of("-cp", System.getProperty("java.class.path")));
    words.add(command.root().userObject().getClass().getName());
    return words;
  }

  private static byte[] outputOf(List<String> words) throws IOException, InterruptedException {
    Process process = new ProcessBuilder(words).redirectError(Redirect.INHERIT).start();
    Thread stopper = new Thread(process::destroy);
    Runtime.getRuntime().addShutdownHook(stopper);
    try {
      byte[] output = process.getInputStream().readAllBytes();
      if (process.waitFor() != ExitCode.DONE) {
        throw new IOException("its process ended with code " + process.exitValue());
      }
      return output;
    } finally {
      process.destroy();
    }
  }
}
