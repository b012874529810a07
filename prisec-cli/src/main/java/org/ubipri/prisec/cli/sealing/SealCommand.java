package org.ubipri.prisec.cli.sealing;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.Sealer;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cli.support.BackendOption;
import org.ubipri.prisec.cli.support.ContextOptions;
import org.ubipri.prisec.cli.support.PolicyOption;
import org.ubipri.prisec.cli.support.ProfileOption;
import org.ubipri.prisec.error.InvalidInputException;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code prisec seal}. */
@Command(
    name = "seal",
    description = "Encrypt up to 256 MiB in the cipher for a user and a place.",
    footer = {
      "  prisec seal --keys keys.json --level basic --environment public < reading > reading.cose",
      "  prisec seal --keys keys.json --cipher AES-256-GCM --aad row-7 --in reading --out reading.cose"
    })
public final class SealCommand implements Runnable {
  @Mixin private final KeyringOption keys = new KeyringOption();

  @ArgGroup(exclusive = false)
  private @Nullable ContextOptions context;

  @Option(
      names = "--cipher",
      paramLabel = "NAME",
      description = "Use this cipher, in place of --level and --environment. No policy is asked.")
  private @Nullable Cipher cipher;

  @Mixin private final ProfileOption profile = new ProfileOption();
  @Mixin private final PolicyOption policy = new PolicyOption();
  @Mixin private final DataOptions data = new DataOptions();
  @Mixin private final BackendOption backend = new BackendOption();

  @Override
  public void run() {
    Prisec.Builder builder = Prisec.builder().policy(policy.policy()).nativeMode(backend.mode());
    Sealer sealer = sealerOf(profile.applyTo(builder).keys(Keyring.load(keys.file())).build());
    data.convert(Sealer.MAX_DATA_BYTES, SealCommand::tooLarge, sealer::seal);
  }

  private Sealer sealerOf(Prisec prisec) {
    if (cipher == null && context != null) {
      return prisec.sealer(context.context());
    }
    if (cipher == null || context != null) {
      throw new InvalidInputException("Give either --level and --environment, or --cipher.");
    }
    if (policy.isGiven() || profile.isGiven()) {
      throw new InvalidInputException("--cipher leaves --policy and --profile nothing to choose.");
    }
    return prisec.sealerIgnoringPolicy(cipher);
  }

  private static InvalidInputException tooLarge() {
    return new InvalidInputException(
        "One message holds at most " + (Sealer.MAX_DATA_BYTES >> 20) + " MiB. Split the input.");
  }
}
