package org.ubipri.prisec.cli.gateway;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cli.support.Choices;
import org.ubipri.prisec.cli.support.JsonObject;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.gateway.admin.CredentialFormat;
import org.ubipri.prisec.gateway.admin.Devices;
import org.ubipri.prisec.gateway.admin.ExportFolder;
import org.ubipri.prisec.gateway.fleet.Device;
import org.ubipri.prisec.gateway.fleet.Secret;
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
      "  prisec device export --new --format aiocoap --out sensors"
    })
final class ExportCommand extends StoreCommand {
  @Parameters(paramLabel = "ID", arity = "0..1", description = "The device's id.")
  private @Nullable String id;

  @Option(
      names = "--new",
      description =
          "In place of ID: every device that has no working credentials, each into DIR/ID.")
  private boolean allNew;

  @Option(
      names = "--format",
      required = true,
      paramLabel = "FORMAT",
      description = "aiocoap, json or c.",
      completionCandidates = Choices.CredentialFormats.class)
  private String format = "";

  @SuppressWarnings("unused") // Scripts may give it, but credentials hold for every address.
  @Option(names = "--gateway", hidden = true)
  private @Nullable String gateway;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "DIR",
      description = "The folder to write. No file is overwritten.")
  private Path folder = Path.of("");

  @Override
  void run(Workspace workspace) {
    if (allNew == (id != null)) {
      throw new InvalidInputException("Give either a device's id or --new.");
    }
    CredentialFormat form = CredentialFormat.parse(format);
    Devices devices = workspace.devices();
    if (id != null) {
      List<Path> files = ExportFolder.write(devices, Workspace.actor(), id, form, folder);
      report(
          new JsonObject().with("id", id).with("files", files),
          "Wrote the credentials of "
              + id
              + " to "
              + folder
              + ". Move them to the device; never copy them.");
      return;
    }
    List<String> ids =
        workspace.store().devices().page(null, "", Integer.MAX_VALUE).stream()
            .filter(device -> device.secret().state() != Secret.State.EXPORTED)
            .map(Device::id)
            .toList();
    for (int done = 0; done < ids.size(); done++) {
      String next = ids.get(done);
      try {
        ExportFolder.write(devices, Workspace.actor(), next, form, folder.resolve(next));
      } catch (PrisecException e) {
        output.remark(
            "prisec: Stopped at "
                + Text.quote(next)
                + ", after "
                + DeviceText.count(done)
                + ". The same command goes on from there.");
        throw e;
      }
    }
    report(
        new JsonObject().with("ids", ids),
        "Wrote the credentials of "
            + DeviceText.count(ids.size())
            + " below "
            + folder
            + ". Move them to the devices; never copy them.");
  }
}
