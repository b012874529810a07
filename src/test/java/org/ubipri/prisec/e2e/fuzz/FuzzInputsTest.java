package org.ubipri.prisec.e2e.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the fuzzers' seeds and past findings, without Jazzer. */
class FuzzInputsTest {
  static List<String> targets() {
    return Target.NAMES;
  }

  @ParameterizedTest
  @MethodSource("targets")
  void everySampleIsAcceptedAndNoKeptInputFails(String name) throws Exception {
    Target target = Target.named(name);
    int accepted = 0;
    for (byte[] sample : target.samples()) {
      assertThat(target.test(sample)).as(HexFormat.of().formatHex(sample)).isTrue();
      accepted++;
    }
    for (byte[] input : Inputs.keptFor(name)) {
      accepted += target.test(input) ? 1 : 0;
    }
    assertThat(accepted).as("inputs that lead the fuzzer past the first check").isPositive();
  }
}
