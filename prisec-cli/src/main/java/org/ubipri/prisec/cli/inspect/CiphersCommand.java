package org.ubipri.prisec.cli.inspect;

import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Stream;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cli.support.BackendOption;
import org.ubipri.prisec.cli.support.JsonObject;
import org.ubipri.prisec.cli.support.Output;
import org.ubipri.prisec.cli.support.PolicyOption;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.internal.backend.Backend;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.policy.Policy;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code prisec ciphers}. */
@Command(
    name = "ciphers",
    description = "List the ciphers, and the backends that run them here.",
    footer = {"  prisec ciphers", "  prisec ciphers --policy standards-only --json"})
public final class CiphersCommand implements Runnable {
  @Mixin private final PolicyOption policyOption = new PolicyOption();
  @Mixin private final BackendOption backendOption = new BackendOption();
  @Mixin private final Output output = new Output();

  @Override
  public void run() {
    Policy policy = policyOption.policy();
    Backends all = Backends.load(backendOption.mode());
    Backends backends = policy.requiresConstantTime() ? all.constantTimeOnly() : all;
    output.print(
        () -> Stream.of(Cipher.values()).map(cipher -> json(cipher, policy, backends)).toList(),
        out -> print(policy, backends, out));
  }

  private static JsonObject json(Cipher cipher, Policy policy, Backends backends) {
    List<Backend> available = backends.available(cipher);
    return new JsonObject()
        .with("name", cipher)
        .with("family", cipher.family())
        .with("keyBits", cipher.keyBits())
        .with("nonceBytes", cipher.nonceBytes())
        .with("tagBytes", cipher.tagBytes())
        .with("coseId", cipher.coseId())
        .with("inPolicy", standing(cipher, policy, backends))
        .with("backends", available.stream().map(Backend::name).toList())
        .with(
            "constantTimeBackends",
            available.stream().filter(it -> it.isConstantTime(cipher)).map(Backend::name).toList());
  }

  private static void print(Policy policy, Backends backends, PrintWriter out) {
    Table table =
        new Table("Cipher", "Key bits", "Tag bytes", "COSE id", "In policy", "Backends")
            .alignRight(1, 2, 3);
    for (Cipher cipher : Cipher.values()) {
      List<String> names =
          backends.available(cipher).stream()
              .map(backend -> backend.name() + (backend.isConstantTime(cipher) ? "*" : ""))
              .toList();
      table.row(
          cipher,
          cipher.keyBits(),
          cipher.tagBytes(),
          cipher.coseId(),
          standing(cipher, policy, backends),
          names.isEmpty() ? "none" : String.join(", ", names));
    }
    table.print(out);
    out.println();
    out.println("* Constant-time on this machine. The policy is " + policy + ".");
  }

  private static String standing(Cipher cipher, Policy policy, Backends backends) {
    if (!policy.lists(cipher)
        || cipher.tagBytes() < policy.minTagBytes()
        || backends.available(cipher).isEmpty()) {
      return "no";
    }
    return policy.isLastResort(cipher) ? "last resort" : "yes";
  }
}
