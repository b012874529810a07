package org.ubipri.prisec.gateway.http;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import javax.crypto.CipherInputStream;
import javax.crypto.CipherOutputStream;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.springframework.util.StreamUtils;
import org.ubipri.prisec.internal.io.PrivateFiles;

/**
 * A body that may be too large for the heap, in a temporary file that outlives no process. It may
 * hold devices' keys, so it is encrypted under a key that stays in memory.
 */
public final class Spool implements AutoCloseable {
  private static final int KEY_BYTES = 32;
  private static final int BLOCK_BYTES = 16;

  private final byte[] key = new byte[KEY_BYTES];
  private final FileChannel file;

  public Spool() {
    new SecureRandom().nextBytes(key);
    try {
      file =
          FileChannel.open(Files.createTempFile("prisec-", ".csv"), READ, WRITE, DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw PrivateFiles.failure("write in", Path.of(System.getProperty("java.io.tmpdir")), e);
    }
  }

  /** Call it once. */
  public OutputStream output() {
    return new CipherOutputStream(
        StreamUtils.nonClosing(Channels.newOutputStream(file)), keystream());
  }

  private Cipher keystream() {
    try {
      Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
      cipher.init(
          Cipher.ENCRYPT_MODE,
          new SecretKeySpec(key, "AES"),
          new IvParameterSpec(new byte[BLOCK_BYTES]));
      return cipher;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  public long size() throws IOException {
    return file.size();
  }

  /** Reads from the start, which ends any earlier reading. */
  public InputStream open() throws IOException {
    return new CipherInputStream(
        new BufferedInputStream(StreamUtils.nonClosing(Channels.newInputStream(file.position(0)))),
        keystream());
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
