package org.ubipri.prisec.gateway.devices.sheet;

import java.util.Collection;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiConsumer;
import org.ubipri.prisec.gateway.devices.KeyLedger;

/** What an import is checked against: the devices that are enrolled, and its own earlier rows. */
interface Roster {
  Set<String> enrolledAmong(Collection<String> ids);

  /** The enrolled device that has each, if one does. */
  Map<KeyLedger.Claim, String> holdersOf(Collection<KeyLedger.Claim> claims);

  /** Gives each key of a secret that the gateway made, with its device. */
  void forEachExportedKey(BiConsumer<KeyLedger.Claim, String> action);

  /** Notes the line that a name is on, unless it was on an earlier one, which it then returns. */
  OptionalInt earlierLine(String name, int line);

  OptionalInt lineOf(String name);
}
