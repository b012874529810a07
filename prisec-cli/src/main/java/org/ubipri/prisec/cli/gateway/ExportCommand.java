package org.ubipri.prisec.cli.gateway;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cli.support.Choices;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.Terminal;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.common.ConflictException;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.Devices;
import org.ubipri.prisec.gateway.devices.export.CredentialFormat;
import org.ubipri.prisec.gateway.devices.export.ExportFolder;
import org.ubipri.prisec.gateway.devices.export.ExportFormat;
import org.ubipri.prisec.internal.text.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code prisec device export}. */
@Command(
    name = "export",
    description =
        "Make a new secret for a device, and write its credentials. The earlier secret stops working.",
    footer = {
      "  prisec device export lamp --format json --out lamp",
      "  prisec device export --new --format aiocoap --out sensors",
      "  prisec device export --new --group lights --format c --out lights",
      "  prisec device export meter --format libcoap,wireshark --out meter"
    })
final class ExportCommand extends AdminCommand {
  @Parameters(paramLabel = "ID", arity = "0..1", description = "The device's id.")
  private @Nullable String id;

  @Option(
      names = "--new",
      description =
          "In place of ID: every device that has no working credentials, each into DIR/ID. If it is interrupted, run it again.")
  private boolean allNew;

  @Option(
      names = "--group",
      paramLabel = "GROUP",
      description = "With --new: only the devices in this group.")
  private @Nullable String group;

  @Option(
      names = "--replace-own-keys",
      description = "With ID: export even if the device has keys of its own, which stop working.")
  private boolean replaceOwnKeys;

  @Option(
      names = "--yes",
      description = "Do not ask before cutting off a device that has been heard.")
  private boolean yes;

  @Option(
      names = "--format",
      required = true,
      paramLabel = "FORMAT",
      description =
          "aiocoap, libcoap, json or c. Add wireshark for a table with which it decrypts the traffic.",
      completionCandidates = Choices.CredentialFormats.class)
  private List<String> formats = List.of();

  @SuppressWarnings("unused") // Scripts may give it, but credentials hold for every address.
  @Option(names = "--gateway", hidden = true)
  private @Nullable String gateway;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "DIR",
      description = "The folder to write. No file is overwritten.")
  private Path folder = Path.of("");

  /** Ids are kept only for JSON, since there may be very many. */
  private final class Progress implements ExportFolder.Listener {
    private final List<String> ids = new ArrayList<>();
    private int exported;
    private int skipped;

    @Override
    public void waits() {
      output.remark("prisec: Waiting for another export to " + folder + ".");
    }

    @Override
    public void exported(String device) {
      exported++;
      if (output.isJson()) {
        ids.add(device);
      }
    }

    @Override
    public void skipped(String device, String cause) {
      skipped++;
      output.warn("Skipped " + Text.quote(device) + ": " + cause);
    }
  }

  @Override
  void run(Administration admin) {
    if (allNew == (id != null)) {
      throw new InvalidInputException("Give either a device's id or --new.");
    } else if (group != null && !allNew) {
      throw new InvalidInputException("--group goes with --new, and not with a device's id.");
    } else if (replaceOwnKeys && allNew) {
      throw new InvalidInputException(
          "--replace-own-keys goes with one device's id, and not with --new.");
    }
    ExportFormat format = ExportFormat.parse(String.join(",", formats));
    Devices devices = admin.devices();
    Progress progress = new Progress();
    ExportFolder export = new ExportFolder(devices, actor(), format, folder, progress);
    if (id == null) {
      exportNew(export, group == null ? device -> true : devices.inGroup(group), progress);
      return;
    }
    Device device = devices.get(id);
    Devices.requireReplaceable(device, replaceOwnKeys);
    devices.cutOffWarning(device).ifPresent(this::confirm);
    report(
        JsonOutput.object()
            .put("id", id)
            .set("files", JsonOutput.strings(export.write(device, replaceOwnKeys))),
        "Wrote the credentials of "
            + id
            + " to "
            + folder
            + ". Move them to the device; never copy them."
            + adviceOn(format));
  }

  private void confirm(String warning) {
    output.warn(warning);
    if (!yes && !output.isJson() && Terminal.isPresent() && !Terminal.agrees("Export it again?")) {
      throw new ConflictException("Nothing was exported, and the device keeps its secret.");
    }
  }

  private void exportNew(ExportFolder export, Predicate<Device> wanted, Progress progress) {
    try {
      export.writeNew(wanted);
    } catch (PrisecException e) {
      output.remark(
          "prisec: Stopped after "
              + DeviceText.count(progress.exported)
              + ". The same command goes on from there.");
      throw e;
    }
    String done =
        "Wrote the credentials of " + DeviceText.count(progress.exported) + " below " + folder;
    if (progress.skipped > 0) {
      throw new InvalidInputException(done + ", but skipped " + progress.skipped + ".");
    }
    report(
        JsonOutput.object().set("ids", JsonOutput.strings(progress.ids)),
        done + ". Move them to the devices; never copy them." + adviceOn(export.format()));
  }

  private static String adviceOn(ExportFormat format) {
    return (format.client() == CredentialFormat.LIBCOAP
            ? " Always run libcoap with both files: -E oscore.conf,oscore.seq."
            : "")
        + (format.withWireshark()
            ? " Keep oscore_contexts for Wireshark, and secret. It does not cover traffic under grants."
            : "");
  }
}
