package org.ubipri.prisec.bench.internal.measure;

import java.util.Collection;
import java.util.List;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.backend.Backend;
import org.ubipri.prisec.internal.backend.Backends;

/** One cipher on one backend. */
public record Contender(Cipher cipher, Backend backend) {

  /** Every backend that passes its self-test, for each of these ciphers. */
  public static List<Contender> all(Backends backends, Collection<Cipher> ciphers) {
    return ciphers.stream()
        .flatMap(cipher -> backends.available(cipher).stream().map(it -> new Contender(cipher, it)))
        .toList();
  }

  /** A wrong result is worse than a slow one, so it ends the run. */
  public UnavailableException failedRoundTrip(int bytes) {
    return new UnavailableException(
        "%s on %s did not decrypt the %s bytes that it encrypted. The backend or this machine is faulty, so the run was abandoned."
            .formatted(cipher, backend.name(), bytes));
  }
}
