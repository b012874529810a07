package org.ubipri.prisec.cli.profile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.bench.internal.document.ProfileDocument;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.Output;
import org.ubipri.prisec.cli.support.OutputFile;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.io.TextFiles;
import org.ubipri.prisec.internal.library.ProfileLibrary;
import org.ubipri.prisec.internal.text.Text;
import org.ubipri.prisec.profile.Profile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code prisec profile import}. */
@Command(
    name = "import",
    description = "Install a profile, or figures from an instrument or a board.",
    footer = {
      "  prisec profile import door.json",
      "  prisec profile import serial-output.txt --id door",
      "  prisec profile import trace.csv --into arduino-uno --id door --cipher Ascon-AEAD128 --size 128"
    })
final class ImportCommand implements Runnable {
  private static final int MAX_MEBIBYTES = 128;

  @Parameters(paramLabel = "FILE", description = "The file to read; - is standard input.")
  private Path file;

  @Option(names = "--id", paramLabel = "ID", description = "Give the profile this id.")
  private @Nullable String id;

  @Option(
      names = "--out",
      paramLabel = "FILE",
      description = "Write the profile here instead of installing it.")
  private @Nullable Path out;

  @Option(names = "--replace", description = "Replace an installed profile that has the same id.")
  private boolean replace;

  @Mixin private final TraceImporter trace = new TraceImporter();

  @Mixin private final Output output = new Output();

  @Override
  public void run() {
    Profile read = read();
    Profile profile = id == null ? read : new ProfileDocument(read).id(id).toProfile();
    Path stored = out == null ? install(profile) : write(profile, new OutputFile(out));
    List<String> warnings = Doubts.about(profile);
    warnings.forEach(output::warn);
    if (!new OutputFile(stored).isStandardOutput()) {
      output.print(
          () ->
              ProfileReport.json(profile)
                  .put(out == null ? "installed" : "out", stored.toString())
                  .set("warnings", JsonOutput.strings(warnings)),
          text ->
              new Table()
                  .row("Profile", profile)
                  .row("Energy", ProfileReport.energy(profile, "none"))
                  .row(out == null ? "Installed" : "Written", stored)
                  .print(text));
    }
  }

  private Profile read() {
    byte[] content = content();
    String source = Text.printable(file.toString());
    List<String> kinds = new ArrayList<>(List.of("a profile"));
    for (Importer importer : List.of(trace, new SerialOutputImporter())) {
      if (importer.recognises(content)) {
        return importer.read(content, source);
      }
      kinds.add(importer.kind());
    }
    String text = TextFiles.decode(content, source);
    if (!text.stripLeading().startsWith("{")) {
      throw new InvalidInputException(
          source + ": this is not " + String.join(", nor ", kinds) + ".");
    }
    return Profile.parse(text, source);
  }

  /** Reads the file once, since it may be a pipe. */
  private byte[] content() {
    Path path = file.equals(Path.of("-")) ? Path.of("/dev/stdin") : file;
    return TextFiles.readBytes(path, MAX_MEBIBYTES);
  }

  private Path install(Profile profile) {
    ProfileLibrary library = ProfileLibrary.atHome();
    try {
      library.requireFreeToInstall(profile.id());
    } catch (InvalidInputException e) {
      throw new InvalidInputException(
          "The id " + profile + " belongs to a shipped profile. Give another with --id.", e);
    }
    Optional<String> incomplete = Doubts.missingCiphers(profile);
    if (incomplete.isPresent()) {
      throw new InvalidInputException(
          incomplete.get() + " Measure them all, or name the file with --profile.");
    }
    boolean differs =
        library
            .find(profile.id())
            .filter(old -> !old.toJson().equals(profile.toJson()))
            .isPresent();
    if (differs && !replace) {
      throw new InvalidInputException(
          "Profile " + profile + " is installed already. Add --replace, or give another --id.");
    }
    return library.install(profile);
  }

  private static Path write(Profile profile, OutputFile destination) {
    destination.requireSafe();
    destination.write(profile.toJson().getBytes(UTF_8));
    return destination.path();
  }
}
