package org.ubipri.prisec.internal.backend;

import java.util.List;
import org.ubipri.prisec.error.UnavailableException;

/** Supplies native backends. {@link java.util.ServiceLoader} finds it when its jar is present. */
public interface BackendProvider {

  /**
   * Loads the backends that this machine can run.
   *
   * @param hardwareAes whether they may use the processor's AES instructions
   * @throws UnavailableException with the cause and the fix, if it can run none
   */
  List<Backend> load(boolean hardwareAes);
}
