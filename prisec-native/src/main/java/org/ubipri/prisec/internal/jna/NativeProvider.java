package org.ubipri.prisec.internal.jna;

import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.backend.Backend;
import org.ubipri.prisec.internal.backend.BackendProvider;

/** Supplies the tuned kernels, at the best level that this processor runs, and Crypto++. */
public final class NativeProvider implements BackendProvider {
  private static final String LEVEL_PROPERTY = "prisec.native.level";

  /** For {@link java.util.ServiceLoader}. */
  public NativeProvider() {}

  @Override
  public List<Backend> load(boolean hardwareAes) {
    Library library = Library.get();
    if (Abi.prisec_set_hardware_aes(hardwareAes) != Abi.OK) {
      throw new UnavailableException(
          "This process has loaded native ciphers with hardware AES %s. Start another to change it."
              .formatted(hardwareAes ? "off" : "on"));
    }
    return List.of(chooseLevel(kernelLevels(library)), new NativeBackend(library, Abi.CRYPTOPP));
  }

  /** The kernels at every level that this processor runs, lowest first. */
  static List<NativeBackend> kernelLevels(Library library) {
    List<NativeBackend> levels = new ArrayList<>();
    for (int level = Abi.PORTABLE; Abi.prisec_implementation_name(level) != null; level++) {
      levels.add(new NativeBackend(library, level));
    }
    return levels;
  }

  private static NativeBackend chooseLevel(List<NativeBackend> levels) {
    List<String> names = levels.stream().map(NativeBackend::implementation).toList();
    int index = names.indexOf(System.getProperty(LEVEL_PROPERTY, names.get(names.size() - 1)));
    if (index < 0) {
      throw new UnavailableException(
          "-D%s names no level of this processor. Valid levels: %s."
              .formatted(LEVEL_PROPERTY, String.join(", ", names)));
    }
    return levels.get(index);
  }
}
