package org.ubipri.prisec.gateway.config;

import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What {@code ${NAME}} stands for in a value of the settings.
 *
 * @param serving false for a command, which neither listens nor calls an upstream, and may lack the
 *     variables for that
 */
record Variables(UnaryOperator<@Nullable String> environment, boolean serving) {
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{([A-Za-z_]\\w*)}");

  static boolean areWellFormed(String text) {
    return !REFERENCE.matcher(text).replaceAll("").contains("${");
  }

  Optional<String> firstUnset(String text) {
    return REFERENCE
        .matcher(text)
        .results()
        .map(it -> it.group(1))
        .filter(name -> environment.apply(name) == null)
        .findFirst();
  }

  /** In one pass, so that a variable's value is only ever text. */
  String expand(String text) {
    return REFERENCE
        .matcher(text)
        .replaceAll(
            it ->
                Matcher.quoteReplacement(
                    Objects.requireNonNullElse(environment.apply(it.group(1)), "unset")));
  }
}
