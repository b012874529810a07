package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.parsed;
import static org.ubipri.prisec.e2e.fuzz.Checks.require;
import static org.ubipri.prisec.e2e.fuzz.Checks.requireFitMessage;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.internal.io.TextFiles;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.policy.Policy;

/** A policy that is accepted has an answer everywhere, and allows no key under 128 bits. */
final class PolicyTarget implements Target {
  private final Path file = Inputs.scratch().resolve("policy.json");

  PolicyTarget() throws IOException {}

  @Override
  public List<byte[]> samples() throws IOException {
    String whole = TextFiles.resource(Policy.class, "default-2026-12.json");
    return List.of(
        Files.readAllBytes(SAMPLES.resolve("policy.json")),
        whole.replace("default-2026-12", "whole").getBytes(StandardCharsets.UTF_8));
  }

  @Override
  public boolean test(byte[] input) throws IOException {
    Inputs.saved(file, input);
    Optional<Policy> policy = parsed(() -> Policy.load(file));
    policy.ifPresent(PolicyTarget::requireSound);
    return policy.isPresent();
  }

  private static void requireSound(Policy policy) {
    requireFitMessage(policy.name());
    require(!Policy.names().contains(policy.name()), "a file passes for a built-in policy");
    for (Environment environment : Environment.values()) {
      require(policy.grantLifetime(environment).toSeconds() > 0, "a grant has no lifetime");
      for (AccessLevel level : AccessLevel.values()) {
        AccessContext context = AccessContext.of(level, environment);
        boolean blocked = level == AccessLevel.BLOCKED;
        int floor = blocked ? Integer.MAX_VALUE : policy.minKeyBits(context);
        require(floor >= 128, "a floor of " + floor);
        for (Cipher cipher : Cipher.values()) {
          require(!policy.permits(context, cipher) || cipher.keyBits() >= floor, "a weak cipher");
        }
      }
    }
  }
}
