package org.ubipri.prisec.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpellingTest {
  @ParameterizedTest
  @ValueSource(strings = {"OWNER", "wner", "owne", "owners", "ownner", "oqner", "woner", "ownre"})
  void oneSlipIsClose(String typed) {
    assertThat(Spelling.isClose(typed, "owner")).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "own", "order", "wonre", "owner's", "renwo"})
  void moreIsAnotherWord(String typed) {
    assertThat(Spelling.isClose(typed, "owner")).isFalse();
  }
}
