package org.ubipri.prisec.gateway.health;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.ubipri.prisec.gateway.http.AdminApi;
import org.ubipri.prisec.gateway.replicas.Replica;

@RestController
@RequestMapping(AdminApi.BASE)
@Tag(name = "Fleet")
public record ReplicaRoutes(Health health) {

  @Operation(summary = "List the gateways that share the database, with their traffic")
  @GetMapping("/replicas")
  List<Replica> listReplicas() {
    return health.replicas();
  }
}
