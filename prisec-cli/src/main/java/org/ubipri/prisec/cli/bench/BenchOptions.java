package org.ubipri.prisec.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.cli.support.BackendOption;
import org.ubipri.prisec.cli.support.Choices;
import org.ubipri.prisec.cli.support.Output;
import org.ubipri.prisec.cli.support.OutputFile;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.names.CipherNames;
import org.ubipri.prisec.internal.names.ProfileNames;
import org.ubipri.prisec.profile.Profile;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options and streams that every experiment shares. */
final class BenchOptions {
  @Option(names = "--quick", description = "Take fewer samples; a profile then takes under 30 s.")
  private boolean quick;

  @Option(
      names = "--out",
      paramLabel = "FILE",
      description = "Write the result to this file; - is standard output.")
  private @Nullable Path out;

  @Option(
      names = "--cipher",
      paramLabel = "CIPHER",
      split = ",",
      description = "Measure only these families or ciphers. Such a profile is not installed.",
      completionCandidates = Choices.CiphersAndFamilies.class)
  private List<String> cipherNames = new ArrayList<>();

  @Option(
      names = "--id",
      paramLabel = "ID",
      description = "Name the profile or the device. The default comes from the processor.")
  private @Nullable String id;

  @Option(names = "--no-install", description = "Leave the installed profiles as they are.")
  private boolean noInstall;

  @Option(names = "--no-progress", description = "Show no progress on standard error.")
  private boolean noProgress;

  @Mixin private final BackendOption backend = new BackendOption();
  @Mixin private final Output output = new Output();

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  boolean isQuick() {
    return quick;
  }

  Optional<OutputFile> out() {
    return Optional.ofNullable(out).map(OutputFile::new);
  }

  /** The ciphers that were named, or else all. */
  Set<Cipher> ciphers() {
    Set<Cipher> ciphers = EnumSet.noneOf(Cipher.class);
    cipherNames.forEach(name -> ciphers.addAll(CipherNames.expand(name)));
    return ciphers.isEmpty() ? EnumSet.allOf(Cipher.class) : ciphers;
  }

  /** As they were typed, for ciphers that cannot be selected. */
  List<String> cipherNames() {
    return List.copyOf(cipherNames);
  }

  Optional<String> id() {
    return Optional.ofNullable(id).map(ProfileNames::parse);
  }

  boolean installs() {
    return !noInstall;
  }

  boolean showsProgress() {
    return !noProgress;
  }

  NativeMode nativeMode() {
    return backend.mode();
  }

  /** Close it before printing anything else. */
  ProgressLine progress() {
    PrintWriter err =
        noProgress ? new PrintWriter(Writer.nullWriter()) : command.commandLine().getErr();
    return new ProgressLine(err, ProgressLine.isTerminal());
  }

  void warn(String warning) {
    output.warn(warning);
  }

  /** Installs a profile and writes it to {@code --out}. If one fails, the other is still done. */
  Optional<Path> keep(Profile profile, Supplier<Optional<Path>> install) {
    try {
      return install.get();
    } finally {
      out().ifPresent(file -> file.write(profile.toJson().getBytes(UTF_8)));
    }
  }

  /** Prints the summary, unless the result itself has gone to standard output. */
  void summarise(Supplier<Object> asJson, Consumer<PrintWriter> asText) {
    if (out().filter(OutputFile::isStandardOutput).isEmpty()) {
      output.print(asJson, asText);
    }
  }

  /** For shared options that an experiment would otherwise ignore. */
  void refuse(String experiment, String... options) {
    for (String option : options) {
      if (command.commandLine().getParseResult().hasMatchedOption(option)) {
        throw new InvalidInputException(option + " does not apply to " + experiment + ".");
      }
    }
  }

  /** Finds out now, and not after minutes of measuring, that the result has nowhere to go. */
  void requireWritableOut() {
    out().ifPresent(OutputFile::requireWritable);
  }
}
