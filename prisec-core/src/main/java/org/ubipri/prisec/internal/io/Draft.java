package org.ubipri.prisec.internal.io;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.UUID;

/**
 * A file's next content, written beside it for the owner alone and then put in place whole. Its
 * name is new, so it needs no lock, and suits users' own folders.
 */
public final class Draft implements AutoCloseable {
  /** A channel copies each write to native memory, so a large one goes in pieces. */
  private static final int PIECE_BYTES = 1 << 20;

  private final Path file;
  private final Path draft;

  public Draft(Path file) {
    this(file, ".prisec-" + UUID.randomUUID() + ".tmp");
  }

  private Draft(Path file, String name) {
    this.file = file;
    this.draft = file.resolveSibling(name);
  }

  /** Always under one name, so that crashes do not pile up copies of a secret. It needs a lock. */
  static Draft inPlaceOfLast(Path file) throws IOException {
    Draft next = new Draft(file, file.getFileName() + ".prisec-tmp");
    Files.deleteIfExists(next.draft);
    return next;
  }

  /** Removes the draft even if the process is interrupted. For processes that end soon. */
  public void removeOnExit() {
    draft.toFile().deleteOnExit();
  }

  public void write(byte[] content) throws IOException {
    try (FileChannel out = PrivateFiles.open(draft, CREATE_NEW, WRITE)) {
      for (int done = 0; done < content.length; ) {
        int piece = Math.min(PIECE_BYTES, content.length - done);
        done += out.write(ByteBuffer.wrap(content, done, piece));
      }
      out.force(true);
    }
  }

  /**
   * Takes a file's owner, its group and the group's right to read, so that a service can still read
   * what an administrator rewrote. No link is followed, since the folder may be someone else's.
   */
  public void copyAccessFrom(Path model) throws IOException {
    if (!PrivateFiles.isPosix(model)) {
      return;
    }
    PosixFileAttributes wanted = Files.readAttributes(model, PosixFileAttributes.class);
    PosixFileAttributeView view =
        Files.getFileAttributeView(draft, PosixFileAttributeView.class, NOFOLLOW_LINKS);
    boolean groupReads = wanted.permissions().contains(PosixFilePermission.GROUP_READ);
    try {
      if (!wanted.group().equals(view.readAttributes().group())) {
        view.setGroup(wanted.group());
      }
    } catch (FileSystemException notAMember) {
      // A group without rights loses nothing.
      if (groupReads) {
        throw new IOException("its group " + wanted.group() + " cannot be kept", notAMember);
      }
    }
    if (groupReads) {
      view.setPermissions(PosixFilePermissions.fromString("rw-r-----"));
    }
    if (!wanted.owner().equals(view.getOwner())) {
      view.setOwner(wanted.owner());
    }
  }

  public void replace() throws IOException {
    Files.move(draft, file, ATOMIC_MOVE);
    PrivateFiles.syncFolderOf(file);
  }

  /**
   * Links the draft into place, since a rename would replace a file that appeared meanwhile.
   *
   * @throws FileAlreadyExistsException if the name is taken
   */
  public void create() throws IOException {
    try {
      Files.createLink(file, draft);
    } catch (UnsupportedOperationException | FileSystemException noHardLinks) {
      if (Files.exists(file, NOFOLLOW_LINKS)) {
        throw new FileAlreadyExistsException(file.toString());
      }
      Files.move(draft, file);
    }
    PrivateFiles.syncFolderOf(file);
  }

  /** Removes the draft, if it is still there. */
  @Override
  public void close() throws IOException {
    Files.deleteIfExists(draft);
  }
}
