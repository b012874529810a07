package org.ubipri.prisec.internal.names;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.Cipher.Family;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.text.Redaction;
import org.ubipri.prisec.internal.text.Text;

/** Reads names that stand for one cipher or for a whole family. */
public final class CipherNames {
  private CipherNames() {}

  /** The ciphers that a name stands for, in any letter case. */
  public static Set<Cipher> expand(String text) {
    String name = text.strip();
    Set<Cipher> ciphers = EnumSet.noneOf(Cipher.class);
    for (Cipher cipher : Cipher.values()) {
      if (name.equalsIgnoreCase(cipher.toString()) || names(name, cipher.family())) {
        ciphers.add(cipher);
      }
    }
    if (ciphers.isEmpty()) {
      throw new InvalidInputException(
          "Unknown cipher "
              + Text.quote(Redaction.hideKeys(text))
              + ". Valid families: "
              + Names.join(List.of(Family.values()))
              + ". Valid ciphers: "
              + Names.join(List.of(Cipher.values()))
              + ".");
    }
    return ciphers;
  }

  private static boolean names(String name, Family family) {
    String everyday =
        switch (family) {
          case AES -> "AES-GCM";
          case CHACHA20 -> "ChaCha";
          case SPECK128 -> "SPECK";
          default -> family.toString();
        };
    return name.equalsIgnoreCase(family.toString()) || name.equalsIgnoreCase(everyday);
  }
}
