package org.ubipri.prisec.gateway.devices.sheet;

import java.util.List;
import java.util.stream.Stream;

/**
 * What an import has enrolled, or would.
 *
 * @param withOwnKeys how many of the devices need no export
 * @param refused how many of them the policy would refuse as stock clients
 * @param notes what the operator should know about them
 */
public record Imported(int devices, int withOwnKeys, int refused, List<String> notes) {
  Imported with(RefusalCount refusals) {
    return new Imported(
        devices,
        withOwnKeys,
        refusals.total(),
        Stream.concat(notes.stream(), refusals.notes().stream()).toList());
  }
}
