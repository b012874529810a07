package org.ubipri.prisec.gateway.config.live;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.config.DefinedPolicy;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.http.AdminApi;
import org.ubipri.prisec.gateway.http.RequestBodies;

@RestController
@RequestMapping(AdminApi.BASE)
@Tag(name = "Fleet")
public record PolicyRoutes(Policies policies, LiveConfig config, ChangeFeed feed) {
  /** The last two are null while it is the policy of the settings file. */
  record PolicyView(
      String name, String definition, @Nullable String appliedBy, @Nullable Instant appliedAt) {}

  @Operation(summary = "Show the policy in force")
  @GetMapping("/policy")
  PolicyView showPolicy() {
    DefinedPolicy own = config.get().definedPolicy();
    return policies
        .applied()
        .map(
            it ->
                new PolicyView(
                    Policies.parse(it.definition()).name(), it.definition(), it.by(), it.at()))
        .orElseGet(() -> new PolicyView(own.policy().name(), own.definition(), null, null));
  }

  @Operation(
      summary = "Put a policy in force on every replica: a built-in one's name, or a policy file",
      requestBody =
          @io.swagger.v3.oas.annotations.parameters.RequestBody(
              content = @Content(mediaType = "*/*", schema = @Schema(type = "string"))))
  @PutMapping("/policy")
  PolicyView applyPolicy(@RequestAttribute String actor, HttpServletRequest request)
      throws IOException {
    String definition = RequestBodies.policyIn(request);
    policies.apply(actor, DefinedPolicy.parse(definition));
    feed.sync();
    return showPolicy();
  }
}
