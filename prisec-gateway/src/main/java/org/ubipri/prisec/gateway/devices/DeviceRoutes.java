package org.ubipri.prisec.gateway.devices;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.devices.own.TypedKeys;
import org.ubipri.prisec.gateway.http.AdminApi;
import org.ubipri.prisec.gateway.http.Page;

@RestController
@RequestMapping(AdminApi.BASE)
@Tag(name = "Devices")
public record DeviceRoutes(Devices devices, DeviceViews views, ChangeFeed feed) {

  record Rotation(@Nullable String cipher) {}

  /** {@code cipher} is that of an OSCORE context, by default AES-CCM-16-64-128. */
  record NewKeys(@Nullable String cipher, @Nullable TypedKeys keys) {}

  @Operation(summary = "List devices in order of their ids")
  @GetMapping("/devices")
  Page<DeviceView> listDevices(
      @RequestParam(required = false) @Nullable String owner,
      @RequestParam(defaultValue = "") String after,
      @RequestParam(defaultValue = Page.DEFAULT_LIMIT) int limit) {

    return Page.of(limit, count -> views.views(devices.page(owner, after, count)), DeviceView::id);
  }

  @Operation(summary = "Count the devices for which an exception was made")
  @GetMapping("/exceptions")
  Waivers.Counts countExceptions() {
    return devices.table().countWaivers();
  }

  @Operation(summary = "Enrol a device")
  @PostMapping("/devices")
  @ResponseStatus(HttpStatus.CREATED)
  DeviceView addDevice(@RequestAttribute String actor, @RequestBody NewDevice device) {
    return shown(devices.add(actor, device));
  }

  @Operation(
      summary =
          "Change a device's description. An absent field is kept, and an empty one is removed")
  @PatchMapping("/devices/{id}")
  DeviceView changeDevice(
      @RequestAttribute String actor, @PathVariable String id, @RequestBody DeviceChange change) {
    return shown(devices.change(actor, id, change));
  }

  @Operation(summary = "Remove a device")
  @DeleteMapping("/devices/{id}")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void removeDevice(@RequestAttribute String actor, @PathVariable String id) {
    devices.remove(actor, id);
    feed.sync();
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
    return shown(devices.rotate(actor, id, cipher == null ? null : Cipher.parse(cipher)));
  }

  @Operation(summary = "Give a device new keys of its own. Its earlier secret stops working")
  @PutMapping("/devices/{id}/keys")
  DeviceView replaceKeys(
      @RequestAttribute String actor, @PathVariable String id, @RequestBody NewKeys body) {
    if (body.keys() == null) {
      throw new InvalidInputException("The keys are missing.");
    }
    return shown(devices.replaceKeys(actor, id, body.cipher(), body.keys()));
  }

  private DeviceView shown(Device device) {
    return feed.applied(views.view(device));
  }
}
