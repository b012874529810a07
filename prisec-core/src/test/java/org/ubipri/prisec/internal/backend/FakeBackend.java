package org.ubipri.prisec.internal.backend;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import org.ubipri.prisec.cipher.Cipher;

/** Bouncy Castle's ChaCha20 under another name, with a chosen cost and fault, and a log of use. */
final class FakeBackend implements Backend {
  static final Cipher CIPHER = Cipher.CHACHA20_POLY1305;

  enum Fault {
    NONE,
    WRONG_TAG,
    WRONG_WHEN_LONG,
    OPENS_ANYTHING,
    OPENS_NOTHING,
    THROWS,
    FAILS_TO_LINK
  }

  final List<String> log = new ArrayList<>();
  private final String name;
  private final IntToDoubleFunction cost;
  private final Fault fault;

  FakeBackend(String name, IntToDoubleFunction cost, Fault fault) {
    this.name = name;
    this.cost = cost;
    this.fault = fault;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public boolean supports(Cipher cipher) {
    return cipher == CIPHER;
  }

  @Override
  public boolean isConstantTime(Cipher cipher) {
    return false;
  }

  @Override
  public double estimatedNanos(Cipher cipher, int messageBytes) {
    return cost.applyAsDouble(messageBytes);
  }

  @Override
  public RawKey rawKey(Cipher cipher, byte[] key) {
    if (fault == Fault.THROWS) {
      throw new IllegalStateException("broken");
    }
    if (fault == Fault.FAILS_TO_LINK) {
      throw new UnsatisfiedLinkError("no such symbol");
    }
    log.add("expand");
    return new Key(key);
  }

  private final class Key extends RawKey {
    private final RawKey real;

    Key(byte[] key) {
      super(CIPHER, key);
      real = new BouncyCastleBackend().rawKey(CIPHER, key);
    }

    @Override
    protected void encrypt(
        byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
      log.add("seal " + length);
      real.encrypt(nonce, aad, in, inOffset, length, out, outOffset);
      spoil(out, outOffset, length);
    }

    /** Takes back what it spoilt, so that only a known answer can tell that it is wrong. */
    @Override
    protected boolean decrypt(
        byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
      log.add("open " + length);
      byte[] mended = in.clone();
      spoil(mended, inOffset, length);
      boolean authentic = real.decrypt(nonce, aad, mended, inOffset, length, out, outOffset);
      return fault == Fault.OPENS_ANYTHING || (authentic && fault != Fault.OPENS_NOTHING);
    }

    private void spoil(byte[] sealed, int offset, int length) {
      if (fault == Fault.WRONG_TAG) {
        sealed[offset + length] ^= 1;
      } else if (fault == Fault.WRONG_WHEN_LONG && length > 2048) {
        sealed[offset + 2048] ^= 1;
      }
    }

    @Override
    public void close() {
      log.add("close");
      real.close();
    }
  }
}
