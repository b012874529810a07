package org.ubipri.prisec.cli.profile;

import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.profile.Profile;

/** One kind of file that {@code prisec profile import} makes a profile of. */
interface Importer {
  /** The kind in a few words, such as "a board's serial output". */
  String kind();

  /** Whether the file, or an option that was given, shows it to be of this kind. */
  boolean recognises(byte[] content);

  /**
   * Reads the file, which messages call {@code source}.
   *
   * @throws InvalidInputException with the place and the cause
   */
  Profile read(byte[] content, String source);
}
