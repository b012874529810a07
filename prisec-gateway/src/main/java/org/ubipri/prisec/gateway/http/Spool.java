package org.ubipri.prisec.gateway.http;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.util.StreamUtils;
import org.ubipri.prisec.internal.io.PrivateFiles;

/** A body that may be too large for the heap, in a temporary file that outlives no process. */
public final class Spool implements AutoCloseable {
  private final FileChannel file;

  public Spool() {
    try {
      file =
          FileChannel.open(Files.createTempFile("prisec-", ".csv"), READ, WRITE, DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw PrivateFiles.failure("write in", Path.of(System.getProperty("java.io.tmpdir")), e);
    }
  }

  public OutputStream output() {
    return StreamUtils.nonClosing(Channels.newOutputStream(file));
  }

  public long size() throws IOException {
    return file.size();
  }

  /** Reads from the start, which ends any earlier reading. */
  public InputStream open() throws IOException {
    return StreamUtils.nonClosing(Channels.newInputStream(file.position(0)));
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
