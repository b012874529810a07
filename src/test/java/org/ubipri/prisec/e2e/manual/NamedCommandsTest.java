package org.ubipri.prisec.e2e.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.ArrayList;
import java.util.List;
import org.commonmark.node.Code;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.cli.Main;
import picocli.CommandLine;

/** Holds the commands that the manual names, but that CI does not run, against the real ones. */
class NamedCommandsTest {
  private final CommandLine prisec = Main.parser();

  @Test
  void thoseThatAreNotRunParse() {
    List<Object> parsed = new ArrayList<>();
    for (Page page : Page.all()) {
      for (Step step : Step.of(page)) {
        if (step instanceof Step.NotRun shown) {
          assertThatCode(() -> parsed.addAll(Invocations.parse(shown.command())))
              .as("%s: %s", shown.place(), shown.command())
              .doesNotThrowAnyException();
        }
      }
    }
    assertThat(parsed).isNotEmpty();
  }

  @Test
  void thoseInTheProseExistWithTheirOptions() {
    assertThat(exists("prisec gateway policy --aply")).isFalse();
    assertThat(exists("prisec gateway polcy")).isFalse();
    for (Page page : Page.all()) {
      assertThat(page.nodes(Code.class).map(Code::getLiteral))
          .as("commands in %s", page)
          .filteredOn(text -> text.matches("(\\./)?prisec .*"))
          .allMatch(this::exists);
    }
  }

  /** Prose leaves arguments out and puts capitals in their place, so only names are checked. */
  private boolean exists(String text) {
    CommandLine command = prisec;
    for (String word : text.substring(text.indexOf(' ') + 1).split("[ \\[\\]]+", -1)) {
      if (word.startsWith("--") && command.getCommandSpec().findOption(word) == null) {
        return false;
      } else if (word.matches("[a-z][a-z-]*") && !command.getSubcommands().isEmpty()) {
        command = command.getSubcommands().get(word);
        if (command == null) {
          return false;
        }
      }
    }
    return true;
  }
}
