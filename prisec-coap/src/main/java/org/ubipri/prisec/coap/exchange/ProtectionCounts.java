package org.ubipri.prisec.coap.exchange;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.selection.Decision;

/** Counts what the protection does, for any library of metrics. No label comes from a device. */
public class ProtectionCounts implements ProtectionListener {
  /** One time series. {@code labels} has names and values in turn. */
  public record Series(String name, String help, List<String> labels, Number count) {}

  private final List<Series> all = new ArrayList<>();
  private final Map<Cipher, LongAdder> grants = new EnumMap<>(Cipher.class);
  private final Map<Reason, LongAdder> refusals = new EnumMap<>(Reason.class);
  private final LongAdder rotationsDue =
      add("rotations.due", "Base contexts that reached a usage limit");

  /** Every series exists from the start. */
  public ProtectionCounts() {
    for (Cipher cipher : Cipher.values()) {
      grants.put(cipher, add("grants", "Grants given to devices", "cipher", cipher.toString()));
    }
    for (Reason reason : Reason.values()) {
      refusals.put(
          reason, add("refusals", "Messages refused or dropped", "reason", reason.toString()));
    }
  }

  private LongAdder add(String name, String help, String... labels) {
    LongAdder count = new LongAdder();
    all.add(new Series("prisec.coap." + name, help, List.of(labels), count));
    return count;
  }

  /** Their counts go on rising. */
  public List<Series> series() {
    return List.copyOf(all);
  }

  @Override
  public void granted(String device, Decision decision) {
    Objects.requireNonNull(grants.get(decision.cipher())).increment();
  }

  @Override
  public void refused(Refusal refusal) {
    Objects.requireNonNull(refusals.get(refusal.reason())).increment();
  }

  @Override
  public void rotationDue(String device) {
    rotationsDue.increment();
  }
}
