package org.ubipri.prisec.bench.internal.document;

import java.math.MathContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.device.HardwareClass;
import org.ubipri.prisec.device.Support;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.io.TextFiles;
import org.ubipri.prisec.internal.names.ProfileNames;
import org.ubipri.prisec.profile.Origin;
import org.ubipri.prisec.profile.Profile;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** A profile's stored form, while it is written or changed. Doubles are kept to four digits. */
public final class ProfileDocument {
  private static final int SCHEMA_VERSION = 1;

  private static final MathContext DIGITS = new MathContext(4);
  private static final String INDENT = "  ";
  private static final int MAX_LINE_LENGTH = 120;

  /** Keeps the digits of what it reads. */
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS).build();

  private record Key(Cipher cipher, String backend) {}

  private final ObjectNode root;
  private final ObjectNode sources;
  private final Map<Key, ObjectNode> figures = new LinkedHashMap<>();

  /** Starts an empty profile. See {@link #hardware}. */
  public ProfileDocument(String id, String description, ObjectNode hardware) {
    sources = JSON.createObjectNode();
    root =
        JSON.createObjectNode()
            .put("schemaVersion", SCHEMA_VERSION)
            .put("id", id)
            .put("description", description)
            .set("hardware", hardware);
  }

  /** Starts from a copy of a profile. */
  public ProfileDocument(Profile profile) {
    root = JSON.readTree(TextFiles.withoutMark(profile.toJson())).asObject();
    // A relative link to the schema would not lead there from the copy's folder.
    root.remove("$schema");
    sources = root.required("sources").asObject();
    for (JsonNode figure : root.required("figures")) {
      String backend = figure.required("backend").asString().strip().toLowerCase(Locale.ROOT);
      Cipher cipher = Cipher.parse(figure.required("cipher").asString());
      figures.put(new Key(cipher, backend), figure.asObject());
    }
  }

  /** The member {@code hardware}, to which a fingerprint or a clock rate may be added. */
  public static ObjectNode hardware(HardwareClass hardware) {
    return JSON.createObjectNode()
        .put("architecture", hardware.architecture().toString())
        .put("hardwareAes", known(hardware.hardwareAes()))
        .put("carrylessMultiply", known(hardware.carrylessMultiply()))
        .put("simd", hardware.simd().toString());
  }

  /** The start of a figure's {@code time}, {@code energy}, {@code keySetup} or {@code memory}. */
  public static ObjectNode series(Origin origin, String sourceKey) {
    return JSON.createObjectNode().put("origin", origin.toString()).put("source", sourceKey);
  }

  /** A series with a point for each message size. */
  public static ObjectNode series(
      Origin origin, String sourceKey, String unit, List<ObjectNode> points) {
    ObjectNode series = series(origin, sourceKey).put("unit", unit);
    series.putArray("points").addAll(points);
    return series;
  }

  /** One element of a series' {@code points}. */
  public static ObjectNode point(int bytes, double encrypt, double decrypt, double spread) {
    return JSON.createObjectNode()
        .put("bytes", bytes)
        .put("encrypt", encrypt)
        .put("decrypt", decrypt)
        .put("spread", rounded(spread));
  }

  /** A spread is itself too uncertain for more than a tenth of a percent. */
  public static double rounded(double spread) {
    return Math.rint(1000 * spread) / 1000;
  }

  public ProfileDocument id(String id) {
    root.put("id", ProfileNames.parse(id));
    return this;
  }

  public ProfileDocument source(String key, String text) {
    sources.put(key, text);
    return this;
  }

  /** The figure of a cipher on a backend; it is added if there is none. */
  public ObjectNode figure(Cipher cipher, String backend) {
    return figures.computeIfAbsent(
        new Key(cipher, backend),
        key -> JSON.createObjectNode().put("cipher", cipher.toString()).put("backend", backend));
  }

  /**
   * Reads the document back, so that nothing is stored that would later be refused.
   *
   * @throws InvalidInputException if it is no valid profile
   */
  public Profile toProfile() {
    root.set("sources", sources).putArray("figures").addAll(figures.values());
    return Profile.parse(format(root, "") + "\n", "the new profile");
  }

  /**
   * One line for each object that holds only plain values, so that files compare well. Jackson's
   * printers cannot look ahead to do that.
   */
  private static String format(JsonNode node, String indent) {
    if (node.isDouble() && Double.isFinite(node.doubleValue())) {
      return node.decimalValue().round(DIGITS).stripTrailingZeros().toPlainString();
    } else if (!node.isContainer()) {
      return JSON.writeValueAsString(node);
    }
    String inner = indent + INDENT;
    List<String> items =
        node.isArray()
            ? node.valueStream().map(it -> format(it, inner)).toList()
            : node.propertyStream()
                .map(
                    it ->
                        JSON.writeValueAsString(it.getKey()) + ": " + format(it.getValue(), inner))
                .toList();
    String text = String.join(", ", items);
    if (text.length() > MAX_LINE_LENGTH || node.valueStream().anyMatch(JsonNode::isContainer)) {
      text = "\n" + inner + String.join(",\n" + inner, items) + "\n" + indent;
    }
    return node.isArray() ? "[" + text + "]" : "{" + text + "}";
  }

  private static @Nullable Boolean known(Support support) {
    return support == Support.UNKNOWN ? null : support == Support.YES;
  }
}
