package org.ubipri.prisec.spring;

import java.util.regex.Pattern;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Keeps the keyring out of Actuator's {@code env} and {@code configprops}, if they show values. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(SanitizingFunction.class)
final class ActuatorConfiguration {
  private static final Pattern PROPERTY = Pattern.compile("(?i)prisec[._]keys[._]jwks.*");

  /** For the variable that a placeholder takes it from, and for JSON that holds it, escaped. */
  private static final Pattern KEYRING = Pattern.compile("\"kty\\\\*\"\\s*:\\s*\\\\*\"oct");

  @Bean
  SanitizingFunction prisecKeyringSanitizer() {
    return data ->
        PROPERTY.matcher(data.getKey()).matches()
                || KEYRING.matcher(String.valueOf(data.getValue())).find()
            ? data.withSanitizedValue()
            : data;
  }
}
