package org.ubipri.prisec.internal.backend;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;

/** Sends each message to the backend for its size, and expands the key there on first use. */
final class RoutedKey extends RawKey {
  private final byte[] key;
  private final BackendsBySize routes;
  private final AtomicReferenceArray<@Nullable RawKey> expanded;
  private boolean closed;

  RoutedKey(Cipher cipher, byte[] key, BackendsBySize routes) {
    super(cipher, key);
    this.key = key.clone();
    this.routes = routes;
    this.expanded = new AtomicReferenceArray<>(routes.backends().size());
  }

  @Override
  protected void encrypt(
      byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
    keyFor(length).encrypt(nonce, aad, in, inOffset, length, out, outOffset);
  }

  @Override
  protected boolean decrypt(
      byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
    return keyFor(length).decrypt(nonce, aad, in, inOffset, length, out, outOffset);
  }

  @Override
  protected void encrypt(byte[] nonce, byte[] aad, ByteBuffer in, int length, ByteBuffer out) {
    keyFor(length).encrypt(nonce, aad, in, length, out);
  }

  @Override
  protected boolean decrypt(byte[] nonce, byte[] aad, ByteBuffer in, int length, ByteBuffer out) {
    return keyFor(length).decrypt(nonce, aad, in, length, out);
  }

  private RawKey keyFor(int messageBytes) {
    int index = routes.indexFor(messageBytes);
    RawKey found = expanded.get(index);
    return found != null ? found : expand(index);
  }

  private synchronized RawKey expand(int index) {
    if (closed) {
      throw closedKey();
    }
    RawKey found = expanded.get(index);
    if (found == null) {
      found = routes.backends().get(index).rawKey(cipher(), key);
      expanded.set(index, found);
    }
    return found;
  }

  @Override
  public synchronized void close() {
    closed = true;
    Arrays.fill(key, (byte) 0);
    for (int i = 0; i < expanded.length(); i++) {
      RawKey found = expanded.getAndSet(i, null);
      if (found != null) {
        found.close();
      }
    }
  }
}
