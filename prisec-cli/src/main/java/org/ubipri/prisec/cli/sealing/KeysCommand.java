package org.ubipri.prisec.cli.sealing;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.KeyChange;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.cli.gateway.GatewayKeys;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.Output;
import org.ubipri.prisec.cli.support.Table;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code prisec keys}. Each subcommand prints the keys as they are afterwards. */
@Command(
    name = "keys",
    description = "List, rotate and retire the keys of a keyring.",
    subcommands = {
      KeysCommand.Show.class,
      KeysCommand.Rotate.class,
      KeysCommand.Add.class,
      KeysCommand.Retire.class
    },
    footer = {"  prisec keys list --keys keys.json", "  prisec keys rotate --keys keys.json"})
public final class KeysCommand {
  private KeysCommand() {}

  static void print(Keyring keyring, Output output) {
    List<String> ids = keyring.keyIds();
    String sealing = keyring.sealingKeyId();
    Table table = new Table("Key", "Use");
    ids.forEach(id -> table.row(id, id.equals(sealing) ? "seals and opens" : "opens"));
    output.print(
        () ->
            JsonOutput.array(
                ids, id -> JsonOutput.object().put("id", id).put("seals", id.equals(sealing))),
        table::print);
  }

  private abstract static class Subcommand {
    @Mixin final KeyringOption keys = new KeyringOption();
    @Mixin final Output output = new Output();
  }

  @Command(
      name = "list",
      description = "Show the keys' ids, and which one seals.",
      footer = "  prisec keys list --keys keys.json")
  static final class Show extends Subcommand implements Runnable {
    @Override
    public void run() {
      print(Keyring.load(keys.file()), output);
    }
  }

  @Command(
      name = "rotate",
      description = "Seal with a new key. The others still open.",
      footer = {
        "  prisec keys rotate --keys keys.json",
        "  prisec keys rotate --keys keys.json --to \"$id\""
      })
  static final class Rotate extends Subcommand implements Runnable {
    @Option(
        names = "--to",
        paramLabel = "ID",
        description = "Seal with this key, such as one from 'keys add', and make none.")
    private @Nullable String target;

    @Override
    public void run() {
      String id = target;
      print(
          Keyring.update(keys.file(), id == null ? KeyChange.rotate() : KeyChange.rotateTo(id)),
          output);
    }
  }

  @Command(
      name = "add",
      description = "Add a last key that only opens, to hand to every service before it seals.",
      footer = "  prisec keys add --keys keys.json")
  static final class Add extends Subcommand implements Runnable {
    @Override
    public void run() {
      print(Keyring.update(keys.file(), KeyChange.addSpare()), output);
    }
  }

  @Command(
      name = "retire",
      description =
          "Delete a key. What it sealed will never open again. A key that a gateway's secrets need is refused.",
      footer = "  prisec keys retire --keys keys.json \"$id\"")
  static final class Retire extends Subcommand implements Runnable {
    @Parameters(paramLabel = "ID", description = "The key, as 'keys list' shows it.")
    private String id = "";

    @Override
    public void run() {
      GatewayKeys.requireUnused(keys.file(), id);
      print(Keyring.update(keys.file(), KeyChange.retire(id)), output);
    }
  }
}
