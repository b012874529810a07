package org.ubipri.prisec.gateway.queue;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.http.AdminApi;
import org.ubipri.prisec.gateway.http.Page;

@RestController
@RequestMapping(AdminApi.BASE + "/queues")
@Tag(name = "Queues")
public record QueueRoutes(Backlog backlog) {
  record MessageCount(long messages) {}

  @Operation(summary = "List the routes' queues, with their depth and their oldest message")
  @GetMapping
  List<QueueState> listQueues() {
    return backlog.queues();
  }

  @Operation(summary = "List the messages that were refused or have expired, oldest first")
  @GetMapping("/set-aside")
  Page<Backlog.SetAside> listSetAside(
      @RequestParam(required = false) @Nullable String route,
      @RequestParam(required = false) @Nullable String device,
      @RequestParam(defaultValue = "0") long after,
      @RequestParam(defaultValue = Page.DEFAULT_LIMIT) int limit) {
    Backlog.Choice choice = new Backlog.Choice(null, route, device);
    return Page.of(
        limit, count -> backlog.setAside(choice, after, count), it -> Long.toString(it.id()));
  }

  @Operation(summary = "Queue set-aside messages again: by id, route or device, or all")
  @PostMapping("/set-aside/retry")
  MessageCount retrySetAside(
      @RequestAttribute String actor,
      @RequestParam(required = false) @Nullable Long id,
      @RequestParam(required = false) @Nullable String route,
      @RequestParam(required = false) @Nullable String device,
      @RequestParam(defaultValue = "false") boolean all) {
    return new MessageCount(
        backlog.retry(actor, new Backlog.Choice(id, route, device).confirmed(all)));
  }

  @Operation(summary = "Delete set-aside messages for good: by id, route or device, or all")
  @DeleteMapping("/set-aside")
  MessageCount dropSetAside(
      @RequestAttribute String actor,
      @RequestParam(required = false) @Nullable Long id,
      @RequestParam(required = false) @Nullable String route,
      @RequestParam(required = false) @Nullable String device,
      @RequestParam(defaultValue = "false") boolean all) {
    return new MessageCount(
        backlog.drop(actor, new Backlog.Choice(id, route, device).confirmed(all)));
  }
}
