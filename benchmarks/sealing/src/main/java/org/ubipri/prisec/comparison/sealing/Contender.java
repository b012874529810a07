package org.ubipri.prisec.comparison.sealing;

import com.google.crypto.tink.Aead;
import com.google.crypto.tink.KeysetHandle;
import com.google.crypto.tink.Parameters;
import com.google.crypto.tink.RegistryConfiguration;
import com.google.crypto.tink.aead.AeadConfig;
import com.google.crypto.tink.aead.PredefinedAeadParameters;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.concurrent.Callable;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.Sealer;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/** Each draws its nonce, writes its header and allocates its result, as for any caller. */
enum Contender {
  TINK_AES("Tink AES-128-GCM"),
  TINK_CHACHA("Tink ChaCha20-Poly1305"),
  SELECTED("PRISEC, the selected cipher"),
  AES("PRISEC AES-128-GCM"),
  CHACHA("PRISEC ChaCha20-Poly1305"),
  JAVA_AES("PRISEC AES-128-GCM, core alone"),
  JAVA_CHACHA("PRISEC ChaCha20-Poly1305, core alone"),
  NONCE("A nonce from SecureRandom, alone");

  static final AccessContext THEATRE = AccessContext.of(AccessLevel.BASIC, Environment.PUBLIC);
  private static final byte[] NO_AAD = {};

  final String label;

  Contender(String label) {
    this.label = label;
  }

  Callable<byte[]> sealing(byte[] data) throws GeneralSecurityException {
    return switch (this) {
      case TINK_AES -> tink(PredefinedAeadParameters.AES128_GCM, data);
      case TINK_CHACHA -> tink(PredefinedAeadParameters.CHACHA20_POLY1305, data);
      case SELECTED -> selected(data);
      case AES -> named(NativeMode.REQUIRED, Cipher.AES_128_GCM, data);
      case CHACHA -> named(NativeMode.REQUIRED, Cipher.CHACHA20_POLY1305, data);
      case JAVA_AES -> named(NativeMode.OFF, Cipher.AES_128_GCM, data);
      case JAVA_CHACHA -> named(NativeMode.OFF, Cipher.CHACHA20_POLY1305, data);
      case NONCE -> nonce();
    };
  }

  static Prisec prisec(NativeMode mode) {
    return Prisec.builder().keys(Keyring.generate()).nativeMode(mode).build();
  }

  private static Callable<byte[]> selected(byte[] data) {
    Prisec prisec = prisec(NativeMode.REQUIRED);
    return () -> prisec.seal(THEATRE, data);
  }

  private static Callable<byte[]> named(NativeMode mode, Cipher cipher, byte[] data) {
    Sealer sealer = prisec(mode).sealerIgnoringPolicy(cipher);
    return () -> sealer.seal(data);
  }

  private static Callable<byte[]> tink(Parameters parameters, byte[] data)
      throws GeneralSecurityException {
    AeadConfig.register();
    Aead aead =
        KeysetHandle.generateNew(parameters, RegistryConfiguration.get())
            .getPrimitive(RegistryConfiguration.get(), Aead.class);
    return () -> aead.encrypt(data, NO_AAD);
  }

  private static Callable<byte[]> nonce() {
    SecureRandom random = new SecureRandom();
    return () -> {
      byte[] nonce = new byte[Cipher.AES_128_GCM.nonceBytes()];
      random.nextBytes(nonce);
      return nonce;
    };
  }
}
