package org.ubipri.prisec.e2e.fuzz;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A parser, and what must hold whatever it is given. docs/fuzzing.md lists them. */
interface Target {
  Path ROOT = Path.of(System.getProperty("prisec.root"));
  Path SAMPLES = ROOT.resolve("src/test/samples/0.1");

  /** In this order, so that the first byte of a saved input keeps its meaning. */
  List<String> NAMES =
      List.of(
          "oscore",
          "cbor",
          "cose",
          "grant",
          "profile",
          "policy",
          "cpuinfo",
          "devices",
          "trace",
          "serial",
          "results",
          "rules",
          "location",
          "keyring",
          "credentials",
          "settings",
          "catalogue",
          "recovery",
          "runs",
          "mark",
          "uri",
          "caching",
          "json",
          "topic",
          "commands");

  static Target named(String name) throws IOException {
    return switch (name) {
      case "oscore" -> new OscoreTarget();
      case "cbor" -> new CborTarget();
      case "cose" -> new CoseTarget();
      case "grant" -> new GrantTarget();
      case "profile" -> new ProfileTarget();
      case "policy" -> new PolicyTarget();
      case "cpuinfo" -> new CpuinfoTarget();
      case "devices" -> new DevicesTarget();
      case "trace" -> new TraceTarget();
      case "serial" -> new SerialTarget();
      case "results" -> new ResultsTarget();
      case "rules" -> new RulesTarget();
      case "uri" -> new UriTarget();
      case "location" -> new LocationTarget();
      case "keyring" -> new KeyringTarget();
      case "credentials" -> new CredentialsTarget();
      case "settings" -> new SettingsTarget();
      case "catalogue" -> new CatalogueTarget();
      case "recovery" -> new RecoveryTarget();
      case "runs" -> new RunsTarget();
      case "commands" -> new CommandsTarget();
      case "mark" -> new MarkTarget();
      case "caching" -> new CachingTarget();
      case "json" -> new JsonTarget();
      case "topic" -> new TopicTarget();
      default -> throw new IllegalArgumentException("No target '" + name + "' among " + NAMES);
    };
  }

  /** Returns whether the input was accepted. Whatever this throws is a finding. */
  boolean test(byte[] input) throws Exception;

  default Syntax syntax() {
    return Syntax.TEXT;
  }

  /** Valid inputs from elsewhere in the project. */
  default List<byte[]> samples() throws IOException {
    return List.of();
  }
}
