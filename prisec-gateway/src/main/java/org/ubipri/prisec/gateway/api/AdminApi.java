package org.ubipri.prisec.gateway.api;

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
import org.ubipri.prisec.gateway.admin.Sessions;
import org.ubipri.prisec.gateway.console.ConsoleFiles;
import org.ubipri.prisec.gateway.store.Store;

/** The admin API. */
@Configuration(proxyBeanMethods = false)
@Import({
  TomcatSetup.class,
  ConsoleFiles.class,
  Admission.class,
  TokenFilter.class,
  StrictQuery.class,
  Problems.class,
  Services.class,
  DeviceRoutes.class,
  ContextRoutes.class,
  InboxRoutes.class,
  FleetRoutes.class,
  InsightRoutes.class,
  SessionRoutes.class,
  OperationRoutes.class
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
  static final String BASE = "/api/v1";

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
