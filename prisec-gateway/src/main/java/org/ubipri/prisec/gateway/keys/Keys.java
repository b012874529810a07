package org.ubipri.prisec.gateway.keys;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.KeyChange;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.text.Text;

/** The keyring that seals the gateway's secrets. It is a file outside the database. */
public final class Keys {
  private final Path file;
  private final KeyAgreement agreement;
  private final BooleanSupplier sealsAnything;
  private volatile @Nullable Vault latest;

  public Keys(Path file, KeyAgreement agreement, BooleanSupplier sealsAnything) {
    this.file = file;
    this.agreement = agreement;
    this.sealsAnything = sealsAnything;
  }

  /**
   * The keys as they are now. Call it inside the transaction whose secrets it is for, so that a
   * rotation cannot come in between. The first call creates the keys, and must be inside a write.
   */
  public Vault vault() {
    Optional<String> sealing = agreement.sealingKey();
    if (!Files.exists(file) && (sealing.isPresent() || sealsAnything.getAsBoolean())) {
      throw new UnavailableException(
          Text.printable(
              file
                  + " is missing, and the devices' secrets are sealed with it. "
                  + agreement.adviceOnMissingFile()));
    }
    Keyring keys = Files.exists(file) ? Keyring.load(file) : Keyring.create(file);
    if (sealing.isEmpty()) {
      agreement.sealWith(keys.sealingKeyId());
      return vaultOf(keys);
    }
    if (!keys.keyIds().contains(sealing.get())) {
      throw new UnavailableException(
          Text.printable(
              "%s lacks key %s, which seals the fleet's secrets. Copy the file from another replica."
                  .formatted(file, sealing.get())));
    }
    return vaultOf(
        keys.sealingKeyId().equals(sealing.get())
            ? keys
            : Keyring.parse(keys.exportSecrets(KeyChange.rotateTo(sealing.get()))));
  }

  /** A new one tests its cipher and derives its keys, which each device's fetch would repeat. */
  private Vault vaultOf(Keyring keys) {
    Vault known = latest;
    if (known == null || !known.has(keys)) {
      known = new Vault(file, keys);
      latest = known;
    }
    return known;
  }

  /** For opening many values: the file is read again only for another key than the last. */
  public Vault vaultFor(String key) {
    Vault known = latest;
    try {
      return known != null && known.sealingKey().equals(key) ? known : vault();
    } catch (InvalidInputException e) {
      // Whoever asks for a value is not at fault for a damaged keyring.
      throw new UnavailableException(String.valueOf(e.getMessage()), e);
    }
  }

  public boolean arePresent() {
    return Files.exists(file);
  }

  /** Empty if the file cannot be read. */
  public List<String> ids() {
    try {
      return Keyring.load(file).keyIds();
    } catch (InvalidInputException e) {
      return List.of();
    }
  }

  Path file() {
    return file;
  }

  KeyAgreement agreement() {
    return agreement;
  }
}
