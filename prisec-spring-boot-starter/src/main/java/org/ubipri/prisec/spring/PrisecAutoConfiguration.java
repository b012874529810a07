package org.ubipri.prisec.spring;

import static org.ubipri.prisec.spring.SetupException.reading;

import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.ConfigurationPropertiesBinding;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.convert.converter.GenericConverter;
import org.springframework.core.env.ConfigurableEnvironment;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.SealingListener;
import org.ubipri.prisec.access.AccessRules;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.profile.Profile;

/**
 * Defines a {@link Prisec} and what it is made of. Each bean gives way to the application's own.
 */
@AutoConfiguration
@EnableConfigurationProperties(PrisecProperties.class)
@Import({
  ActuatorConfiguration.class,
  CoapConfiguration.class,
  HealthConfiguration.class,
  MetricsConfiguration.class
})
public final class PrisecAutoConfiguration {
  private final PrisecProperties properties;

  PrisecAutoConfiguration(PrisecProperties properties, ConfigurableEnvironment environment) {
    this.properties = properties;
    StraySettings.refuse(environment);
  }

  /** Declared before {@link #prisec}, so that the condition sees only an application's bean. */
  @Bean
  @ConditionalOnMissingBean(Prisec.class)
  KeySource prisecKeySource(
      ObjectProvider<Supplier<Keyring>> ownSupplier, ObjectProvider<Keyring> ownKeyring) {
    Supplier<Keyring> supplier = ownSupplier.getIfAvailable();
    if (supplier != null) {
      return new KeySource(supplier);
    }
    Keyring given = ownKeyring.getIfAvailable();
    if (given != null) {
      return KeySource.of(given);
    }
    String file = properties.keys().file();
    if (file != null) {
      return reading(
          "prisec.keys.file",
          "Correct the path or restore the file. For new keys, run 'prisec keygen --out FILE'.",
          () -> KeySource.following(Path.of(file), properties.keys().refresh()));
    }
    String jwks = properties.keys().jwks();
    if (jwks != null) {
      return reading(
          "prisec.keys.jwks",
          "Give the whole text of a file from 'prisec keygen'.",
          () -> KeySource.of(Keyring.parse(jwks)));
    }
    return new KeySource(null);
  }

  @Bean
  @ConditionalOnMissingBean
  Prisec prisec(Policy policy, KeySource keys, ObjectProvider<SealingListener> listeners) {
    Prisec.Builder builder =
        Prisec.builder()
            .policy(policy)
            .keys(keys::get)
            .knownProfiles(knownProfiles())
            .listener(new SealingListeners(listeners.orderedStream().toList()));
    String home = properties.home();
    if (home != null && !home.isBlank()) {
      builder.home(Path.of(home));
    }
    String profile = properties.profile();
    if (profile != null) {
      builder.profile(
          reading(
              "prisec.profile", "Give a profile's id or file.", () -> profileOf(profile, builder)));
    }
    return reading(
        "prisec.backend",
        "Add org.ubipri:prisec-native, built for this platform, or set prisec.backend=auto.",
        builder.nativeMode(nativeMode())::build);
  }

  @Bean
  @ConditionalOnMissingBean
  Policy prisecPolicy() {
    String text = properties.policy();
    return reading(
        "prisec.policy",
        "Give a built-in policy's name, or the path of a valid policy file.",
        () -> isPath(text) ? Policy.load(Path.of(text)) : Policy.named(text));
  }

  @Bean
  @ConditionalOnMissingBean
  AccessRules prisecAccessRules() {
    PrisecProperties.Rules rules = properties.rules();
    ZoneId zone = Objects.requireNonNullElseGet(rules.zone(), ZoneId::systemDefault);
    String file = rules.file();
    return reading(
        "prisec.rules",
        "Give a valid file of rules, and dates as yyyy-MM-dd.",
        () ->
            (file == null ? AccessRules.defaults(zone) : AccessRules.load(Path.of(file), zone))
                .withHolidays(dates(rules.holidays()))
                .withWorkingDays(dates(rules.workingDays())));
  }

  @Bean
  @ConfigurationPropertiesBinding
  @ConditionalOnMissingBean(name = "prisecVocabulary")
  static GenericConverter prisecVocabulary() {
    return new Vocabulary();
  }

  private NativeMode nativeMode() {
    return switch (properties.backend()) {
      case AUTO -> NativeMode.AUTO;
      case JAVA -> NativeMode.OFF;
      case NATIVE -> NativeMode.REQUIRED;
    };
  }

  private List<Profile> knownProfiles() {
    return reading(
        "prisec.known-profiles",
        "List only valid profile files.",
        () -> properties.knownProfiles().stream().map(Path::of).map(Profile::load).toList());
  }

  /** An id is looked for where those of remote devices are. */
  private static Profile profileOf(String text, Prisec.Builder places) {
    return isPath(text) ? Profile.load(Path.of(text)) : places.build().profileNamed(text);
  }

  private static boolean isPath(String text) {
    return Stream.of("/", "\\", ".json").anyMatch(text.toLowerCase(Locale.ROOT)::contains);
  }

  private static List<LocalDate> dates(List<String> texts) {
    return texts.stream().map(String::strip).map(LocalDate::parse).toList();
  }
}
