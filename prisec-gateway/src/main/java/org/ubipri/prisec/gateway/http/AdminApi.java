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
import org.springdoc.core.customizers.OperationCustomizer;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** What all of the admin API has in common. Each feature brings its own routes. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
@Import({TomcatSetup.class, StrictQuery.class, Problems.class})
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

  /** The questions that have a body, and so are the POSTs that a read-only token may send. */
  public static final String WHAT_IF = "/what-if";

  public static final String PREVIEW = "/policy/preview";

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
