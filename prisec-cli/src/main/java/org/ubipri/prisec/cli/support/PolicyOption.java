package org.ubipri.prisec.cli.support;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.policy.Policy;
import picocli.CommandLine.Option;

/** The option that picks a policy. */
public final class PolicyOption {
  @Option(
      names = "--policy",
      paramLabel = "NAME|FILE",
      description = "The policy: default, standards-only or a file.",
      completionCandidates = Choices.Policies.class)
  private @Nullable Policy policy;

  public Policy policy() {
    return policy != null ? policy : Policy.named("default");
  }

  public boolean isGiven() {
    return policy != null;
  }
}
