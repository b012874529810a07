package org.ubipri.prisec.gateway.devices;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.swagger.v3.oas.annotations.Hidden;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.gateway.common.Labels;
import org.ubipri.prisec.gateway.devices.export.CredentialFormat;
import org.ubipri.prisec.gateway.devices.export.ExportArchive;
import org.ubipri.prisec.gateway.devices.sheet.DeviceSheet;
import org.ubipri.prisec.gateway.diagnosis.Diagnosis;
import org.ubipri.prisec.gateway.http.AdminApi;
import org.ubipri.prisec.gateway.http.Page;
import org.ubipri.prisec.gateway.http.Services;
import org.ubipri.prisec.gateway.http.Spool;
import org.ubipri.prisec.internal.table.Sheet;

@RestController
@RequestMapping(AdminApi.BASE)
@Tag(name = "Devices")
public final class DeviceRoutes {
  private static final int MAX_SHEET_BYTES = 32 << 20;
  private static final String CSV = "text/csv;charset=UTF-8";

  record Imported(int devices, boolean dryRun, List<String> ignoredColumns) {}

  record Rotation(@Nullable String cipher) {}

  /**
   * A request for credentials.
   *
   * @param gateway ignored, since credentials hold for every address
   * @param folder where the files will lie on the device; by default its working folder
   */
  record Export(@Nullable String format, @Nullable String gateway, @Nullable String folder) {}

  /** {@code warning} is null unless the export has cut off a device that had been heard. */
  record ExportedFiles(Map<String, String> files, @Nullable String warning) {
    @Override
    public String toString() {
      return files.keySet().toString();
    }
  }

  private final Services services;

  DeviceRoutes(Services services) {
    this.services = services;
  }

  @Operation(summary = "List devices in order of their ids")
  @GetMapping("/devices")
  Page<DeviceView> listDevices(
      @RequestParam(required = false) @Nullable String owner,
      @RequestParam(defaultValue = "") String after,
      @RequestParam(defaultValue = Page.DEFAULT_LIMIT) int limit) {
    String whose = owner == null ? null : Labels.unify(owner);
    return Page.of(
        limit,
        count -> services.inspector().views(services.store().devices().page(whose, after, count)),
        DeviceView::id);
  }

  @Operation(summary = "Enrol a device")
  @PostMapping("/devices")
  @ResponseStatus(HttpStatus.CREATED)
  DeviceView addDevice(@RequestAttribute String actor, @RequestBody NewDevice device) {
    return shown(services.devices().add(actor, device));
  }

  @Operation(summary = "Show a device, and why it is heard or silent")
  @GetMapping("/devices/{id}")
  Diagnosis showDevice(@PathVariable String id) {
    return services.inspector().diagnose(services.devices().get(id));
  }

  @Operation(
      summary =
          "Change a device's description. An absent field is kept, and an empty one is removed")
  @PatchMapping("/devices/{id}")
  DeviceView changeDevice(
      @RequestAttribute String actor, @PathVariable String id, @RequestBody DeviceChange change) {
    return shown(services.devices().change(actor, id, change));
  }

  @Operation(summary = "Remove a device")
  @DeleteMapping("/devices/{id}")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void removeDevice(@RequestAttribute String actor, @PathVariable String id) {
    services.devices().remove(actor, id);
    services.mirror().sync();
  }

  @Operation(
      summary =
          "Replace the secret with one that nobody has, which shuts the device out until an export")
  @PostMapping("/devices/{id}/rotate")
  DeviceView rotateDevice(
      @RequestAttribute String actor,
      @PathVariable String id,
      @RequestBody(required = false) @Nullable Rotation rotation) {
    String cipher = rotation == null ? null : rotation.cipher();
    return shown(
        services.devices().rotate(actor, id, cipher == null ? null : Cipher.parse(cipher)));
  }

  @Operation(
      summary =
          "Make a new secret, and return the files for the device. The earlier secret stops working")
  @PostMapping("/devices/{id}/export")
  ExportedFiles exportDevice(
      @RequestAttribute String actor, @PathVariable String id, @RequestBody Export export) {
    CredentialFormat format =
        CredentialFormat.parse(Objects.requireNonNullElse(export.format(), ""));
    String folder = Objects.requireNonNullElse(export.folder(), ".");
    Map<String, String> files = new TreeMap<>();
    String warning = services.devices().cutOffWarning(services.devices().get(id)).orElse(null);
    services
        .devices()
        .export(actor, id, credentials -> files.putAll(format.files(credentials, folder)));
    return services.applied(new ExportedFiles(files, warning));
  }

  /** The console's own, since a browser saves one file at a time. */
  @Hidden
  @PostMapping(path = "/devices/{id}/export.zip", produces = "application/zip")
  byte[] exportArchive(
      @RequestAttribute String actor, @PathVariable String id, @RequestBody Export export) {
    return ExportArchive.zip(exportDevice(actor, id, export).files());
  }

  @Operation(summary = "Write the fleet as CSV, without secrets")
  @GetMapping(path = "/devices.csv", produces = CSV)
  @ApiResponse(
      responseCode = "200",
      description = "OK",
      content = @Content(mediaType = CSV, schema = @Schema(type = "string")))
  void exportSheet(HttpServletResponse response) throws IOException {
    // On disk first, so that a failure is an error and not a file that looks whole.
    try (Spool spool = new Spool()) {
      try (Writer out = new OutputStreamWriter(spool.output(), UTF_8)) {
        DeviceSheet.write(services.store().devices().pages(null), out);
      }
      response.setContentType(CSV);
      response.setContentLengthLong(spool.size());
      spool.open().transferTo(response.getOutputStream());
    }
  }

  @Operation(
      summary = "Enrol every device of a CSV file, or none. A problem's 'rows' names each bad row",
      requestBody =
          @io.swagger.v3.oas.annotations.parameters.RequestBody(
              required = true,
              content = @Content(mediaType = "text/csv", schema = @Schema(type = "string"))))
  @PostMapping("/devices.csv")
  Imported importSheet(
      @RequestAttribute String actor,
      HttpServletRequest request,
      @RequestParam(defaultValue = "false") boolean dryRun)
      throws IOException {
    try (Spool spool = new Spool()) {
      Services.copyBody(request, MAX_SHEET_BYTES, spool.output());
      Sheet sheet = DeviceSheet.parse(spool::open);
      int devices = services.devices().importAll(actor, sheet, dryRun);
      return services.applied(new Imported(devices, dryRun, DeviceSheet.ignoredColumns(sheet)));
    }
  }

  private DeviceView shown(Device device) {
    return services.applied(services.inspector().view(device));
  }
}
