package org.ubipri.prisec.gateway.context;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.context.standing.Role;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.devices.DeviceView;
import org.ubipri.prisec.gateway.devices.DeviceViews;
import org.ubipri.prisec.gateway.http.AdminApi;
import org.ubipri.prisec.gateway.http.RequestBodies;

@RestController
@RequestMapping(AdminApi.BASE)
@Tag(name = "Context")
public record ContextRoutes(Contexts contexts, DeviceViews views, ChangeFeed feed) {
  private static final int MAX_REPLY_BYTES = 1 << 20;
  private static final String PUSH =
      "Apply the UbiPri server's reply to a location report, as it is. One that names no level, or cannot be read, brings the highest floor";

  record RoleChange(@Nullable String profile, @Nullable String frequency) {}

  /** How many devices an owner's change reached. */
  record Reached(int devices) {}

  @Operation(summary = "Set a device's level, environment or both")
  @PutMapping("/devices/{id}/context")
  DeviceView setDeviceContext(
      @RequestAttribute String actor, @PathVariable String id, @RequestBody ContextChange change) {
    return one(contexts.set(actor, Contexts.Target.device(id), change));
  }

  @Operation(summary = "Set the level, environment or both of all an owner's devices")
  @PutMapping("/owners/{owner}/context")
  Reached setOwnerContext(
      @RequestAttribute String actor,
      @PathVariable String owner,
      @RequestBody ContextChange change) {
    return all(contexts.set(actor, Contexts.Target.owner(owner), change));
  }

  @Operation(summary = "Say that a device has left its place. Its environment becomes unknown")
  @DeleteMapping("/devices/{id}/context")
  DeviceView deviceLeft(@RequestAttribute String actor, @PathVariable String id) {
    return one(contexts.leave(actor, Contexts.Target.device(id)));
  }

  @Operation(summary = "Say that all an owner's devices have left their place")
  @DeleteMapping("/owners/{owner}/context")
  Reached ownerLeft(@RequestAttribute String actor, @PathVariable String owner) {
    return all(contexts.leave(actor, Contexts.Target.owner(owner)));
  }

  @Operation(
      summary =
          "Lift the operator's block, so that what held before it holds again. 409 if there is none, or no earlier level is known")
  @PostMapping("/devices/{id}/unblock")
  DeviceView unblockDevice(@RequestAttribute String actor, @PathVariable String id) {
    return one(contexts.unblock(actor, Contexts.Target.device(id)));
  }

  @Operation(
      summary =
          "Lift an owner's block, so that each device has what it had. One that was blocked by its id stays so")
  @PostMapping("/owners/{owner}/unblock")
  Reached unblockOwner(@RequestAttribute String actor, @PathVariable String owner) {
    return all(contexts.unblock(actor, Contexts.Target.owner(owner)));
  }

  @Operation(
      summary = PUSH,
      requestBody =
          @io.swagger.v3.oas.annotations.parameters.RequestBody(
              content =
                  @Content(
                      mediaType = "application/json",
                      schema = @Schema(implementation = Object[].class))))
  @PutMapping("/devices/{id}/location")
  DeviceView pushDeviceLocation(
      @RequestAttribute String actor,
      @PathVariable String id,
      @RequestParam(defaultValue = "false") boolean exiting,
      @RequestParam(required = false) @Nullable String expires,
      HttpServletRequest request)
      throws IOException {
    return one(push(actor, Contexts.Target.device(id), request, exiting, expires));
  }

  @Operation(
      summary = PUSH + ". For all an owner's devices",
      requestBody =
          @io.swagger.v3.oas.annotations.parameters.RequestBody(
              content =
                  @Content(
                      mediaType = "application/json",
                      schema = @Schema(implementation = Object[].class))))
  @PutMapping("/owners/{owner}/location")
  Reached pushOwnerLocation(
      @RequestAttribute String actor,
      @PathVariable String owner,
      @RequestParam(defaultValue = "false") boolean exiting,
      @RequestParam(required = false) @Nullable String expires,
      HttpServletRequest request)
      throws IOException {
    return all(push(actor, Contexts.Target.owner(owner), request, exiting, expires));
  }

  @Operation(summary = "List an owner's roles, from which the rule engine works out levels")
  @GetMapping("/owners/{owner}/roles")
  List<Role> listRoles(@PathVariable String owner) {
    return contexts.rolesOf(owner);
  }

  @Operation(summary = "Set an owner's profile and frequency in a kind of place")
  @PutMapping("/owners/{owner}/roles/{environment}")
  Role setRole(
      @RequestAttribute String actor,
      @PathVariable String owner,
      @PathVariable String environment,
      @RequestBody RoleChange role) {
    return feed.applied(
        contexts.setRole(actor, owner, environment, role.profile(), role.frequency()));
  }

  @Operation(summary = "Remove an owner's role in a kind of place")
  @DeleteMapping("/owners/{owner}/roles/{environment}")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void removeRole(
      @RequestAttribute String actor,
      @PathVariable String owner,
      @PathVariable String environment) {
    contexts.removeRole(actor, owner, environment);
    feed.sync();
  }

  private Contexts.Changed push(
      String actor,
      Contexts.Target target,
      HttpServletRequest request,
      boolean exiting,
      @Nullable String expires)
      throws IOException {
    String reply = new String(RequestBodies.bodyOf(request, MAX_REPLY_BYTES), UTF_8);
    try {
      return contexts.push(actor, target, reply, exiting, expires);
    } catch (InvalidInputException e) {
      // A reply that cannot be read has raised the floor.
      throw feed.applied(e);
    }
  }

  private DeviceView one(Contexts.Changed changed) {
    return feed.applied(views.view(changed.first()));
  }

  private Reached all(Contexts.Changed changed) {
    return feed.applied(new Reached(changed.count()));
  }
}
