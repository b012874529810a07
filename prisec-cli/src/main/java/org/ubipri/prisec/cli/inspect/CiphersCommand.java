package org.ubipri.prisec.cli.inspect;

import java.io.PrintWriter;
import java.util.List;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cli.support.BackendOption;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.Output;
import org.ubipri.prisec.cli.support.PolicyOption;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.internal.backend.Backend;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.policy.Policy;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import tools.jackson.databind.node.ObjectNode;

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
        () -> JsonOutput.array(List.of(Cipher.values()), it -> json(it, policy, backends)),
        out -> print(policy, backends, out));
  }

  private static ObjectNode json(Cipher cipher, Policy policy, Backends backends) {
    List<Backend> available = backends.available(cipher);
    return JsonOutput.object()
        .put("name", cipher.toString())
        .put("family", cipher.family().toString())
        .put("keyBits", cipher.keyBits())
        .put("nonceBytes", cipher.nonceBytes())
        .put("tagBytes", cipher.tagBytes())
        .put("coseId", cipher.coseId())
        .put("inPolicy", standing(cipher, policy, backends))
        .set("backends", JsonOutput.strings(available.stream().map(Backend::name).toList()))
        .set(
            "constantTimeBackends",
            JsonOutput.strings(
                available.stream()
                    .filter(it -> it.isConstantTime(cipher))
                    .map(Backend::name)
                    .toList()));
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
