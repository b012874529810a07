package org.ubipri.prisec.gateway.inbox;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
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
import org.ubipri.prisec.gateway.common.NotFoundException;
import org.ubipri.prisec.gateway.http.AdminApi;
import org.ubipri.prisec.gateway.http.Services;
import org.ubipri.prisec.gateway.requests.ContentFormats;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.internal.text.Text;

@RestController
@RequestMapping(AdminApi.BASE + "/devices/{id}/inbox")
@Tag(name = "Downlink")
public final class InboxRoutes {
  private final Services services;

  InboxRoutes(Services services) {
    this.services = services;
  }

  @Operation(
      summary = "Put the value that the device reads or observes at /inbox",
      requestBody =
          @io.swagger.v3.oas.annotations.parameters.RequestBody(
              content =
                  @Content(
                      mediaType = "*/*",
                      schema = @Schema(type = "string", format = "binary"))))
  @PutMapping
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void putInbox(@RequestAttribute String actor, @PathVariable String id, HttpServletRequest request)
      throws IOException {
    InboxTable.Value value =
        ContentFormats.toCoap(
            request.getContentType(), Services.bodyOf(request, services.startup().maxBodyBytes()));
    change(
        actor,
        id,
        "Put " + value.content().length + " bytes in its inbox",
        device -> services.store().inbox().put(device, value));
  }

  @Operation(summary = "Read the device's inbox")
  @GetMapping
  ResponseEntity<byte[]> readInbox(@PathVariable String id) {
    InboxTable.Value value =
        services
            .store()
            .inbox()
            .of(services.devices().get(id).id())
            .orElseThrow(
                () -> new NotFoundException("The inbox of " + Text.quote(id) + " is empty."));
    return ResponseEntity.ok()
        .header("Content-Type", ContentFormats.mediaTypeOf(value.contentFormat()))
        .body(value.content());
  }

  @Operation(summary = "Empty the device's inbox")
  @DeleteMapping
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void clearInbox(@RequestAttribute String actor, @PathVariable String id) {
    change(actor, id, "Emptied its inbox", services.store().inbox()::clear);
  }

  private void change(String actor, String id, String what, Consumer<String> change) {
    Store store = services.store();
    store
        .database()
        .change(
            () -> {
              String device = services.devices().get(id).id();
              change.accept(device);
              store.audit().admin(actor, device, what);
            });
    services.mirror().sync();
  }
}
