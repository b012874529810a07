package org.ubipri.prisec.gateway.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.text.Normalizer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LabelsTest {
  @Test
  void aUnifiedNameStaysAsItIsAndIsThatOfItsDecomposedForm() {
    assertThat(
            namesWithEveryCharacter()
                .filter(
                    name -> {
                      String one = Labels.unify(name);
                      return !Labels.unify(one).equals(one)
                          || !Labels.unify(Normalizer.normalize(name, Normalizer.Form.NFD))
                              .equals(one);
                    }))
        .isEmpty();
  }

  @Test
  void unifyingAStoredNameMakesNoSeparatorOrSlash() {
    assertThat(
            namesWithEveryCharacter()
                .map(Labels::normalise)
                .filter(name -> !hasSeparator(name) && hasSeparator(Labels.unify(name))))
        .isEmpty();
  }

  private static boolean hasSeparator(String name) {
    return name.chars().anyMatch(it -> ",;|/\\".indexOf(it) >= 0);
  }

  private static Stream<String> namesWithEveryCharacter() {
    return IntStream.range(0, 0x10000)
        .mapToObj(Character::toString)
        .map(it -> it + "a" + it + " " + it);
  }
}
