package org.ubipri.prisec.avr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.error.UnavailableException;

@DisabledOnOs(OS.WINDOWS)
class ToolsTest {
  @TempDir Path bin;

  private Tools with(String script, String... names) throws IOException {
    for (String name : names) {
      Files.writeString(bin.resolve(name), "#!/bin/sh\n" + script + "\n");
      Files.setPosixFilePermissions(
          bin.resolve(name), PosixFilePermissions.fromString("rwx------"));
    }
    return new Tools(bin.toString());
  }

  @Test
  void missingToolsAreNamedWithTheirPackages() {
    assertThatThrownBy(() -> Workshop.open(with("", "avr-ar", "avr-size", "avr-objcopy")))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContainingAll("avr-gcc, simavr.", "apt install gcc-avr avr-libc simavr");
  }

  @Test
  void aMissingCLibraryIsNamed() throws IOException {
    Tools tools = with("echo libc.a", "avr-gcc", "avr-ar", "avr-size", "avr-objcopy", "simavr");

    assertThatThrownBy(() -> Workshop.open(tools))
        .hasMessageContainingAll("no C library", "avr-libc");
  }

  @Test
  void aCrashEndsTheSimulatorAtOnce() throws IOException {
    Tools tools = with("echo 'CORE: *** Invalid write address' >&2; exec sleep 600", "simavr");

    assertThatThrownBy(() -> Simulator.run(tools, bin, bin, Duration.ofSeconds(60)))
        .hasMessageContainingAll("simavr failed", "Invalid write address");
  }

  @Test
  void firmwareThatNeverEndsIsStopped() throws IOException {
    Tools tools = with("exec sleep 600", "simavr");

    assertThatThrownBy(() -> Simulator.run(tools, bin, bin, Duration.ofMillis(100)))
        .hasMessageContaining("simavr did not end");
  }

  @Test
  @Timeout(120)
  void anInterruptLeavesNoFileAndNoProgramBehind(@TempDir Path temporary) throws Exception {
    // A tool's input is closed only once the tool is looked after.
    with(
        "cat; touch \"$0.started\"; exec sleep 600",
        "avr-gcc",
        "avr-ar",
        "avr-size",
        "avr-objcopy",
        "simavr");
    Path started = bin.resolve("avr-gcc.started");
    Process command =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djava.io.tmpdir=" + temporary,
                "-cp",
                System.getProperty("java.class.path"),
                Opener.class.getName(),
                bin.toString())
            .start();
    while (!Files.exists(started)) {
      assertThat(command.waitFor(20, TimeUnit.MILLISECONDS)).as("ended early").isFalse();
    }
    ProcessHandle compiler = command.children().findFirst().orElseThrow();
    assertThat(temporary).isNotEmptyDirectory();

    command.destroy();

    assertThat(command.onExit()).succeedsWithin(Duration.ofMinutes(1));
    assertThat(temporary).isEmptyDirectory();
    // Until it is reaped a killed process counts as alive, but it has no command.
    while (compiler.info().command().isPresent()) {
      Thread.sleep(20);
    }
  }

  static final class Opener {
    private Opener() {}

    public static void main(String[] arguments) {
      Workshop.open(new Tools(arguments[0])).close();
    }
  }
}
