package org.ubipri.prisec.coap.exchange;

import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.selection.Offer;

/** Tells the server what level a device's user has, and where the device is. */
@FunctionalInterface
public interface AccessResolver {
  /**
   * Called for every verified message and every notification, and each second for each observer, so
   * a change needs no announcing but the answer must come from memory. If it throws, the device is
   * refused with 5.03. The same holds for the other methods.
   */
  AccessContext accessOf(String device);

  /**
   * The server's own terms for a device. Its grants use only ciphers that are both here and in the
   * device's offer, a profile id here replaces the device's, and a floor here holds for all its
   * traffic, as does forward secrecy that is required here. Nothing else in the offer counts.
   */
  default Offer termsFor(String device) {
    return Offer.any();
  }

  /**
   * An exception for a device that cannot meet its floor: the fewest key bits that are accepted
   * from it wherever it is, or 0 for none. Its grants still meet the floor if its offer allows
   * that. A value under 128 counts as 128, and no block, list of ciphers or tag length is lifted.
   */
  default int acceptedKeyBitsOf(String device) {
    return 0;
  }

  /** Asked only of a device that is Blocked. By default it has no exit. */
  default Optional<Exit> exitFor(String device) {
    return Optional.empty();
  }

  /**
   * The resolver that the server asks about one device for as long as it {@linkplain
   * org.ubipri.prisec.coap.context.ContextStore#retain retains} it. One that holds the device's
   * record saves a look-up for each question. This may not wait or fail.
   */
  default AccessResolver boundTo(String device) {
    return this;
  }

  /**
   * The one resource that a Blocked device may still call, to say that it has left the place. It
   * gets grants for that, but cannot observe the resource.
   *
   * @param path the resource's segments
   * @param access decides the cipher
   */
  record Exit(List<String> path, AccessContext access) {
    public Exit {
      path = List.copyOf(path);
    }
  }
}
