package org.ubipri.prisec.cli.gateway;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cli.support.Choices;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.commands.Commands;
import org.ubipri.prisec.gateway.commands.StoredCommand;
import org.ubipri.prisec.gateway.common.BadRowsException;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.DeviceChange;
import org.ubipri.prisec.gateway.devices.NewDevice;
import org.ubipri.prisec.gateway.devices.Waivers;
import org.ubipri.prisec.gateway.devices.sheet.DeviceSheet;
import org.ubipri.prisec.gateway.devices.sheet.Imported;
import org.ubipri.prisec.gateway.diagnosis.Diagnosis;
import org.ubipri.prisec.internal.table.Sheet;
import org.ubipri.prisec.internal.text.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.node.ObjectNode;

/** {@code prisec device}. */
@Command(
    name = "device",
    description = "Enrol and manage the gateway's devices.",
    subcommands = {
      DeviceCommand.Add.class,
      DeviceCommand.ImportSheet.class,
      DeviceCommand.ListAll.class,
      DeviceCommand.Show.class,
      DeviceCommand.Change.class,
      ExportCommand.class,
      SendCommand.class,
      DeviceCommand.ListCommands.class,
      DeviceCommand.Cancel.class,
      DeviceCommand.Rotate.class,
      DeviceCommand.Remove.class
    },
    footer = {
      "  prisec device import fleet.csv",
      "  prisec device export --new --format json --out credentials",
      "  prisec device show lamp"
    })
public final class DeviceCommand {
  private DeviceCommand() {}

  private static final String KEYS_FILE =
      "A CSV file with keys that the device has, in the columns of 'device import'. It has one row, or the column id.";

  private abstract static class OnDevice extends AdminCommand {
    @Parameters(index = "0", paramLabel = "ID", description = "The device's id.")
    String id = "";
  }

  private abstract static class Describing extends OnDevice {
    @Option(names = "--owner", paramLabel = "NAME", description = "The user who has it.")
    @Nullable String owner;

    @Option(
        names = "--groups",
        paramLabel = "GROUP,...",
        description = "Groups that routes can be limited to.")
    @Nullable List<String> groups;

    @Option(
        names = "--profile",
        paramLabel = "ID",
        description = "The profile that ranks its ciphers.",
        completionCandidates = Choices.Profiles.class)
    @Nullable String profile;

    @Option(
        names = "--ciphers",
        paramLabel = "CIPHER,...",
        description = "The families or ciphers that its grants may use.",
        completionCandidates = Choices.CiphersAndFamilies.class)
    @Nullable List<String> ciphers;

    @Option(
        names = "--accept-key-bits",
        paramLabel = "BITS",
        description =
            "An exception for a device that cannot meet its floor: accept keys of 128 or 192 bits from it.",
        converter = KeyBits.class)
    @Nullable Integer acceptKeyBits;
  }

