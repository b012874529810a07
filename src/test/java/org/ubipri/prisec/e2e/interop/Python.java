package org.ubipri.prisec.e2e.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The Python that {@code .ci/interop-setup} installs. Without it tests skip, but fail in CI. */
public final class Python {
  static final Path ROOT = Path.of(System.getProperty("prisec.root"));
  private static final Path SCRIPTS = ROOT.resolve("src/test/python");

  private Python() {}

  public static Child script(String name, String... arguments) {
    List<String> command =
        new ArrayList<>(List.of(program("python"), "-B", SCRIPTS.resolve(name).toString()));
    command.addAll(List.of(arguments));
    return new Child(command);
  }

  public static String program(String name) {
    return installed("bin/" + name);
  }

  /** A libcoap that has OSCORE. */
  public static String libcoapClient() {
    return installed("libcoap/coap-client");
  }

  private static String installed(String path) {
    Path program = SCRIPTS.resolve(".venv").resolve(path);
    String advice = "Run .ci/interop-setup to install the peers";
    if (Boolean.parseBoolean(System.getenv("CI"))) {
      assertThat(program).as(advice).exists();
    }
    assumeTrue(Files.exists(program), advice);
    return program.toString();
  }
}
