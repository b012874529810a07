package org.ubipri.prisec.gateway.devices.export;

import java.util.Locale;
import java.util.Map;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.internal.names.Names;

/** The forms in which a device takes its credentials. */
public enum CredentialFormat {
  /** For {@code aiocoap-client --credentials}. */
  AIOCOAP,
  /** For PRISEC's Java client. */
  JSON,
  /** For provisioning the C client. */
  C,
  /** For {@code coap-client -E}. */
  LIBCOAP;

  public static CredentialFormat parse(String text) {
    return Names.parse("format", text, values());
  }

  /**
   * The files of an export, by their paths below its folder.
   *
   * @param folder where the files will lie on the device
   */
  public Map<String, String> files(Credentials credentials, String folder) {
    return switch (this) {
      case AIOCOAP -> AiocoapFiles.of(credentials, folder);
      case JSON -> Map.of(ExportText.MAIN_FILE, CredentialsFile.toJson(credentials));
      case C -> ProvisioningFile.of(credentials);
      case LIBCOAP -> LibcoapFiles.of(credentials);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
