package org.ubipri.prisec.gateway.devices;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.selection.Offer;

/**
 * What the operator says about a device, apart from where it is.
 *
 * @param profile ranks its ciphers, in place of the one that it names itself
 * @param ciphers the families and ciphers that its grants may use; empty for any
 */
public record Description(
    @Nullable String owner,
    List<String> groups,
    @Nullable String profile,
    List<String> ciphers,
    Waivers waivers) {

  /** In order of preference. The first is in every stock client, and is quick without hardware. */
  private static final Comparator<Cipher> FOR_BASE_CONTEXT =
      Comparator.comparing((Cipher it) -> it != Cipher.CHACHA20_POLY1305)
          .thenComparingInt(it -> -it.keyBits())
          .thenComparingInt(it -> -it.tagBytes())
          .thenComparing(Comparator.naturalOrder());

  public Description {
    groups = List.copyOf(groups);
    ciphers = List.copyOf(ciphers);
  }

  public Description with(Waivers value) {
    return new Description(owner, groups, profile, ciphers, value);
  }

  public Offer terms() {
    Offer terms =
        ciphers.isEmpty()
            ? Offer.any()
            : Offer.any().withCiphersNamed(ciphers.toArray(String[]::new));
    return profile == null ? terms : terms.withProfileId(profile);
  }

  /** The strongest cipher that the device has, so that its base context meets every floor. */
  Cipher defaultBaseCipher() {
    return Collections.min(terms().ciphers(), FOR_BASE_CONTEXT);
  }
}
