package org.ubipri.prisec.gateway.inbox;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.function.Consumer;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.audit.AuditTable;
import org.ubipri.prisec.gateway.common.NotFoundException;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.devices.DeviceTable;
import org.ubipri.prisec.gateway.http.AdminApi;
import org.ubipri.prisec.gateway.http.RequestBodies;
import org.ubipri.prisec.gateway.http.TakesBytes;
import org.ubipri.prisec.gateway.requests.ContentFormats;
import org.ubipri.prisec.gateway.requests.Payload;
import org.ubipri.prisec.internal.text.Text;

@RestController
@RequestMapping(AdminApi.BASE + "/devices/{id}/inbox")
@Tag(name = "Downlink")
public record InboxRoutes(
    Database database,
    InboxTable inbox,
    DeviceTable devices,
    AuditTable audit,
    ChangeFeed feed,
    int maxBodyBytes) {

  @Operation(summary = "Put the value that the device reads or observes at /inbox")
  @TakesBytes
  @PutMapping
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void putInbox(@RequestAttribute String actor, @PathVariable String id, HttpServletRequest request)
      throws IOException {
    Payload value =
        ContentFormats.toCoap(
            request.getContentType(), RequestBodies.bodyOf(request, maxBodyBytes));
    change(
        actor,
        id,
        "Put " + value.bytes().length + " bytes in its inbox",
        device -> inbox.put(device, value));
  }

  @Operation(summary = "Read the device's inbox")
  @GetMapping
  ResponseEntity<byte[]> readInbox(@PathVariable String id) {
    Payload value =
        inbox
            .of(devices.get(id).id())
            .orElseThrow(
                () -> new NotFoundException("The inbox of " + Text.quote(id) + " is empty."));
    return ResponseEntity.ok()
        .header("Content-Type", ContentFormats.mediaTypeOf(value.format()))
        .body(value.bytes());
  }

  @Operation(summary = "Empty the device's inbox")
  @DeleteMapping
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void clearInbox(@RequestAttribute String actor, @PathVariable String id) {
    change(actor, id, "Emptied its inbox", inbox::clear);
  }

  private void change(String actor, String id, String what, Consumer<String> change) {

    database.change(
        () -> {
          String device = devices.get(id).id();
          change.accept(device);
          audit.admin(actor, device, what);
        });
    feed.sync();
  }
}
