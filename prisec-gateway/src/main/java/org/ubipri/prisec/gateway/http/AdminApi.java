package org.ubipri.prisec.gateway.http;

import io.swagger.v3.oas.annotations.OpenAPIDefinition;
import io.swagger.v3.oas.annotations.enums.SecuritySchemeType;
import io.swagger.v3.oas.annotations.info.Info;
import io.swagger.v3.oas.annotations.security.SecurityRequirement;
import io.swagger.v3.oas.annotations.security.SecurityScheme;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.media.ObjectSchema;
import io.swagger.v3.oas.models.responses.ApiResponse;
import java.time.InstantSource;
import org.springdoc.core.customizers.OperationCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.ubipri.prisec.gateway.config.live.PolicyRoutes;
import org.ubipri.prisec.gateway.console.ConsoleFiles;
import org.ubipri.prisec.gateway.context.ContextRoutes;
import org.ubipri.prisec.gateway.devices.DeviceRoutes;
import org.ubipri.prisec.gateway.diagnosis.DiagnosisRoutes;
import org.ubipri.prisec.gateway.health.HealthRoutes;
import org.ubipri.prisec.gateway.inbox.InboxRoutes;
import org.ubipri.prisec.gateway.operators.RequestLimit;
import org.ubipri.prisec.gateway.operators.SessionRoutes;
import org.ubipri.prisec.gateway.operators.Sessions;
import org.ubipri.prisec.gateway.operators.TokenFilter;
import org.ubipri.prisec.gateway.store.Store;

/** The admin API. */
@Configuration(proxyBeanMethods = false)
@Import({
  TomcatSetup.class,
  ConsoleFiles.class,
  RequestLimit.class,
  TokenFilter.class,
  StrictQuery.class,
  Problems.class,
  Services.class,
  DeviceRoutes.class,
  ContextRoutes.class,
  InboxRoutes.class,
  PolicyRoutes.class,
  DiagnosisRoutes.class,
  SessionRoutes.class,
  HealthRoutes.class
})
@OpenAPIDefinition(
    info =
        @Info(
            title = "PRISEC gateway",
            version = "1",
            description =
                "A read-only token can change nothing. Every error is an RFC 9457 problem. A change is on disk and in force when it is acknowledged."),
    security = @SecurityRequirement(name = "token"))
@SecurityScheme(name = "token", type = SecuritySchemeType.HTTP, scheme = "bearer")
public class AdminApi {
  public static final String BASE = "/api/v1";

  @Bean
  Sessions sessions(Store store) {
    return new Sessions(store, InstantSource.system());
  }

  /** Adds the errors that any operation can give. */
  @Bean
  OperationCustomizer problemResponses() {
    return (operation, handler) -> {
      MediaType problem = new MediaType().schema(new ObjectSchema());
      operation
          .getResponses()
          .addApiResponse(
              "default",
              new ApiResponse()
                  .description("A problem: its 'detail' names the cause")
                  .content(new Content().addMediaType(Problems.MEDIA_TYPE, problem)));
      return operation;
    };
  }
}
