package org.ubipri.prisec.spring;

import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.StandardEnvironment;

/**
 * Refuses unknown environment variables and system properties, which Boot passes over. A misspelt
 * policy would leave a weaker one in force.
 */
final class StraySettings {
  private static final List<String> UNCHECKED_BY_BOOT =
      List.of(
          StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME,
          StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME);
  private static final Pattern OURS = Pattern.compile("(?i)prisec[._].*");
  private static final String READ_ELSEWHERE =
      "debug|corpus|java_opts|class_archive|native[._](level|library)";
  private static final Pattern KNOWN =
      Pattern.compile(
          "(?i)prisec[._](" + READ_ELSEWHERE + "|" + spellingsOf(PrisecProperties.class) + ")");

  /** Kubernetes sets these, as NAME=value, for every service whose name starts with "prisec". */
  private static final Pattern SERVICE_LINK =
      Pattern.compile(
          "\\w+_(SERVICE_(HOST|PORT\\w*)=.*|PORT_\\d+_(TCP|UDP|SCTP)\\w*=.*|PORT=(tcp|udp|sctp)://.*)");

  private StraySettings() {}

  static void refuse(ConfigurableEnvironment environment) {
    List<String> stray =
        properties(environment, UNCHECKED_BY_BOOT::contains)
            .filter(it -> OURS.matcher(it.name()).matches() && !KNOWN.matcher(it.name()).matches())
            .filter(it -> !SERVICE_LINK.matcher(it.name() + "=" + it.value()).matches())
            .map(Property::name)
            .filter(name -> !isInPlaceholder(name, environment))
            .map(name -> name.replaceAll("[^ -~]", "?"))
            .sorted()
            .toList();
    if (!stray.isEmpty()) {
      throw new SetupException(
          "PRISEC has no such setting: " + String.join(", ", stray) + ".",
          "Correct the spelling. A variable of your own needs a name that does not start with"
              + " PRISEC_, unless a property refers to it.",
          null);
    }
  }

  /** As in {@code prisec.keys.jwks=${PRISEC_KEYRING}}. */
  private static boolean isInPlaceholder(String name, ConfigurableEnvironment environment) {
    return properties(environment, source -> true)
        .map(Property::value)
        .anyMatch(value -> value.contains("${" + name + "}") || value.contains("${" + name + ":"));
  }

  private static Stream<Property> properties(
      ConfigurableEnvironment environment, Predicate<String> sourceName) {
    return environment.getPropertySources().stream()
        .filter(source -> sourceName.test(source.getName()))
        .flatMap(
            source ->
                source instanceof EnumerablePropertySource<?> it
                    ? Stream.of(it.getPropertyNames())
                        .map(name -> new Property(name, String.valueOf(it.getProperty(name))))
                    : Stream.empty());
  }

  /** A pattern for the names that Boot binds to a record's components. */
  private static String spellingsOf(Class<?> group) {
    return Stream.of(group.getRecordComponents())
        .map(part -> part.getName().replaceAll("(?=[A-Z])", "[-_]?") + tailOf(part))
        .collect(Collectors.joining("|"));
  }

  private static String tailOf(RecordComponent part) {
    if (part.getType().isRecord()) {
      return "[._](" + spellingsOf(part.getType()) + ")";
    }
    return part.getType() == List.class ? "([._\\[]\\d+[_\\]]?)?" : "";
  }

  private record Property(String name, String value) {
    /** The value may be a secret. */
    @Override
    public String toString() {
      return name;
    }
  }
}
