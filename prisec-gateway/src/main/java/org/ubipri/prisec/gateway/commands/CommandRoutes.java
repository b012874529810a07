package org.ubipri.prisec.gateway.commands;

import io.swagger.v3.oas.annotations.Operation;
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
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.common.Durations;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.http.AdminApi;
import org.ubipri.prisec.gateway.http.Page;
import org.ubipri.prisec.gateway.http.RequestBodies;
import org.ubipri.prisec.gateway.http.TakesBytes;
import org.ubipri.prisec.gateway.requests.ContentFormats;
import org.ubipri.prisec.gateway.requests.Payload;

@RestController
@RequestMapping(AdminApi.BASE)
@Tag(name = "Commands")
public record CommandRoutes(Commands commands, ChangeFeed feed) {
  private static final String OF_DEVICE = "/devices/{id}/commands";
  private static final String KEY = "Idempotency-Key";

  record Receipt(String id, String device, CommandState state) {}

  /** {@code full} names the devices that got none, since they have too many open commands. */
  record Receipts(List<Receipt> items, List<String> full) {}

  @Operation(
      summary =
          "Queue a command, whose payload is the body. The device fetches it from /commands, or with a method and a path gets it as a request")
  @TakesBytes
  @PostMapping(OF_DEVICE)
  @ResponseStatus(HttpStatus.CREATED)
  CommandView sendCommand(
      @RequestAttribute String actor,
      @PathVariable String id,
      @RequestParam(defaultValue = NewCommand.DEFAULT_TTL) String ttl,
      @RequestParam(required = false) @Nullable String method,
      @RequestParam(required = false) @Nullable String path,
      @RequestHeader(name = KEY, required = false) @Nullable String key,
      HttpServletRequest request)
      throws IOException {
    NewCommand command = commandIn(request, ttl, method, path, key);
    return feed.applied(CommandView.of(commands.send(actor, id, command)));
  }

  @Operation(summary = "Queue a command for each device of a group")
  @TakesBytes
  @PostMapping("/groups/{group}/commands")
  @ResponseStatus(HttpStatus.CREATED)
  Receipts sendToGroup(
      @RequestAttribute String actor,
      @PathVariable String group,
      @RequestParam(defaultValue = NewCommand.DEFAULT_TTL) String ttl,
      @RequestParam(required = false) @Nullable String method,
      @RequestParam(required = false) @Nullable String path,
      @RequestHeader(name = KEY, required = false) @Nullable String key,
      HttpServletRequest request)
      throws IOException {
    Commands.Sent sent =
        commands.sendToGroup(actor, group, commandIn(request, ttl, method, path, key));
    List<Receipt> items =
        sent.commands().stream()
            .map(it -> new Receipt(StoredCommand.hex(it.id()), it.device(), it.state()))
            .toList();
    return feed.applied(new Receipts(items, sent.full()));
  }

  private NewCommand commandIn(
      HttpServletRequest request,
      String ttl,
      @Nullable String method,
      @Nullable String path,
      @Nullable String key)
      throws IOException {
    Payload payload =
        ContentFormats.toCoap(
            request.getContentType(), RequestBodies.bodyOf(request, commands.maxPayloadBytes()));
    return new NewCommand(Instruction.of(method, path, payload), Durations.parse(ttl), key, null);
  }

  @Operation(summary = "List a device's commands, newest first, and at most 100 to a page")
  @GetMapping(OF_DEVICE)
  Page<CommandView> listCommands(
      @PathVariable String id,
      @RequestParam(required = false) @Nullable String state,
      @RequestParam(required = false) @Nullable String after,
      @RequestParam(defaultValue = Page.DEFAULT_LIMIT) int limit) {
    CommandState wanted = state == null ? null : CommandState.parse(state);
    return Page.of(
        Math.min(Page.checked(limit), Commands.MAX_PAGE),
        count -> commands.list(id, wanted, after, count).stream().map(CommandView::of).toList(),
        CommandView::id);
  }

  @Operation(summary = "Show a command's state, and the device's result")
  @GetMapping(OF_DEVICE + "/{command}")
  CommandView showCommand(@PathVariable String id, @PathVariable String command) {
    return CommandView.of(commands.get(id, command));
  }

  @Operation(
      summary =
          "Cancel an open command. If it has been delivered, the device may still act on it. 409 if it has ended otherwise")
  @DeleteMapping(OF_DEVICE + "/{command}")
  CommandView cancelCommand(
      @RequestAttribute String actor, @PathVariable String id, @PathVariable String command) {
    return feed.applied(CommandView.of(commands.cancel(actor, id, command)));
  }
}
