package org.ubipri.prisec.spring;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.ubipri.prisec.coap.exchange.ProtectionCounts;

final class CoapMetrics extends ProtectionCounts implements MeterBinder {
  @Override
  public void bindTo(MeterRegistry registry) {
    for (ProtectionCounts.Series it : series()) {
      FunctionCounter.builder(it.name(), it.count(), Number::doubleValue)
          .description(it.help())
          .tags(it.labels().toArray(String[]::new))
          .register(registry);
    }
  }
}
