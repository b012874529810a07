package org.ubipri.prisec.gateway.activity;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.Reason;

/** The metrics of the protection, under the names that the starter gives them in a service. */
final class ProtectionMeters {
  private final Map<Cipher, Counter> grants = new EnumMap<>(Cipher.class);
  private final Map<Reason, Counter> refusals = new EnumMap<>(Reason.class);
  private final Counter rotationsDue;

  ProtectionMeters(MeterRegistry registry) {
    Counter.Builder granted =
        Counter.builder("prisec.coap.grants").description("Grants given to devices");
    for (Cipher cipher : Cipher.values()) {
      grants.put(cipher, granted.withRegistry(registry).withTag("cipher", cipher.toString()));
    }
    Counter.Builder refused =
        Counter.builder("prisec.coap.refusals").description("Messages refused or dropped");
    for (Reason reason : Reason.values()) {
      refusals.put(reason, refused.withRegistry(registry).withTag("reason", reason.toString()));
    }
    rotationsDue =
        Counter.builder("prisec.coap.rotations.due")
            .description("Base contexts that reached a usage limit")
            .register(registry);
  }

  void granted(Cipher cipher) {
    Objects.requireNonNull(grants.get(cipher)).increment();
  }

  void refused(Reason reason) {
    Objects.requireNonNull(refusals.get(reason)).increment();
  }

  void rotationDue() {
    rotationsDue.increment();
  }
}
