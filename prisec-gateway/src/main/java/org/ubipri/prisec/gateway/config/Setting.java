package org.ubipri.prisec.gateway.config;

import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.internal.text.Redaction;
import org.ubipri.prisec.internal.text.Spelling;
import org.ubipri.prisec.internal.text.Text;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * One place in a YAML file, which may be absent. Scalars stay text until they are asked for, so
 * that YAML's guesses cannot turn a device called "no" into a boolean.
 */
final class Setting {

  /** The library's time grows with the square of a value's length. */
  private static final int MAX_FILE_LENGTH = 1 << 20;

  private static final int MAX_DEPTH = 16;
  private static final int MAX_ENTRIES = 10_000;

  /** Other libraries' messages repeat a value whole. */
  private static final int MAX_CAUSE_LENGTH = 1500;

  /** It comes with text from a web page, and looks like a plain one. */
  private static final String NO_BREAK_SPACE = "\u00a0";

  private final Path file;
  private final Variables variables;
  private final String name;
  private final int line;
  private final @Nullable Node node;

  private Setting(Path file, Variables variables, String name, int line, @Nullable Node node) {
    this.file = file;
    this.variables = variables;
    this.name = name;
    this.line = node == null ? line : node.getStartMark().getLine() + 1;
    this.node = node == null || node.getTag().equals(Tag.NULL) ? null : node;
    // YAML takes these for a tag or an anchor, and would drop them from a password.
    if (node instanceof ScalarNode
        && (node.getTag().isSecondary() || (node.getAnchor() != null && this.node == null))) {
      throw error("a value that starts with ! or & needs quotes.");
    }
  }

  static Setting parse(Path file, String text, Variables variables) {
    Setting start = new Setting(file, variables, "", 1, null);
    if (text.length() > MAX_FILE_LENGTH) {
      throw start.error("the file has more than " + MAX_FILE_LENGTH + " characters.");
    }
    LoaderOptions limits = new LoaderOptions();
    limits.setNestingDepthLimit(MAX_DEPTH);
    try {
      return new Setting(file, variables, "", 1, new Yaml(limits).compose(new StringReader(text)));
    } catch (MarkedYAMLException e) {
      // The library's own message quotes the line, which may hold a token.
      String hint = text.contains(NO_BREAK_SPACE) ? " The file has a no-break space." : "";
      throw new Setting(file, variables, "", e.getProblemMark().getLine() + 1, null)
          .error("this is not YAML: " + problemOf(e) + "." + hint);
    } catch (YAMLException e) {
      throw start.error("this is not YAML: " + e.getMessage());
    } catch (IllegalArgumentException e) {
      throw start.error("this is not YAML: an escape or a tag is malformed.");
    }
  }

  /** A password that starts with * or ! is taken for an alias or a tag, and would be repeated. */
  private static String problemOf(MarkedYAMLException e) {
    return String.valueOf(e.getProblem())
        .replaceFirst(
            "(?s)(undefined alias|undefined tag handle|tag is not allowed).*",
            "$1. Put a value that starts with * or ! in quotes")
        .replaceFirst("(?s)(hexadecimal numbers), but found.*", "$1");
  }

  /** Such as {@code ubipri.users.ana}. */
  String name() {
    return Text.printable(name);
  }

  boolean isPresent() {
    return node != null;
  }

  /** A misspelt key is an error, so that nothing is silently left at its default. */
  Setting allowKeys(String... keys) {
    members()
        .forEach(
            (key, value) -> {
              if (key.contains(NO_BREAK_SPACE)) {
                throw value.error("this line has a no-break space. Use plain spaces.");
              }
              if (!List.of(keys).contains(fold(key))) {
                throw value.error("no such setting. Valid ones: " + String.join(", ", keys) + ".");
              }
            });
    return this;
  }

  /** Names no wrong key: within braces, the part of a password after a comma is one. */
  Setting allowKeysBesideSecret(String... keys) {
    if (!members().keySet().stream().map(Setting::fold).allMatch(List.of(keys)::contains)) {
      throw error(
          "the only settings here are "
              + String.join(", ", List.of(keys).subList(0, keys.length - 1))
              + " and "
              + keys[keys.length - 1]
              + ". Put a value with a comma in quotes.");
    }
    return this;
  }

  /** For reading one key alone, while others may be wrong. */
  Setting refuseMisspelt(String key) {
    members()
        .forEach(
            (written, value) -> {
              if (!fold(written).equals(key) && Spelling.isClose(written, key)) {
                throw value.error("no such setting. Did you mean '" + key + "'?");
              }
            });
    return this;
  }

  Setting get(String key) {
    List<Setting> found =
        members().entrySet().stream()
            .filter(it -> fold(it.getKey()).equals(key))
            .map(Map.Entry::getValue)
            .toList();
    if (found.size() > 1) {
      throw found.get(1).error("this is set twice.");
    }
    return found.isEmpty() ? new Setting(file, variables, nameOf(key), line, null) : found.get(0);
  }

  Map<String, Setting> members() {
    Map<String, Setting> members = new LinkedHashMap<>();
    if (node instanceof MappingNode mapping) {
      for (NodeTuple member : mapping.getValue()) {
        Setting key = new Setting(file, variables, name, line, member.getKeyNode());
        Setting value =
            new Setting(
                file, variables, nameOf(shown(member, key)), key.line, member.getValueNode());
        if (members.put(key.written(), value) != null) {
          throw value.error("this is set twice.");
        }
      }
    } else if (node != null) {
      throw error("expected lines of the form 'name: value'.");
    }
    return members;
  }

