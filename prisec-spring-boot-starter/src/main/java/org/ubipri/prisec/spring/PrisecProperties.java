package org.ubipri.prisec.spring;

import java.net.InetAddress;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.ubipri.prisec.policy.Environment;

/**
 * The {@code prisec.*} properties. An unknown one stops the application, so that a misspelt policy
 * cannot leave a weaker one in force; see also {@link StraySettings}. Paths are text because Spring
 * would look for a {@code Path} on the class path first.
 *
 * @param policy Name of a built-in policy, or path of a policy file.
 * @param profile Id or file of this device's profile. By default one is matched to the hardware.
 * @param knownProfiles Files of further profiles, which remote devices may name or match.
 * @param backend Whether ciphers run in native code: if it loads, never, or else start-up fails.
 * @param home Folder of PRISEC's state. By default 'prisec' in the XDG data folder.
 * @param keys The keyring of sealed data.
 * @param rules The rules that assign access levels where there is no UbiPri server.
 * @param coap The protected CoAP server.
 */
@ConfigurationProperties(prefix = "prisec", ignoreUnknownFields = false)
record PrisecProperties(
    @DefaultValue("default") String policy,
    @Nullable String profile,
    @DefaultValue List<String> knownProfiles,
    @DefaultValue("auto") Backend backend,
    @Nullable String home,
    @DefaultValue Keys keys,
    @DefaultValue Rules rules,
    @DefaultValue Coap coap) {

  enum Backend {
    AUTO,
    JAVA,
    NATIVE
  }

  /**
   * The {@code prisec.keys.*} properties.
   *
   * @param file Keyring file, from 'prisec keygen'.
   * @param jwks Text of a keyring, from a secret manager, in place of a file.
   * @param refresh How often the file is read again for rotated keys; 0 for never.
   */
  record Keys(@Nullable String file, @Nullable String jwks, @DefaultValue("10s") Duration refresh) {
    Keys {
      require(file == null || jwks == null, "Set prisec.keys.file or prisec.keys.jwks, not both.");
      require(
          file == null || !file.contains("kty\""),
          "prisec.keys.file takes a path. A keyring's text goes in prisec.keys.jwks.");
      require(
          refresh.isZero() || refresh.toMillis() >= 100,
          "prisec.keys.refresh must be 0 or at least 100ms. A bare number is in milliseconds.");
    }

    @Override
    public String toString() {
      return "Keys[file=" + file + ", refresh=" + refresh + "]";
    }
  }

  /**
   * The {@code prisec.rules.*} properties.
   *
   * @param file File of rules, in place of those of the UbiPri server.
   * @param zone Time zone that decides days and shifts. By default the system's.
   * @param holidays Days off, as yyyy-MM-dd.
   * @param workingDays Saturdays and Sundays that are worked, as yyyy-MM-dd.
   */
  record Rules(
      @Nullable String file,
      @Nullable ZoneId zone,
      @DefaultValue List<String> holidays,
      @DefaultValue List<String> workingDays) {}

  /**
   * The {@code prisec.coap.*} properties.
   *
   * @param enabled Whether to serve the CoapResource beans.
   * @param address Address to listen on; 0.0.0.0 for all.
   * @param port UDP port to listen on; 0 for any free one.
   * @param environment Kind of network that the port is on. The stricter of it and a device's
   *     holds.
   * @param store Folder of the enrolled devices' secrets and counters.
   */
  record Coap(
      @DefaultValue("false") boolean enabled,
      @DefaultValue("127.0.0.1") InetAddress address,
      @DefaultValue("5683") int port,
      @Nullable Environment environment,
      @Nullable String store) {
    Coap {
      require(port >= 0 && port <= 0xFFFF, "prisec.coap.port must be from 0 to 65535.");
    }
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new Invalid(otherwise);
    }
  }

  /** A broken rule. The message quotes no value, so it is safe to print. */
  static final class Invalid extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    Invalid(String rule) {
      super(rule);
    }
  }
}
