package org.ubipri.prisec.gateway.audit;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.http.AdminApi;
import org.ubipri.prisec.gateway.http.Page;

@RestController
@RequestMapping(AdminApi.BASE)
@Tag(name = "Operations")
public record AuditRoutes(AuditTable audit) {

  @Operation(
      summary = "List the audit log, newest first. The kinds are admin, decision and refusal")
  @GetMapping("/audit")
  Page<AuditEvent> listAudit(
      @RequestParam(required = false) @Nullable String device,
      @RequestParam(required = false) @Nullable String kind,
      @RequestParam(required = false) @Nullable Long after,
      @RequestParam(defaultValue = Page.DEFAULT_LIMIT) int limit) {
    AuditEvent.Kind wanted = kind == null ? null : AuditEvent.Kind.parse(kind);
    long before = after == null ? Long.MAX_VALUE : after;
    return Page.of(
        limit, count -> audit.page(device, wanted, before, count), it -> Long.toString(it.id()));
  }
}
