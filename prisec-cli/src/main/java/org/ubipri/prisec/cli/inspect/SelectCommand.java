package org.ubipri.prisec.cli.inspect;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cli.support.BackendOption;
import org.ubipri.prisec.cli.support.Choices;
import org.ubipri.prisec.cli.support.ContextOptions;
import org.ubipri.prisec.cli.support.CpuinfoOption;
import org.ubipri.prisec.cli.support.Output;
import org.ubipri.prisec.cli.support.PolicyOption;
import org.ubipri.prisec.cli.support.ProfileOption;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.Offer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code prisec select}. */
@Command(
    name = "select",
    description = "Pick the cipher for a user and a place, and say why.",
    footer = {
      "  prisec select --level basic --environment public",
      "  prisec select --level guest --environment private --profile arduino-uno --size 16",
      "  prisec select --level admin --environment private --allow AES,LEA --objective energy"
    })
public final class SelectCommand implements Runnable {
  @Mixin private final ContextOptions context = new ContextOptions();
  @Mixin private final ProfileOption profile = new ProfileOption();
  @Mixin private final CpuinfoOption cpuinfo = new CpuinfoOption();
  @Mixin private final PolicyOption policy = new PolicyOption();

  @Option(
      names = "--objective",
      paramLabel = "speed|energy",
      description = "What to save. The default is energy on battery, and otherwise speed.")
  private @Nullable Objective objective;

  @Option(
      names = "--size",
      paramLabel = "BYTES",
      description = "The size of a typical message. The default is ${DEFAULT-VALUE}.")
  private int size = Offer.any().messageBytes();

  @Option(
      names = "--allow",
      paramLabel = "CIPHER,...",
      description = "Consider only these families or ciphers, such as AES,LEA-256-GCM.",
      completionCandidates = Choices.CiphersAndFamilies.class)
  private String @Nullable [] allow;

  @Mixin private final BackendOption backend = new BackendOption();
  @Mixin private final Output output = new Output();

  @Override
  public void run() {
    Prisec.Builder builder = Prisec.builder().policy(policy.policy()).nativeMode(backend.mode());
    Prisec prisec = profile.applyTo(cpuinfo.applyTo(builder)).build();
    Decision decision = prisec.select(context.context(), offer());
    output.print(() -> DecisionReport.json(decision), out -> DecisionReport.print(decision, out));
  }

  private Offer offer() {
    Offer offer = Offer.any().withMessageBytes(size);
    if (allow != null) {
      offer = offer.withCiphersNamed(String.join(",", allow).split(",", -1));
    }
    return objective == null ? offer : offer.withObjective(objective);
  }
}