  /** In {password:secret}, which lacks a space, the secret is part of a key without a value. */
  private static String shown(NodeTuple member, Setting key) {
    boolean hasValue = !member.getValueNode().getTag().equals(Tag.NULL);
    return Redaction.hideKeys(
        hasValue ? key.written() : key.written().replaceFirst("(?s)([:=\\s]).+", "$1..."));
  }

  /** Whether the key is written, even with nothing after it. */
  boolean has(String key) {
    return members().keySet().stream().anyMatch(it -> fold(it).equals(key));
  }

  /** A single value counts as a list of one. */
  List<Setting> list() {
    if (!(node instanceof SequenceNode sequence)) {
      return node == null ? List.of() : List.of(this);
    }
    if (sequence.getValue().size() > MAX_ENTRIES) {
      throw error("a list has at most " + MAX_ENTRIES + " entries.");
    }
    return sequence.getValue().stream()
        .map(it -> new Setting(file, variables, name, line, it))
        .toList();
  }

  <T> List<T> listOf(Function<String, T> parser) {
    if (node instanceof ScalarNode && text().contains(",")) {
      throw error("a list needs brackets, as in [a, b].");
    }
    return list().stream().map(it -> it.as(parser)).toList();
  }

  private String written() {
    if (node instanceof ScalarNode scalar) {
      return scalar.getValue().strip();
    }
    throw error(node == null ? "a value is needed." : "expected a single value.");
  }

  private String text() {
    if (!Variables.areWellFormed(written())) {
      throw error("a variable is written ${NAME}, with letters, digits and '_' in its name.");
    }
    Optional<String> unset = variables.firstUnset(written());
    if (unset.isPresent()) {
      throw error("the environment variable " + unset.get() + " is not set.");
    }
    return variables.expand(written());
  }

  /** Whether only the gateway can tell its value. Ask it of what no command depends on. */
  boolean isUnknown() {
    return isPresent()
        && !variables.serving()
        && Variables.areWellFormed(written())
        && variables.firstUnset(written()).isPresent();
  }

  <T> T as(Function<String, T> parser) {
    return parse(parser, this::refusal);
  }

  /** For a parser whose messages never repeat the text. */
  <T> T asSecret(Function<String, T> parser) {
    return parse(parser, this::error);
  }

  private <T> T parse(Function<String, T> parser, Function<String, InvalidInputException> failure) {
    String text = text();
    try {
      return parser.apply(text);
    } catch (PrisecException | DateTimeException | InvalidPathException e) {
      throw failure.apply(String.valueOf(e.getMessage()));
    }
  }

  /** Shows the value only as it is written, since any variable may hold a secret. */
  private InvalidInputException refusal(String cause) {
    String text = text();
    if (text.equals(written()) || namesFile(text)) {
      return error(cause);
    }
    String shown = "the value of " + Text.quote(written());
    return error(
        cause.contains(Text.quote(text))
            ? cause.replace(Text.quote(text), shown)
            : shown + " is not valid here, or names no file.");
  }

  private boolean namesFile(String text) {
    try {
      return Files.isRegularFile(file.resolveSibling(text));
    } catch (InvalidPathException e) {
      return false;
    }
  }

  <T> T or(T fallback, Function<String, T> parser) {
    return isPresent() ? as(parser) : fallback;
  }

  int integer(int fallback, int min, int max) {
    if (!isPresent()) {
      return fallback;
    }
    long value = text().matches("\\d{1,10}") ? Long.parseLong(text()) : -1;
    if (value < min || value > max) {
      throw refusal(
          "expected a whole number from "
              + min
              + " to "
              + max
              + ", not "
              + Text.quote(text())
              + ".");
    }
    return (int) value;
  }

  boolean bool(boolean fallback) {
    return !isPresent()
        ? fallback
        : switch (fold(text())) {
          case "true", "yes", "on" -> true;
          case "false", "no", "off" -> false;
          default -> throw refusal("expected true or false, not " + Text.quote(text()) + ".");
        };
  }

  Path path() {
    return as(text -> file.toAbsolutePath().resolveSibling(text));
  }

  /** A value for a header. No message repeats it. */
  String secret() {
    String value = textOrStandIn();
    if (!value.matches("[ -~]+")) {
      throw error("expected one line of ASCII.");
    }
    return value;
  }

  /** A name or a password, in any script. No message repeats it. */
  String credential() {
    String value = textOrStandIn();
    if (!value.matches("\\P{Cc}+")) {
      throw error("expected one line that is not empty.");
    }
    return value;
  }

  private String textOrStandIn() {
    return isUnknown() ? variables.expand(written()) : text();
  }

  InvalidInputException error(String cause) {
    return new InvalidInputException(
        Text.printable(file + ":" + line + ": " + (name.isEmpty() ? "" : name + ": "))
            + Text.brief(cause, MAX_CAUSE_LENGTH));
  }

  private String nameOf(String key) {
    return (name.isEmpty() ? "" : name + ".") + Text.brief(key);
  }

  private static String fold(String key) {
    return key.toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
