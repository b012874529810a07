package org.ubipri.prisec.gateway.devices.sheet;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.http.AdminApi;
import org.ubipri.prisec.gateway.http.RequestBodies;
import org.ubipri.prisec.gateway.http.Spool;
import org.ubipri.prisec.internal.table.Sheet;

@RestController
@RequestMapping(AdminApi.BASE)
@Tag(name = "Devices")
public record SheetRoutes(DeviceImports imports, ChangeFeed feed) {
  private static final int MAX_SHEET_BYTES = 32 << 20;
  private static final String CSV = "text/csv;charset=UTF-8";

  record ImportReport(
      int devices,
      int withOwnKeys,
      int refused,
      boolean dryRun,
      List<String> ignoredColumns,
      List<String> notes) {}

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
        DeviceSheet.write(imports.devices().pages(null), out);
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
  ImportReport importSheet(
      @RequestAttribute String actor,
      HttpServletRequest request,
      @RequestParam(defaultValue = "false") boolean dryRun)
      throws IOException {
    try (Spool spool = new Spool()) {
      RequestBodies.copyBody(request, MAX_SHEET_BYTES, spool.output());
      Sheet sheet = DeviceSheet.parse(spool::open);
      Imported done = imports.run(actor, sheet, dryRun);
      return feed.applied(
          new ImportReport(
              done.devices(),
              done.withOwnKeys(),
              done.refused(),
              dryRun,
              sheet.unknownHeadings(),
              done.notes()));
    }
  }
}
