package org.ubipri.prisec.e2e.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Asks a real bash what the archive's script offers for the last word of a line. */
class CompletionTest {
  private static final Path SCRIPT =
      Page.ROOT.resolve("distribution/target/generated-files/completion/prisec.bash");
  private static final Pattern LIST = Pattern.compile("local \\w+_option_args=");
  private static final String PRESS_TAB =
      """
      source "$0"
      COMP_LINE=$1
      read -ra COMP_WORDS <<<"$COMP_LINE"
      [[ $COMP_LINE != *' ' ]] || COMP_WORDS+=('')
      COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
      [[ $(complete -p prisec) =~ -F\\ ([^ ]+) ]] && "${BASH_REMATCH[1]}"
      echo "${COMPREPLY[*]}"
      """;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "prisec de | demo detect device",
        "prisec gateway ro | rotate-key",
        "prisec gateway token re | revoke",
        "prisec device add lamp --en | --environment",
        "'prisec select --level ' | blocked guest basic advanced admin",
        "prisec select --level basic --environment p | private public",
        "prisec select --policy standards-only- | standards-only-2026-12",
        "prisec select --profile redmi | redmi-note-3 redmi-note-3-soft-aes",
        "prisec select --allow LEA | LEA LEA-128-GCM LEA-192-GCM LEA-256-GCM",
        "prisec seal --cipher Asc | Ascon-AEAD128",
        "prisec seal --backend n | native",
        "prisec seal --keys k | keys.json",
        "prisec device add lamp --level r | rules",
        "prisec device rotate lamp --cipher Cha | ChaCha20-Poly1305",
        "'prisec device export lamp --format ' | aiocoap json c libcoap wireshark",
        "prisec context set lamp --environment u | unknown",
        "prisec context role set ana --frequency l | less_frequent",
        "prisec client p | post put",
        "prisec profile show esp | esp8266",
        "prisec report --size 16 esp | esp8266",
        "prisec bench --suite n | nist-finalists",
      })
  void offers(String typed, String expected, @TempDir Path folder) throws Exception {
    Files.createFile(folder.resolve("keys.json"));
    // Outside a real completion, compopt only complains.
    Process bash =
        new ProcessBuilder("bash", "-c", "compopt() { :; }; " + PRESS_TAB, SCRIPT.toString(), typed)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    String offered = new String(bash.getInputStream().readAllBytes(), UTF_8);
    assertThat(offered.strip().split("\\s+")).containsExactlyInAnyOrder(expected.split(" "));
  }

  @Test
  void bashFallsBackOnFilesWhereNoValueMatches() throws IOException {
    assertThat(Files.readString(SCRIPT)).contains("-o default prisec").doesNotContain("+o default");
  }

  /** Picocli names a list of values after its option's label, so a second would hide the first. */
  @Test
  void noCommandHasTwoListsOfOneName() throws IOException {
    String[] functions = Files.readString(SCRIPT).split("\nfunction ", -1);
    assertThat(functions).anyMatch(LIST.asPredicate());
    for (String function : functions) {
      assertThat(LIST.matcher(function).results().map(MatchResult::group))
          .as(function.lines().findFirst().orElseThrow())
          .doesNotHaveDuplicates();
    }
  }
}
