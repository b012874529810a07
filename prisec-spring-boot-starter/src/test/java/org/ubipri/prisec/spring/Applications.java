package org.ubipri.prisec.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.support.SpringFactoriesLoader;
import org.springframework.core.io.support.SpringFactoriesLoader.FailureHandler;
import org.springframework.util.ReflectionUtils;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/** Small applications with the starter, on whichever Spring Boot the tests run with. */
final class Applications {
  static final AccessContext THEATRE = AccessContext.of(AccessLevel.BASIC, Environment.PUBLIC);

  private Applications() {}

  static ApplicationContextRunner starter(String... properties) {
    return new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(PrisecAutoConfiguration.class))
        .withPropertyValues(properties);
  }

  /** Demands that the start fails, and that a registered analyser explains it in these words. */
  static void assertExplained(ApplicationContextRunner runner, String problem, String action) {
    runner.run(
        context -> {
          FailureAnalyzer analyzer =
              SpringFactoriesLoader.forDefaultResourceLocation()
                  .load(FailureAnalyzer.class, FailureHandler.handleMessage((message, e) -> {}))
                  .stream()
                  .filter(SetupException.Analyzer.class::isInstance)
                  .findFirst()
                  .orElseThrow();
          assertThat(context).hasFailed();
          FailureAnalysis analysis = analyzer.analyze(context.getStartupFailure());
          assertThat(analysis).as("analysis of %s", context.getStartupFailure()).isNotNull();
          assertThat(analysis.getDescription()).contains(problem);
          assertThat(analysis.getAction()).contains(action);
        });
  }

  /** The status and the details, such as {@code UP {policy=…}}. The type differs between Boots. */
  static String health(ApplicationContext context) throws NoSuchMethodException {
    Object indicator = context.getBean("prisecHealthIndicator");
    Class<?> type = indicator.getClass().getInterfaces()[0];
    return String.valueOf(ReflectionUtils.invokeMethod(type.getMethod("health"), indicator));
  }

  static double count(ApplicationContext context, String name, String label, Object value) {
    return registryOf(context).get(name).tag(label, value.toString()).functionCounter().count();
  }

  static List<Meter.Id> metersOf(ApplicationContext context) {
    return registryOf(context).getMeters().stream().map(Meter::getId).toList();
  }

  private static MeterRegistry registryOf(ApplicationContext context) {
    MeterRegistry registry = new SimpleMeterRegistry();
    context.getBeanProvider(MeterBinder.class).forEach(binder -> binder.bindTo(registry));
    return registry;
  }
}
