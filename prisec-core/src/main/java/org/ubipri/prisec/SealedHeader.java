package org.ubipri.prisec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.CannotOpenException;
import org.ubipri.prisec.internal.cose.Encrypt0Header;
import org.ubipri.prisec.internal.text.Text;

/**
 * What sealed data says of itself, for finding what must be sealed again before a key is retired.
 * Until the data has opened, this is only a claim.
 */
public record SealedHeader(Cipher cipher, String keyId) {
  /**
   * Reads the header, which takes no key.
   *
   * @throws CannotOpenException if this is not sealed data
   */
  public static SealedHeader of(byte[] sealed) {
    Encrypt0Header header = Encrypt0Header.of(ByteBuffer.wrap(sealed));
    return new SealedHeader(header.cipher(), new String(header.keyId(), UTF_8));
  }

  /** One line that is safe to log. */
  @Override
  public String toString() {
    return cipher + " under key " + Text.quote(keyId);
  }
}
