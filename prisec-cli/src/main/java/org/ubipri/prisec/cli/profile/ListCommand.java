package org.ubipri.prisec.cli.profile;

import java.io.PrintWriter;
import java.util.List;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cli.support.DeviceReport;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.Output;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.internal.library.ProfileLibrary;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.selection.ProfileMatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code prisec profile list}. */
@Command(
    name = "list",
    description = "List the shipped and the installed profiles.",
    footer = "  prisec profile list --json")
final class ListCommand implements Runnable {
  @Mixin private final Output output = new Output();

  private final ProfileLibrary library = ProfileLibrary.atHome();

  @Override
  public void run() {
    ProfileMatch match = Prisec.builder().build().profileMatch();
    List<Profile> profiles = library.ids().stream().map(library::named).toList();
    output.print(
        () ->
            JsonOutput.array(
                profiles,
                it -> ProfileReport.json(it).put("kind", kind(it)).put("inUse", isUsed(it, match))),
        out -> print(profiles, match, out));
    match.notes().forEach(note -> output.remark("prisec: Note: " + note));
  }

  private void print(List<Profile> profiles, ProfileMatch match, PrintWriter out) {
    Table table = new Table("Id", "Kind", "Ciphers", "Time", "Energy", "Device").alignRight(2);
    for (Profile profile : profiles) {
      table.row(
          profile + (isUsed(profile, match) ? " *" : ""),
          kind(profile),
          ProfileReport.ranked(profile).size(),
          ProfileReport.originsText(ProfileReport.times(profile)),
          ProfileReport.originsText(ProfileReport.energies(profile)),
          profile.description());
    }
    table.print(out);
    out.println();
    out.println("* This machine uses " + DeviceReport.describe(match) + ".");
  }

  private String kind(Profile profile) {
    return library.installed().contains(profile) ? "installed" : "shipped";
  }

  private static boolean isUsed(Profile profile, ProfileMatch match) {
    return match.profile().filter(used -> used.id().equals(profile.id())).isPresent();
  }
}
