package org.ubipri.prisec.distribution;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Someone else's code that a jar holds.
 *
 * @param purl its package URL, without a version
 * @param licence an SPDX expression
 */
record Part(
    String name,
    @Nullable String version,
    String purl,
    String licence,
    @Nullable String copyright) {

  String versionedPurl() {
    return version == null ? purl : purl + "@" + version;
  }

  /** The licences and exceptions that the expression names. */
  List<String> spdxIds() {
    return List.of(licence.split(" (AND|OR|WITH) "));
  }
}