  static final class KeyBits implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      return Waivers.parseKeyBits(text);
    }
  }

  @Command(
      name = "add",
      description = "Enrol a device. Then export its credentials, unless it has keys of its own.",
      footer = {
        "  prisec device add lamp --level basic --environment private",
        "  prisec device add door --level rules --environment private --owner ana --profile arduino-uno",
        "  prisec device add meter --level basic --environment private --keys meter.csv"
      })
  static final class Add extends Describing {
    @Option(
        names = "--level",
        required = true,
        paramLabel = "LEVEL",
        description = ContextCommand.LEVELS,
        completionCandidates = Choices.LevelsOrRules.class)
    private String level = "";

    @Option(
        names = "--environment",
        required = true,
        paramLabel = "ENVIRONMENT",
        description = ContextCommand.ENVIRONMENTS,
        completionCandidates = Choices.Environments.class)
    private String environment = "";

    @Option(
        names = "--cipher",
        paramLabel = "NAME",
        description =
            "The cipher of its base context. By default ChaCha20-Poly1305, or the strongest of --ciphers; with --keys, AES-CCM-16-64-128.",
        completionCandidates = Choices.Ciphers.class)
    private @Nullable String cipher;

    @Option(names = "--keys", paramLabel = "FILE", description = KEYS_FILE)
    private @Nullable Path keys;

    @Override
    void run(Administration admin) {
      DeviceSheet.KeysOfOne own = keys == null ? null : DeviceSheet.keysOf(id, keys, cipher);
      Device added =
          admin
              .devices()
              .add(
                  actor(),
                  new NewDevice(
                      id,
                      level,
                      environment,
                      owner,
                      groups,
                      profile,
                      own == null ? cipher : own.cipher(),
                      ciphers,
                      acceptKeyBits,
                      own == null ? null : own.keys()));
      print(List.of(admin.views().view(added)), false);
    }
  }

  @Command(
      name = "set",
      description = "Change what is known about a device. An empty value removes it.",
      footer = {
        "  prisec device set lamp --owner ana --groups lights,ground-floor",
        "  prisec device set lamp --profile \"\""
      })
  static final class Change extends Describing {
    @Option(
        names = "--no-challenge",
        description =
            "For a client that cannot answer Echo. A request that was held back on the way can then run late.")
    private boolean noChallenge;

    @Option(names = "--challenge", description = "Take --no-challenge back.")
    private boolean challenge;

    @Override
    void run(Administration admin) {
      if (challenge && noChallenge) {
        throw new InvalidInputException("Choose either --challenge or --no-challenge.");
      }
      Boolean skips = (challenge || noChallenge) ? noChallenge : null;
      DeviceChange change = new DeviceChange(owner, groups, profile, ciphers, acceptKeyBits, skips);
      if (change.equals(DeviceChange.NONE)) {
        throw new InvalidInputException(
            "Give --owner, --groups, --profile, --ciphers, --accept-key-bits or --no-challenge. For the level, see 'prisec context set'.");
      }
      Device changed = admin.devices().change(actor(), id, change);
      print(List.of(admin.views().view(changed)), false);
    }
  }

  @Command(
      name = "import",
      description = "Enrol every device of a CSV file, or none.",
      footer = "  prisec device import fleet.csv --dry-run")
  static final class ImportSheet extends AdminCommand {
    @Parameters(
        paramLabel = "FILE",
        description =
            "Columns: id, level, environment, and optionally owner, groups, profile, cipher, ciphers, accept_key_bits. A device's own keys: master_secret, master_salt, sender_id, recipient_id, id_context and server_sequence_number; or psk_identity with psk_hex or psk_text.")
    private Path file = Path.of("");

    @Option(names = "--dry-run", description = "Check the file, and change nothing.")
    private boolean dryRun;

    @Override
    void run(Administration admin) {
      Sheet sheet = DeviceSheet.read(file);
      List<String> ignored = sheet.unknownHeadings();
      Imported done;
      try {
        done = admin.imports().run(actor(), sheet, dryRun);
      } catch (BadRowsException e) {
        throw badRows(e);
      }
      ignored.forEach(heading -> output.warn("The column " + Text.quote(heading) + " is ignored."));
      done.notes().forEach(output::warn);
      String count =
          DeviceText.count(done.devices())
              + (done.withOwnKeys() == 0
                  ? ""
                  : ", " + done.withOwnKeys() + " with keys of their own");
      ObjectNode json =
          JsonOutput.object()
              .put("devices", done.devices())
              .put("withOwnKeys", done.withOwnKeys())
              .put("refused", done.refused())
              .put("dryRun", dryRun);
      json.set("ignoredColumns", JsonOutput.strings(ignored));
      json.set("notes", JsonOutput.strings(done.notes()));
      report(
          json,
          dryRun
              ? "The file is good, and would add " + count + "."
              : "Imported " + count + "." + nextSteps(done));
    }

    private static String nextSteps(Imported done) {
      if (done.withOwnKeys() == 0) {
        return " For their credentials, run 'prisec device export --new'.";
      }
      String others =
          done.withOwnKeys() < done.devices()
              ? " For the others' credentials, run 'prisec device export --new'."
              : "";
      return " The keys are sealed, and the file still has them in the clear." + others;
    }

    /** With JSON the rows go into the one message, since a program reads no standard error. */
    private InvalidInputException badRows(BadRowsException e) {
      if (output.isJson()) {
        return new InvalidInputException(e.getMessage() + " " + String.join(" ", e.problems()), e);
      }
      e.problems().forEach(output::remark);
      return new InvalidInputException(String.valueOf(e.getMessage()), e);
    }
  }

  @Command(
      name = "list",
      description = "List the devices, with the context that holds now.",
      footer = {"  prisec device list --owner ana", "  prisec device list --csv > fleet.csv"})
  static final class ListAll extends AdminCommand {
    @Option(names = "--owner", paramLabel = "NAME", description = "Only this owner's.")
    private @Nullable String owner;

    @Option(
        names = "--csv",
        description = "Print what the operator set, as 'device import' reads it.")
    private boolean csv;

    @Override
    void run(Administration admin) {
      if (csv && output.isJson()) {
        throw new InvalidInputException("Choose either --csv or --json.");
      }
      if (csv) {
        Iterable<List<Device>> pages = admin.devices().pages(owner);
        output.print(List::of, out -> DeviceSheet.write(pages, out));
      } else {
        printAll(admin, owner);
      }
    }
  }

  @Command(
      name = "show",
      description = "Show a device, and why it is heard or silent.",
      footer = "  prisec device show lamp")
  static final class Show extends OnDevice {
    @Override
    void run(Administration admin) {
      Diagnosis diagnosis = admin.diagnose(id);
      output.print(() -> diagnosis, out -> DeviceText.diagnosis(diagnosis, out));
    }
  }

  @Command(
      name = "commands",
      description = "List a device's last 100 commands, with their results.",
      footer = "  prisec device commands door")
  static final class ListCommands extends OnDevice {
    @Override
    void run(Administration admin) {
      List<StoredCommand> commands = admin.commands().list(id, null, null, Commands.MAX_PAGE);
      SendCommand.print(output, commands, true);
    }
  }

  @Command(
      name = "cancel",
      description = "Cancel a command that is still open.",
      footer = "  prisec device cancel door 1a2ced3b98000000")
  static final class Cancel extends OnDevice {
    @Parameters(index = "1", paramLabel = "COMMAND", description = "The command's id.")
    private String command = "";

    @Override
    void run(Administration admin) {
      SendCommand.print(output, List.of(admin.commands().cancel(actor(), id, command)), false);
    }
  }

  @Command(
      name = "rotate",
      description =
          "Replace a device's secret. Without --keys, it is shut out until it gets a new export.",
      footer = {
        "  prisec device rotate lamp --cipher AES-256-GCM",
        "  prisec device rotate meter --keys new-keys.csv"
      })
  static final class Rotate extends OnDevice {
    @Option(
        names = "--cipher",
        paramLabel = "NAME",
        description = "Change the cipher of its base context too.",
        completionCandidates = Choices.Ciphers.class)
    private @Nullable Cipher cipher;

    @Option(names = "--keys", paramLabel = "FILE", description = KEYS_FILE)
    private @Nullable Path keys;

    @Override
    void run(Administration admin) {
      Device rotated;
      if (keys == null) {
        rotated = admin.devices().rotate(actor(), id, cipher);
      } else {
        DeviceSheet.KeysOfOne own = DeviceSheet.keysOf(id, keys, Objects.toString(cipher, null));
        rotated = admin.devices().replaceKeys(actor(), id, own.cipher(), own.keys());
      }
      print(List.of(admin.views().view(rotated)), false);
    }
  }

  @Command(
      name = "remove",
      description = "Remove a device, with its secret, its inbox and its commands.",
      footer = "  prisec device remove lamp")
  static final class Remove extends OnDevice {
    @Override
    void run(Administration admin) {
      admin.devices().remove(actor(), id);
      report(JsonOutput.object().put("removed", id), "Removed " + id + ".");
    }
  }
}
