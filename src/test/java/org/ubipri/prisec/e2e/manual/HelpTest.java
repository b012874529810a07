package org.ubipri.prisec.e2e.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.cli.Main;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

class HelpTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  static Stream<String> commands() {
    return withSubcommands(Main.parser()).map(it -> it.getCommandSpec().qualifiedName());
  }

  private static Stream<CommandLine> withSubcommands(CommandLine command) {
    return Stream.concat(
        Stream.of(command),
        command.getSubcommands().values().stream().flatMap(HelpTest::withSubcommands));
  }

  private int run(String line) {
    String[] words = Stream.of(line.split(" ")).skip(1).toArray(String[]::new);
    return Main.run(words, new PrintWriter(out), new PrintWriter(err));
  }

  @ParameterizedTest
  @MethodSource("commands")
  void everyCommandShowsExamplesOfItselfThatParse(String command) {
    assertThat(run(command + " --help")).isZero();
    assertThat(out.toString()).contains("Exit codes: 0 done", "Examples:");
    List<String> examples = out.toString().split("Examples:\\R", -1)[1].lines().toList();
    assertThat(examples).as("one on each line").allMatch(it -> it.startsWith("  prisec "));
    assertThat(examples.stream().flatMap(it -> Invocations.parse(it).stream()))
        .hasSameSizeAs(examples)
        .map(CommandSpec::qualifiedName)
        .anyMatch(it -> (it + " ").startsWith(command + " "));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "prisec detect --cpu-info x",
        "./prisec select --level basic",
        "cat x | prisec select --level chief --environment public",
        "sudo -u prisec PRISEC_HOME=/x /opt/prisec/bin/prisec device lst"
      })
  void aRottenExampleIsCaught(String example) {
    assertThatThrownBy(() -> Invocations.parse(example)).isInstanceOf(ParameterException.class);
  }

  @Test
  void anOptionBeforeASubcommandIsRefusedRatherThanIgnored() {
    assertThat(run("prisec gateway --config site.yaml check")).isEqualTo(2);
    assertThat(err.toString()).contains("--config does not apply to 'prisec gateway check'");
  }

  @Test
  void theSimulatorRefusesABackend() {
    assertThat(run("prisec bench --target atmega328p --backend java")).isEqualTo(2);
    assertThat(err.toString()).contains("--backend does not apply to --target");
  }
}
