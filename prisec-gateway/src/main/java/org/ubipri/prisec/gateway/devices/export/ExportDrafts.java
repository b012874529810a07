package org.ubipri.prisec.gateway.devices.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.springframework.util.FileSystemUtils;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.devices.Handout;
import org.ubipri.prisec.internal.io.BulkFiles;
import org.ubipri.prisec.internal.io.PrivateFiles;
import org.ubipri.prisec.internal.text.Text;

/**
 * Credentials that wait in a hidden folder until their secrets are in force, and are then renamed
 * into place. A draft's name tells a later run which secret it holds. Only one run has the folder.
 */
final class ExportDrafts implements AutoCloseable {
  static final String FOLDER = ".prisec-export";

  private static final Pattern NAME =
      Pattern.compile(
          "(here|below)-((?:aiocoap|json|c|libcoap)(?:,wireshark)?)-(\\p{XDigit}{16})-(.+)");

  /** {@code isBelow} if its files go in a folder with the device's name. */
  record Draft(boolean isBelow, ExportFormat format, String fingerprint, String id) {
    static Draft of(Handout handout, ExportFormat format, boolean isBelow) {
      return new Draft(
          isBelow, format, fingerprintOf(handout.credentials()), handout.device().id());
    }

    boolean holds(Credentials credentials) {
      return fingerprint.equals(fingerprintOf(credentials));
    }

    private static String fingerprintOf(Credentials credentials) {
      String secret = ExportText.hex(credentials.masterSecret());
      return DigestUtils.sha256Hex("PRISEC-DRAFT-1/" + secret).substring(0, 16);
    }
  }

  private final Path out;
  private final Path folder;
  private final FolderLock lock;
  private final BulkFiles written = new BulkFiles();

  /** Waits for any other export to the same place, after calling {@code onWait}. */
  ExportDrafts(Path out, Runnable onWait) {
    this.out = out;
    this.folder = out.resolve(FOLDER);
    PrivateFiles.createFolder(out);
    this.lock = FolderLock.take(folder, onWait);
  }

  /** Those that an interrupted run left. */
  List<Draft> list() {
    try (Stream<Path> all = Files.list(folder)) {
      return all.map(it -> NAME.matcher(String.valueOf(it.getFileName())))
          .filter(Matcher::matches)
          .map(
              it ->
                  new Draft(
                      it.group(1).equals("below"),
                      ExportFormat.parse(it.group(2)),
                      it.group(3),
                      it.group(4)))
          .toList();
    } catch (IOException e) {
      throw PrivateFiles.failure("read", folder, e);
    }
  }

  /** Throws {@link InvalidInputException}, and writes nothing, if it could not be put in place. */
  void write(Draft draft, Credentials credentials) {
    Path target = targetOf(draft);
    if (target.equals(folder)) {
      throw new InvalidInputException("That id is the name of the export's own folder.");
    }
    Map<String, String> files =
        draft.format().files(credentials, target.toAbsolutePath().normalize().toString());
    files.keySet().stream().sorted().forEach(name -> requireFree(target.resolve(name)));
    files.forEach(
        (name, text) -> written.create(pathOf(draft).resolve(name), text.getBytes(UTF_8)));
  }

  /** No file is ever overwritten, as it may hold a counter. */
  private void requireFree(Path file) {
    Path taken = Files.exists(file, NOFOLLOW_LINKS) ? file : null;
    for (Path above = file.getParent();
        above != null && !above.equals(out);
        above = above.getParent()) {
      if (Files.exists(above, NOFOLLOW_LINKS) && !Files.isDirectory(above)) {
        taken = above;
      }
    }
    if (taken != null) {
      throw new InvalidInputException(
          Text.printable(
              taken
                  + " exists already, and was left as it is. Move it, or choose another folder."));
    }
  }

  /** Puts all that was written or moved on stable storage. */
  void sync() {
    written.sync();
  }

  /** Moves its files into place, and returns them. Run again, it moves what is left. */
  List<Path> publish(Draft draft) {
    Path source = pathOf(draft);
    Path target = targetOf(draft);
    try {
      List<Path> names = namesIn(source);
      if (Files.exists(target, NOFOLLOW_LINKS)) {
        names.forEach(name -> requireFree(target.resolve(name)));
        for (Path name : names) {
          PrivateFiles.createFolder(Objects.requireNonNull(target.resolve(name).getParent()));
          written.move(source.resolve(name), target.resolve(name));
        }
        discard(draft);
      } else {
        written.move(source, target);
      }
      return names.stream().map(target::resolve).sorted().toList();
    } catch (IOException e) {
      throw PrivateFiles.failure("read", source, e);
    }
  }

  /** The deepest first, since aiocoap's main file points to the others. */
  private static List<Path> namesIn(Path source) throws IOException {
    try (Stream<Path> all = Files.walk(source)) {
      List<Path> names = new ArrayList<>();
      all.filter(Files::isRegularFile).map(source::relativize).forEach(names::add);
      names.sort(Comparator.comparingInt(Path::getNameCount).reversed());
      return names;
    }
  }

  void discard(Draft draft) {
    try {
      FileSystemUtils.deleteRecursively(pathOf(draft));
    } catch (IOException e) {
      throw PrivateFiles.failure("delete", pathOf(draft), e);
    }
  }

  private Path targetOf(Draft draft) {
    return draft.isBelow() ? out.resolve(draft.id()) : out;
  }

  private Path pathOf(Draft draft) {
    String place = draft.isBelow() ? "below" : "here";
    return folder.resolve(
        place + "-" + draft.format() + "-" + draft.fingerprint() + "-" + draft.id());
  }

  @Override
  public void close() {
    lock.close();
  }
}
