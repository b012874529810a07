package org.ubipri.prisec.cli.sealing;

import java.nio.file.Path;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.cli.support.Output;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code prisec keygen}. */
@Command(
    name = "keygen",
    description = "Create a keyring for sealed data.",
    footer = "  prisec keygen --out keys.json")
public final class KeygenCommand implements Runnable {
  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  @Option(
      names = "--out",
      required = true,
      paramLabel = "FILE",
      description = "The file to create, for its owner alone. It must not exist.")
  private Path file;

  @Mixin private final Output output = new Output();

  @Override
  public void run() {
    KeysCommand.print(Keyring.create(file), output);
  }
}
