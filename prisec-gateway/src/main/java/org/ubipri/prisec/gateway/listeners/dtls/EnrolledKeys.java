package org.ubipri.prisec.gateway.listeners.dtls;

import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import javax.crypto.SecretKey;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.devices.Credential;
import org.ubipri.prisec.gateway.devices.cache.DeviceCache;
import org.ubipri.prisec.gateway.devices.cache.DeviceEntry;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;
import org.ubipri.prisec.internal.text.Text;

/** The pre-shared keys of the enrolled devices. The cache fetches those that are not in memory. */
public record EnrolledKeys(DeviceCache devices) implements KeyHolder.Directory {
  private record Generation(String identity, Instant since) {
    static Generation of(LoadedDevice loaded) {
      Credential credential = loaded.device().credential();
      return new Generation(credential.identity(), credential.since());
    }
  }

  private final class Held implements KeyHolder {
    private final String device;
    private final Generation generation;
    private final int keyBits;
    private final SecretKey key;
    private final DeviceEntry entry;

    Held(LoadedDevice loaded, SecretKey key) {
      this.device = loaded.id();
      this.generation = Generation.of(loaded);
      this.keyBits = loaded.device().credential().bits();
      this.key = key;
      this.entry = devices.retain(device);
    }

    @Override
    public String device() {
      return device;
    }

    @Override
    public SecretKey key() {
      return key;
    }

    @Override
    public int keyBits() {
      return keyBits;
    }

    @Override
    public Object credential() {
      return generation;
    }

    @Override
    public boolean isCurrent() {
      LoadedDevice now = entry.current();
      return now != null && now.psk() != null && generation.equals(Generation.of(now));
    }

    @Override
    public void release() {
      devices.release(entry);
    }
  }

  @Override
  public CompletableFuture<Optional<KeyHolder>> find(byte[] identity) {
    try {
      Optional<CompletionStage<?>> fetch =
          devices.withPskIdentity(identity) == null ? devices.fetchPsk(identity) : Optional.empty();
      return fetch.isEmpty()
          ? CompletableFuture.completedFuture(inMemory(identity))
          : fetch.get().thenApply(done -> inMemory(identity)).toCompletableFuture();
    } catch (UnavailableException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private Optional<KeyHolder> inMemory(byte[] identity) {
    LoadedDevice loaded = devices.withPskIdentity(identity);
    if (loaded == null) {
      return Optional.empty();
    }
    SecretKey key = loaded.psk();
    if (key == null) {
      throw new UnavailableException("The key of " + Text.quote(loaded.id()) + " cannot be used.");
    }
    return Optional.of(new Held(loaded, key));
  }
}
