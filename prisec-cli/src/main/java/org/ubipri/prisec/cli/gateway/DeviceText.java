package org.ubipri.prisec.cli.gateway;

import java.io.PrintWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.gateway.audit.AuditEvent;
import org.ubipri.prisec.gateway.devices.Credential;
import org.ubipri.prisec.gateway.devices.DeviceView;
import org.ubipri.prisec.gateway.diagnosis.Diagnosis;
import org.ubipri.prisec.internal.text.Text;

/** Devices and their events, for people. */
final class DeviceText {
  private DeviceText() {}

  static void list(Iterator<List<DeviceView>> pages, PrintWriter out) {
    if (!pages.hasNext()) {
      out.println("No devices. Enrol some with 'prisec device add' or 'prisec device import'.");
      return;
    }
    Table table =
        new Table(
            "Device", "Level", "Environment", "Owner", "Base cipher", "Credentials", "Last seen");
    pages.forEachRemaining(page -> print(page, table, out));
  }

  private static void print(List<DeviceView> devices, Table table, PrintWriter out) {
    for (DeviceView it : devices) {
      table.row(
          it.id(),
          it.level(),
          it.environment(),
          or(it.owner(), ""),
          or(it.cipher(), "DTLS"),
          credentialsOf(it),
          timeOf(it.lastSeen(), "never"));
    }
    table.print(out);
  }

  static void diagnosis(Diagnosis diagnosis, PrintWriter out) {
    DeviceView it = diagnosis.device();
    Instant end = it.expiresAt();
    new Table()
        .row("Device", it.id())
        .row(
            "Level",
            it.level()
                + " (from "
                + it.source()
                + (it.levelUnderBlock() == null ? "" : "; " + it.levelUnderBlock() + " before")
                + ")")
        .row(
            "Environment",
            it.environment()
                + (end == null
                    ? ""
                    : (end.isAfter(Instant.now()) ? " until " : " since ") + timeOf(end, "")))
        .row(
            "Floor",
            (it.minKeyBits() == null ? "refused" : it.minKeyBits() + " bits")
                + (it.acceptKeyBits() == null
                    ? ""
                    : " (exception: " + it.acceptKeyBits() + " accepted)"))
        .row("Owner", or(it.owner(), "none"))
        .row("Groups", joined(it.groups(), "none"))
        .row("Profile", or(it.profile(), "the one it names"))
        .row("Ciphers", joined(it.ciphers(), "any"))
        .row(
            it.cipher() == null ? "Pre-shared key" : "Base context",
            keysOf(it) + ", " + credentialsOf(it))
        .row("Challenge", it.cipher() == null ? "DTLS cookie" : it.noChallenge() ? "none" : "Echo")
        .row("Last cipher", or(diagnosis.activity().cipher(), "none"))
        .row("Forward secrecy", diagnosis.forwardSecrecy().toString())
        .row("Routes", joined(diagnosis.routes(), "none"))
        .print(out);
    out.println();
    diagnosis.findings().forEach(finding -> out.println("- " + Text.printable(finding)));
    if (!diagnosis.events().isEmpty()) {
      out.println();
      events(diagnosis.events(), out);
    }
  }

  private static String credentialsOf(DeviceView device) {
    if (device.ownKeys() == null
        || device.credentials().equals(Credential.State.UNSAFE.toString())) {
      return device.credentials();
    }
    return device.credentials().equals(Credential.State.EXPORTED.toString())
        ? "own keys"
        : "own keys ended";
  }

  private static String keysOf(DeviceView device) {
    DeviceView.OwnKeysView own = device.ownKeys();
    if (own != null && own.pskIdentity() != null) {
      return "identity " + Text.quote(own.pskIdentity()) + ", " + own.bits() + " bits";
    }
    String base = device.cipher() + ", sender id " + idOf(device.senderId());
    return own == null
        ? base
        : "%s, recipient id %s, ID Context %s, secret of %d bits"
            .formatted(base, idOf(own.recipientId()), idOf(own.idContext()), own.bits());
  }

  private static String idOf(@Nullable String hex) {
    return hex == null ? "none" : hex.isEmpty() ? "empty" : hex;
  }

  static void events(List<AuditEvent> events, PrintWriter out) {
    Table table = new Table("Time", "Kind", "By", "Device", "Event");
    events.forEach(
        it ->
            table.row(
                timeOf(it.time(), ""), it.kind(), it.actor(), or(it.device(), ""), it.detail()));
    table.print(out);
  }

  static String timeOf(@Nullable Instant time, String otherwise) {
    return time == null ? otherwise : time.truncatedTo(ChronoUnit.SECONDS).toString();
  }

  static String count(long devices) {
    return devices == 1 ? "1 device" : devices + " devices";
  }

  private static String joined(List<String> items, String otherwise) {
    return items.isEmpty() ? otherwise : String.join(", ", items);
  }

  private static String or(@Nullable String text, String otherwise) {
    return Objects.requireNonNullElse(text, otherwise);
  }
}
