package org.ubipri.prisec.gateway.devices.export;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.common.ConflictException;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.Devices;
import org.ubipri.prisec.gateway.devices.Handout;
import org.ubipri.prisec.gateway.devices.export.ExportDrafts.Draft;
import org.ubipri.prisec.internal.text.Text;

/**
 * Exports credentials into a folder. Files are drafted, their secrets are committed, and only then
 * do the files get their names. So a file that is there works, a failure before the commit leaves
 * the old secret in force, and the next export to the folder finishes what a later one left.
 */
public record ExportFolder(
    Devices devices, String actor, ExportFormat format, Path folder, Listener listener) {
  /** Few enough that their commit holds up no other change. */
  private static final int AT_ONCE = 200;

  /** Hears how an export goes. */
  public interface Listener {
    /** Another export has the folder, and this one goes on after it. */
    default void waits() {}

    default void exported(String id) {}

    /** The device keeps the secret that it had. */
    default void skipped(String id, String cause) {}
  }

  /** Exports one device into the folder itself, and returns its files. */
  public List<Path> write(Device device) {
    return write(device, false);
  }

  /** The same, in place of the device's own keys if {@code replaceOwnKeys}. */
  public List<Path> write(Device device, boolean replaceOwnKeys) {
    Devices.requireReplaceable(device, replaceOwnKeys);
    try (ExportDrafts drafts = new ExportDrafts(folder, listener::waits)) {
      for (Map.Entry<Draft, List<Path>> late : settle(drafts).entrySet()) {
        Draft it = late.getKey();
        if (!it.isBelow() && it.format().equals(format) && it.id().equals(device.id())) {
          return late.getValue();
        }
      }
      Handout handout = Handout.to(device).withServerId(format.takesServerId());
      Draft draft = Draft.of(handout, format, false);
      try {
        drafts.write(draft, handout.credentials());
        drafts.sync();
      } catch (RuntimeException e) {
        drafts.discard(draft);
        throw e;
      }
      if (devices.exportEach(actor, List.of(handout)).isEmpty()) {
        drafts.discard(draft);
        throw new ConflictException(
            "The secret of "
                + Text.quote(device.id())
                + " changed meanwhile. Nothing was written.");
      }
      List<Path> files = drafts.publish(draft);
      drafts.sync();
      return files;
    }
  }

  /** Exports each wanted device that has no working credentials, into a folder with its name. */
  public void writeNew(Predicate<Device> wanted) {
    try (ExportDrafts drafts = new ExportDrafts(folder, listener::waits)) {
      settle(drafts).keySet().forEach(it -> listener.exported(it.id()));
      for (List<Device> page : devices.unexported()) {
        List<Device> due = page.stream().filter(wanted).toList();
        for (int start = 0; start < due.size(); start += AT_ONCE) {
          writeEach(drafts, due.subList(start, Math.min(start + AT_ONCE, due.size())));
        }
      }
    }
  }

  private void writeEach(ExportDrafts drafts, List<Device> due) {
    List<Handout> handouts = new ArrayList<>();
    for (Device device : due) {
      Handout handout = Handout.to(device).withServerId(format.takesServerId());
      try {
        drafts.write(Draft.of(handout, format, true), handout.credentials());
        handouts.add(handout);
      } catch (InvalidInputException | InvalidPathException e) {
        listener.skipped(device.id(), String.valueOf(e.getMessage()));
      }
    }
    drafts.sync();
    // It leaves out those that an export to another folder has taken meanwhile.
    Set<String> inForce = devices.exportEach(actor, handouts);
    for (Handout handout : handouts) {
      Draft draft = Draft.of(handout, format, true);
      if (inForce.contains(draft.id())) {
        drafts.publish(draft);
        listener.exported(draft.id());
      } else {
        drafts.discard(draft);
      }
    }
    drafts.sync();
  }

  /** Of an interrupted run's drafts, publishes those that work and removes the others. */
  private Map<Draft, List<Path>> settle(ExportDrafts drafts) {
    Map<Draft, List<Path>> published = new LinkedHashMap<>();
    for (Draft draft : drafts.list()) {
      // The run that was killed may still have a commit under way.
      if (devices.exported(draft.id()).filter(draft::holds).isPresent()) {
        published.put(draft, drafts.publish(draft));
      } else {
        drafts.discard(draft);
      }
    }
    drafts.sync();
    return published;
  }
}
