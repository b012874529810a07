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
import java.util.List;
import java.util.stream.Stream;
import org.springdoc.core.configuration.SpringDocConfiguration;
import org.springdoc.core.customizers.OperationCustomizer;
import org.springdoc.core.properties.SpringDocConfigProperties;
import org.springdoc.webmvc.core.configuration.SpringDocWebMvcConfiguration;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.context.ConfigurationPropertiesAutoConfiguration;
import org.springframework.boot.autoconfigure.context.LifecycleAutoConfiguration;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.http.converter.autoconfigure.HttpMessageConvertersAutoConfiguration;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.servlet.autoconfigure.HttpEncodingAutoConfiguration;
import org.springframework.boot.tomcat.autoconfigure.servlet.TomcatServletWebServerAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.DispatcherServletAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.WebMvcAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.validation.Validator;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** What all of the admin API has in common. Each feature brings its own routes. */
@Configuration(proxyBeanMethods = false)
// Looking through all that Boot offers would take a good part of the start.
@ImportAutoConfiguration({
  ConfigurationPropertiesAutoConfiguration.class,
  LifecycleAutoConfiguration.class,
  SslAutoConfiguration.class,
  HttpMessageConvertersAutoConfiguration.class,
  JacksonAutoConfiguration.class,
  HttpEncodingAutoConfiguration.class,
  TomcatServletWebServerAutoConfiguration.class,
  DispatcherServletAutoConfiguration.class,
  WebMvcAutoConfiguration.class,
  SpringDocConfiguration.class,
  SpringDocConfigProperties.class,
  SpringDocWebMvcConfiguration.class
})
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
public class AdminApi implements WebMvcConfigurer {
  public static final String BASE = "/api/v1";

  /** The questions that have a body, and so are the POSTs that a read-only token may send. */
  public static final String WHAT_IF = "/what-if";

  public static final String PREVIEW = "/policy/preview";

  /** The routes check their own input, and Hibernate's validator is slow to start. */
  @Override
  public Validator getValidator() {
    return Validator.forInstanceOf(Void.class, (nothing, errors) -> {});
  }

  /** Only a request for the OpenAPI document needs springdoc's beans. */
  @Bean
  static BeanFactoryPostProcessor lazyDocument() {
    return beans -> {
      String document = "openApiResource";
      List<String> helpers =
          Stream.of(beans.getBeanDefinitionNames())
              .filter(
                  name ->
                      !name.equals(document)
                          && String.valueOf(beans.getBeanDefinition(name).getFactoryBeanName())
                              .startsWith("org.springdoc."))
              .toList();
      helpers.forEach(name -> beans.getBeanDefinition(name).setLazyInit(true));
      beans.getBeanDefinition(document).setLazyInit(true);
      // Some take effect just by being made.
      beans.getBeanDefinition(document).setDependsOn(helpers.toArray(String[]::new));
    };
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
