package org.ubipri.prisec.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.ubipri.prisec.spring.Applications.health;
import static org.ubipri.prisec.spring.Applications.starter;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.actuate.endpoint.Show;
import org.springframework.boot.actuate.env.EnvironmentEndpoint;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

class ActuatorSecretsTest {
  private static final String SECRET = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8";
  private static final String KEYRING =
      "{\"keys\":[{\"kty\": \"oct\",\"kid\":\"a\",\"k\":\"" + SECRET + "\"}]}";

  @Test
  void anApplicationThatShowsItsSettingsShowsNoKeyring() {
    assumeTrue(
        ClassUtils.isPresent("org.springframework.boot.actuate.env.EnvironmentEndpoint", null),
        "Only the run on Boot 3 has Actuator's endpoints");
    starter(
            "prisec.policy=standards-only",
            "prisec.keys.jwks=${from.vault}",
            "from.vault=" + KEYRING,
            "nested=" + KEYRING.replace("\"", "\\\""))
        .run(
            context -> {
              List<SanitizingFunction> ours =
                  context.getBeanProvider(SanitizingFunction.class).stream().toList();

              assertThat(environment(context, List.of())).as("the control").contains(SECRET);
              assertThat(environment(context, ours))
                  .contains("standards-only")
                  .doesNotContain(SECRET);
            });
  }

  @Test
  void healthAndThePropertiesShowNoKeyring() {
    starter("prisec.keys.jwks=" + KEYRING)
        .run(
            context -> {
              PrisecProperties properties = context.getBean(PrisecProperties.class);

              assertThat(properties.keys().jwks()).as("the control").contains(SECRET);
              assertThat(properties.toString()).contains("Keys[").doesNotContain(SECRET);
              assertThat(health(context)).contains("sealingKey=a").doesNotContain(SECRET);
            });
  }

  private static String environment(ApplicationContext context, List<SanitizingFunction> functions)
      throws Exception {
    return new ObjectMapper()
        .writeValueAsString(
            new EnvironmentEndpoint(context.getEnvironment(), functions, Show.ALWAYS)
                .environment(null));
  }
}
