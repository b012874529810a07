package org.ubipri.prisec;

import static org.ubipri.prisec.error.CannotOpenException.Reason.NOT_AUTHENTIC;

import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.CannotOpenException;
import org.ubipri.prisec.error.RefusedException;
import org.ubipri.prisec.internal.backend.RawKey;
import org.ubipri.prisec.internal.cose.Encrypt0Header;

/**
 * Opens sealed data, and releases none of it unless all of it is authentic. It is safe for
 * concurrent use, and may be kept: it follows the keyring through rotations.
 *
 * <p>The data, the associated data and the cipher are authenticated, but not every byte of the
 * message: anyone can add unprotected header parameters. So a hash of the sealed bytes does not
 * detect a replay. Put a counter or an id in the data.
 */
public final class Opener {
  private final ContentKeys keys;
  private final Consumer<Cipher> floor;
  private final SealingListener listener;

  /** The floor throws for a cipher that falls short of it. */
  Opener(ContentKeys keys, Consumer<Cipher> floor, SealingListener listener) {
    this.keys = keys;
    this.floor = floor;
    this.listener = listener;
  }

  /**
   * Opens data that was sealed without associated data.
   *
   * @throws CannotOpenException unless a key of the keyring sealed this content
   * @throws RefusedException if a floor was demanded, and the data's cipher is not allowed there
   */
  public byte[] open(byte[] sealed) {
    return open(sealed, Sealer.NO_ASSOCIATED_DATA);
  }

  /**
   * Opens data that was sealed with this associated data.
   *
   * @throws CannotOpenException unless a key of the keyring sealed this content
   * @throws RefusedException if a floor was demanded, and the data's cipher is not allowed there
   */
  public byte[] open(byte[] sealed, byte[] associatedData) {
    try {
      Encrypt0Header header = Encrypt0Header.of(ByteBuffer.wrap(sealed));
      RawKey key = keyFor(header);
      byte[] aad = header.aad(associatedData);
      byte[] data = new byte[header.dataBytes()];
      int start = header.headerBytes();
      conclude(key, key.open(header.nonce(), aad, sealed, start, sealed.length - start, data, 0));
      return data;
    } catch (CannotOpenException e) {
      listener.rejected(e.reason());
      throw e;
    }
  }

  /**
   * Opens the one message that remains in {@code sealed} into {@code out}, and advances both. They
   * may share memory. After a failure neither has advanced, and {@code out} holds no plaintext.
   *
   * @throws CannotOpenException unless a key of the keyring sealed this content
   * @throws RefusedException if a floor was demanded, and the data's cipher is not allowed there
   * @throws BufferOverflowException if {@code out} has too little room; the length of the sealed
   *     message is always enough
   */
  public void open(ByteBuffer sealed, byte[] associatedData, ByteBuffer out) {
    Sealer.requireDistinct(sealed, out);
    try {
      Encrypt0Header header = Encrypt0Header.of(sealed);
      RawKey key = keyFor(header);
      ByteBuffer body = sealed.duplicate().position(sealed.position() + header.headerBytes());
      conclude(key, key.open(header.nonce(), header.aad(associatedData), body, out));
      sealed.position(sealed.limit());
    } catch (CannotOpenException e) {
      listener.rejected(e.reason());
      throw e;
    }
  }

  private RawKey keyFor(Encrypt0Header header) {
    floor.accept(header.cipher());
    return keys.opening(header.keyId(), header.cipher()).raw();
  }

  private void conclude(RawKey key, boolean authentic) {
    if (!authentic) {
      throw new CannotOpenException(
          NOT_AUTHENTIC,
          "The data does not open: it was changed, or the key or the associated data is wrong.");
    }
    listener.opened(key.cipher());
  }
}
