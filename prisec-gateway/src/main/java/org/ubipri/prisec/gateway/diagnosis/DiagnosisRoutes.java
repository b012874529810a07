package org.ubipri.prisec.gateway.diagnosis;

import io.swagger.v3.oas.annotations.Hidden;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.gateway.config.live.Policies;
import org.ubipri.prisec.gateway.context.DeviceAccess;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;
import org.ubipri.prisec.gateway.http.AdminApi;
import org.ubipri.prisec.gateway.http.Page;
import org.ubipri.prisec.gateway.http.RequestBodies;
import org.ubipri.prisec.internal.library.ProfileLibrary;
import org.ubipri.prisec.internal.wiring.Wiring;
import org.ubipri.prisec.policy.Policy;

/** Questions about the fleet and about selection. None of them changes anything. */
@RestController
@RequestMapping(AdminApi.BASE)
public record DiagnosisRoutes(Diagnoses diagnoses, DeviceAccess deviceAccess) {
  public record ProfileName(String id, String description) {}

  record Choices(List<ProfileName> profiles, List<String> ciphers, List<String> policies) {}

  @Operation(tags = "Devices", summary = "Show a device, and why it is heard or silent")
  @GetMapping("/devices/{id}")
  Diagnosis showDevice(@PathVariable String id) {
    return diagnoses.of(id);
  }

  /** The console's own: by words in the id, owner or groups, and by the context that holds now. */
  @Hidden
  @GetMapping("/device-search")
  DeviceSearch.Found<DeviceCiphers.Listed> searchDevices(
      @RequestParam(defaultValue = "") String text,
      @RequestParam(defaultValue = "") String level,
      @RequestParam(defaultValue = "") String environment,
      @RequestParam(defaultValue = "") String after,
      @RequestParam(defaultValue = Page.DEFAULT_LIMIT) int limit) {
    DeviceSearch.Found<LoadedDevice> found =
        DeviceSearch.parse(text, level, environment)
            .page(diagnoses.store(), deviceAccess, after, Page.checked(limit));
    return found.with(ciphers().list(found.items()));
  }

  @Operation(
      tags = "Insight",
      summary = "Show which cipher a device gets now, why, and what the others would cost")
  @GetMapping("/devices/{id}/cipher")
  DeviceCiphers.Explanation explainCipher(@PathVariable String id) {
    return ciphers().explain(id);
  }

  /** The console's own: the profiles, ciphers and built-in policies that can be named. */
  @Hidden
  @GetMapping("/choices")
  Choices listChoices() {
    ProfileLibrary library = Wiring.profilesOf(diagnoses.prisec().get());
    return new Choices(
        library.ids().stream()
            .map(id -> new ProfileName(id, library.named(id).description()))
            .toList(),
        Stream.of(Cipher.values()).map(Cipher::toString).toList(),
        Policy.names().stream().map(name -> Policy.named(name).name()).distinct().toList());
  }

  @Operation(tags = "Insight", summary = "Decide for an imagined device. A read-only token may ask")
  @PostMapping(AdminApi.WHAT_IF)
  WhatIf.Answer whatIf(@RequestBody WhatIf.Question question) {
    return new WhatIf(diagnoses.prisec().get()).answer(question);
  }

  @Operation(
      tags = "Insight",
      summary =
          "Show which devices a policy would move or lock out, without applying it. A read-only token may ask",
      requestBody =
          @io.swagger.v3.oas.annotations.parameters.RequestBody(
              required = true,
              description = "A built-in policy's name, or a policy file's JSON",
              content = @Content(mediaType = "text/plain", schema = @Schema(type = "string"))))
  @PostMapping(AdminApi.PREVIEW)
  PolicyPreview.Preview previewPolicy(HttpServletRequest request) throws IOException {
    Policy proposed = Policies.parse(RequestBodies.policyIn(request));
    return PolicyPreview.of(diagnoses.store(), deviceAccess, diagnoses.prisec().get(), proposed);
  }

  private DeviceCiphers ciphers() {
    return new DeviceCiphers(diagnoses.store(), deviceAccess, diagnoses.prisec().get());
  }
}
