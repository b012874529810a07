package org.ubipri.prisec.gateway.forwarding.json;

import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fields of a SenML record, named by their JSON labels (RFC 8428, sections 4.3 and 6). */
enum SenmlField {
  BVER(-1, Kind.UNSIGNED),
  BN(-2, Kind.TEXT),
  BT(-3, Kind.NUMBER),
  BU(-4, Kind.TEXT),
  BV(-5, Kind.NUMBER),
  BS(-6, Kind.NUMBER),
  N(0, Kind.TEXT),
  U(1, Kind.TEXT),
  V(2, Kind.NUMBER),
  VS(3, Kind.TEXT),
  VB(4, Kind.BOOLEAN),
  S(5, Kind.NUMBER),
  T(6, Kind.NUMBER),
  UT(7, Kind.NUMBER),
  VD(8, Kind.BYTES);

  enum Kind {
    UNSIGNED("an unsigned integer"),
    NUMBER("a number"),
    TEXT("a text string"),
    BOOLEAN("true or false"),
    BYTES("a byte string");

    final String description;

    Kind(String description) {
      this.description = description;
    }
  }

  private static final Map<String, SenmlField> BY_NUMBER =
      Stream.of(values()).collect(Collectors.toMap(it -> Integer.toString(it.number), it -> it));
  private static final Map<String, SenmlField> BY_LABEL =
      Stream.of(values()).collect(Collectors.toMap(it -> it.label, it -> it));

  final String label = name().toLowerCase(Locale.ROOT);
  final Kind kind;
  private final int number;

  SenmlField(int number, Kind kind) {
    this.number = number;
    this.kind = kind;
  }

  /** {@code key} is in decimal. */
  static @Nullable SenmlField numbered(String key) {
    return BY_NUMBER.get(key);
  }

  static @Nullable SenmlField labelled(String key) {
    return BY_LABEL.get(key);
  }
}
