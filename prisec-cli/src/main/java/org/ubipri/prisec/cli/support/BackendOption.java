package org.ubipri.prisec.cli.support;

import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.internal.names.Names;
import picocli.CommandLine.Option;

/** The option that turns native backends off, or insists on them. */
public final class BackendOption {
  @Option(
      names = "--backend",
      paramLabel = "auto|java|native",
      description = "Use native code if it loads (auto, the default), never, or else fail.",
      completionCandidates = Choices.Backends.class)
  private String backend = "auto";

  public NativeMode mode() {
    return switch (Names.parse("backend", backend, new Choices.Backends().toArray())) {
      case "java" -> NativeMode.OFF;
      case "native" -> NativeMode.REQUIRED;
      default -> NativeMode.AUTO;
    };
  }
}
