package org.ubipri.prisec.cli.sealing;

import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cli.support.BackendOption;
import org.ubipri.prisec.cli.support.ContextOptions;
import org.ubipri.prisec.cli.support.PolicyOption;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.cose.Encrypt0;
import org.ubipri.prisec.internal.cose.Encrypt0Header;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code prisec open}. */
@Command(
    name = "open",
    description = "Verify and decrypt sealed data.",
    footer = {
      "  prisec open --keys keys.json < reading.cose",
      "  prisec open --keys keys.json --level basic --environment public --in reading.cose --out reading"
    })
public final class OpenCommand implements Runnable {
  @Mixin private final KeyringOption keys = new KeyringOption();
  @Mixin private final DataOptions data = new DataOptions();

  @ArgGroup(exclusive = false, heading = "To refuse a cipher that the policy forbids here:%n")
  private @Nullable ContextOptions floor;

  @Mixin private final PolicyOption policy = new PolicyOption();
  @Mixin private final BackendOption backend = new BackendOption();

  @Override
  public void run() {
    if (floor == null && policy.isGiven()) {
      throw new InvalidInputException("--policy needs --level and --environment to set a floor.");
    }
    Prisec prisec =
        Prisec.builder()
            .keys(Keyring.load(keys.file()))
            .policy(policy.policy())
            .nativeMode(backend.mode())
            .build();
    BinaryOperator<byte[]> open =
        floor == null ? prisec::open : prisec.opener(floor.context())::open;
    data.convert(Encrypt0.MAX_MESSAGE_BYTES, Encrypt0Header::tooLarge, open);
  }
}
