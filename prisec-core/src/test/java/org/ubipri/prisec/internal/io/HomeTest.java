package org.ubipri.prisec.internal.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HomeTest {
  @ParameterizedTest
  @CsvSource({
    "/state, /data, /me, /state",
    "'', /data, /me, /data/prisec",
    "'', relative, /me, /me/.local/share/prisec",
    "'', '', '', /account/.local/share/prisec"
  })
  void followsPrisecHomeAndThenXdg(String chosen, String data, String home, Path expected) {
    Map<String, String> variables =
        Map.of("PRISEC_HOME", chosen, "XDG_DATA_HOME", data, "HOME", home);
    assertThat(Home.locate(variables, "/account")).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"PRISEC_HOEM", "PRISECHOME", "PRISC_HOME", "prisec_home"})
  void aVariableOfTheHostThatOnlyResemblesItIsIgnored(String name) {
    assertThat(Home.locate(Map.of(name, "/state"), "/a")).startsWithRaw(Path.of("/a"));
  }
}
