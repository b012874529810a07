package org.ubipri.prisec.gateway.devices.sheet;

import java.util.List;

/**
 * What an import has enrolled, or would.
 *
 * @param withOwnKeys how many of the devices need no export
 * @param notes what the operator should know about them
 */
public record Imported(int devices, int withOwnKeys, List<String> notes) {}
