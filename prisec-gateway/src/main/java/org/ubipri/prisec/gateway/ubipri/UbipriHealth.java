package org.ubipri.prisec.gateway.ubipri;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.common.LogGate;
import org.ubipri.prisec.gateway.config.UbipriAccount;

/** Whether the link to UbiPri works, as the latest reports have found it. */
final class UbipriHealth {
  private static final Logger LOG = LoggerFactory.getLogger(UbipriHealth.class);
  private static final String FAILS =
      "The link to UbiPri fails, so its blocks go unheard and reporting devices get the highest floor. ";
  private static final int CAUSES_SHOWN = 3;

  private record Fault(String cause, boolean isAccounts) {}

  private final Map<UbipriAccount, Fault> faults = new LinkedHashMap<>();
  private final LogGate gate = new LogGate();
  private boolean logged;

  /** With {@code isAccounts}, another user's report that works says nothing of this fault. */
  synchronized void failed(UbipriAccount account, String cause, boolean isAccounts) {
    faults.merge(
        account,
        new Fault(cause, isAccounts),
        (old, next) -> new Fault(cause, isAccounts || old.isAccounts()));
    if (gate.admits()) {
      logged = true;
      LOG.error("{}{}", FAILS, cause);
    }
  }

  synchronized void worked(UbipriAccount account) {
    faults.remove(account);
    faults.values().removeIf(it -> !it.isAccounts());
    if (logged && faults.isEmpty()) {
      logged = false;
      LOG.info("The link to UbiPri works again.");
    }
  }

  synchronized Optional<String> problem() {
    List<String> causes =
        faults.values().stream().map(Fault::cause).distinct().limit(CAUSES_SHOWN).toList();
    return causes.isEmpty() ? Optional.empty() : Optional.of(FAILS + String.join(" ", causes));
  }
}
