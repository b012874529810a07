package org.ubipri.prisec.gateway.devices.export;

import io.swagger.v3.oas.annotations.Hidden;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.devices.Devices;
import org.ubipri.prisec.gateway.http.AdminApi;

@RestController
@RequestMapping(AdminApi.BASE)
@Tag(name = "Devices")
public record ExportRoutes(Devices devices, ChangeFeed feed) {
  /**
   * A request for credentials.
   *
   * @param format a client's, such as libcoap, which a comma and wireshark may follow
   * @param gateway ignored, since credentials hold for every address
   * @param folder where the files will lie on the device; by default its working folder
   * @param replaceOwnKeys must be true for a device that has keys of its own, which stop working
   */
  record Export(
      @Nullable String format,
      @Nullable String gateway,
      @Nullable String folder,
      @Nullable Boolean replaceOwnKeys) {}

  /** {@code warning} is null unless the export has cut off a device that had been heard. */
  record ExportedFiles(Map<String, String> files, @Nullable String warning) {
    @Override
    public String toString() {
      return files.keySet().toString();
    }
  }

  private record Reply(ExportFormat format, String folder, Map<String, String> files)
      implements Devices.Delivery {
    @Override
    public void deliver(Credentials credentials) {
      files.putAll(format.files(credentials, folder));
    }

    @Override
    public boolean takesServerId() {
      return format.takesServerId();
    }

    @Override
    public String toString() {
      return format.toString();
    }
  }

  @Operation(
      summary =
          "Make a new secret, and return the files for the device. The earlier secret stops working")
  @PostMapping("/devices/{id}/export")
  ExportedFiles exportDevice(
      @RequestAttribute String actor, @PathVariable String id, @RequestBody Export export) {
    ExportFormat format = ExportFormat.parse(Objects.requireNonNullElse(export.format(), ""));
    String folder = Objects.requireNonNullElse(export.folder(), ".");
    Map<String, String> files = new TreeMap<>();
    String warning = devices.cutOffWarning(devices.get(id)).orElse(null);
    devices.export(
        actor, id, Boolean.TRUE.equals(export.replaceOwnKeys()), new Reply(format, folder, files));
    return feed.applied(new ExportedFiles(files, warning));
  }

  /** The console's own, since a browser saves one file at a time. */
  @Hidden
  @PostMapping(path = "/devices/{id}/export.zip", produces = "application/zip")
  byte[] exportArchive(
      @RequestAttribute String actor, @PathVariable String id, @RequestBody Export export) {
    return ExportArchive.zip(exportDevice(actor, id, export).files());
  }
}
