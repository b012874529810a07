package org.ubipri.prisec.cli.profile;

import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cli.support.Choices;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.profile.Cost;
import org.ubipri.prisec.profile.Profile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code prisec profile show}. */
@Command(
    name = "show",
    description = "Show a profile's figures and where they come from.",
    footer = {
      "  prisec profile show",
      "  prisec profile show redmi-note-3 --cipher AES,ChaCha20 --size 64,1024"
    })
final class ShowCommand implements Runnable {
  @Parameters(
      arity = "0..1",
      paramLabel = "ID|FILE",
      description = "The default is this machine's profile.",
      completionCandidates = Choices.Profiles.class)
  private @Nullable Profile named;

  @Mixin private final ViewOptions view = new ViewOptions();

  @Option(names = "--json", description = "Print the whole profile as it is stored.")
  private boolean json;

  @Spec private CommandSpec command;

  @Override
  public void run() {
    Profile profile = named != null ? named : ofThisMachine();
    PrintWriter out = command.commandLine().getOut();
    if (json) {
      out.println(profile.toJson().strip());
      return;
    }
    List<Cipher> ciphers = view.ciphersOf(profile);
    List<Integer> sizes = view.sizes();
    Table about = new Table().row("Profile", profile);
    if (!profile.description().isEmpty()) {
      about.row("Device", profile.description());
    }
    about.row("Class", profile.hardwareClass());
    profile.fingerprint().ifPresent(fingerprint -> about.row("Fingerprint", fingerprint));
    Stream.concat(ProfileReport.times(profile), ProfileReport.energies(profile))
        .map(Cost::source)
        .distinct()
        .forEach(source -> about.row("Source", source));
    Doubts.otherHardware(profile).ifPresent(doubt -> about.row("Note", doubt));
    about.print(out);
    out.println();
    ProfileReport.printAll(profile, ciphers, sizes, out);
  }

  private static Profile ofThisMachine() {
    return Prisec.builder()
        .build()
        .profileMatch()
        .profile()
        .orElseThrow(
            () ->
                new UnavailableException(
                    "No profile fits this machine. Run 'prisec bench', or name one."));
  }
}
