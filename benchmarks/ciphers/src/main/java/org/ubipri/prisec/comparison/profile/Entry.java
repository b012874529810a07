package org.ubipri.prisec.comparison.profile;

import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.internal.backend.Backends;

/** One round trip to time: a cipher, on a backend, at a message size. */
record Entry(Cipher cipher, String backend, int bytes) {

  /** By size, so that the entries to be compared take their turns close together. */
  static List<Entry> all(Backends backends, List<Cipher> ciphers, List<Integer> sizes) {
    List<Entry> entries = new ArrayList<>();
    for (int bytes : sizes) {
      for (Cipher cipher : ciphers) {
        if (bytes <= cipher.maxMessageBytes()) {
          backends
              .available(cipher)
              .forEach(it -> entries.add(new Entry(cipher, it.name(), bytes)));
        }
      }
    }
    return entries;
  }

  static Entry decode(String word) {
    String[] parts = word.split("/", 3);
    return new Entry(Cipher.parse(parts[0]), parts[1], Integer.parseInt(parts[2]));
  }

  /** As one word, for a JMH parameter. */
  String encode() {
    return cipher + "/" + backend + "/" + bytes;
  }

  @Override
  public String toString() {
    return cipher + " on " + backend + " at " + bytes + " B";
  }
}
