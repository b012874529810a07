package org.ubipri.prisec;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.internal.library.ProfileLibrary;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.Offer;

/** A dated policy never changes. What it allows and decides is committed, and compared here. */
class DecisionTableTest {
  private static final Path SNAPSHOTS = Fixtures.ROOT.resolve("prisec-core/src/test/snapshots");

  static Stream<String> datedPolicies() {
    return Policy.names().stream().map(name -> Policy.named(name).name()).distinct();
  }

  @ParameterizedTest
  @MethodSource("datedPolicies")
  void matchesItsSnapshot(String name) throws IOException {
    Policy policy = Policy.named(name);
    String table = rules(policy) + "\n" + decisions(policy);
    Path actual = Files.writeString(Path.of("target", name + ".txt"), table);
    assertThat(actual.toAbsolutePath()).hasSameTextualContentAs(SNAPSHOTS.resolve(name + ".txt"));
  }

  private static String rules(Policy policy) {
    StringBuilder out = new StringBuilder("Constant time: " + policy.requiresConstantTime() + "\n");
    out.append("Context: floor, grant lifetime, COSE ids that are permitted (last resort)\n");
    for (AccessContext context : Fixtures.contexts()) {
      StringJoiner line = new StringJoiner(" ", context + ": ", "\n");
      line.add(isBlocked(context) ? "refused" : String.valueOf(policy.minKeyBits(context)));
      line.add(policy.grantLifetime(context.environment()).toString());
      for (Cipher cipher : Cipher.values()) {
        if (policy.permits(context, cipher)) {
          line.add(
              policy.isLastResort(cipher) ? "(" + cipher.coseId() + ")" : "" + cipher.coseId());
        }
      }
      out.append(line);
    }
    return out.toString();
  }

  /** Contexts with one floor must agree, so any that did not would show as a further entry. */
  private static String decisions(Policy policy) {
    Prisec prisec = Prisec.builder().policy(policy).build();
    StringBuilder out = new StringBuilder("Profile, objective, bytes: the cipher at each floor\n");
    for (String id : ProfileLibrary.atHome().ids()) {
      for (Objective objective : Objective.values()) {
        for (int bytes : new int[] {16, 128, 1024, 1 << 20, 10 << 20}) {
          Offer offer =
              Offer.any().withProfileId(id).withObjective(objective).withMessageBytes(bytes);
          List<String> choices =
              Fixtures.contexts().stream()
                  .filter(context -> !isBlocked(context))
                  .map(context -> prisec.selectFor(context, offer))
                  .map(decision -> decision.minKeyBits() + "=" + decision.cipher())
                  .distinct()
                  .toList();
          out.append(
              id + ", " + objective + ", " + bytes + ": " + String.join(" ", choices) + "\n");
        }
      }
    }
    return out.toString();
  }

  private static boolean isBlocked(AccessContext context) {
    return context.level() == AccessLevel.BLOCKED;
  }
}
