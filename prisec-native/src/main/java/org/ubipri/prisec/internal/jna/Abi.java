package org.ubipri.prisec.internal.jna;

import com.sun.jna.JNIEnv;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import org.jspecify.annotations.Nullable;

/**
 * The functions and constants of {@code prisec.h}, bound by JNA's direct mapping. Each argument
 * costs time, so a message is described in native memory and passed as one address.
 *
 * <p>The interface is private to this jar, which refuses a library of any other {@link #VERSION}.
 */
final class Abi {
  static final int VERSION = 2;

  static final int CRYPTOPP = 0;
  static final int PORTABLE = 1;

  static final int OK = 0;
  static final int FORGED = 1;
  static final int NO_MEMORY = 3;
  static final int OVERLAP = 5;

  static final int SUPPORTED = 1;
  static final int CONSTANT_TIME = 2;
  static final int HARDWARE_AES = 4;
  static final int CARRYLESS_MULTIPLY = 8;

  static final int SEAL = 0;
  static final int OPEN = 1;

  private Abi() {}

  static void bind(NativeLibrary library) {
    Native.register(Abi.class, library);
    if (prisec_attach_java(JNIEnv.CURRENT) != OK) {
      throw new UnsatisfiedLinkError("The native library cannot reach this JVM");
    }
  }

  static native int prisec_set_hardware_aes(boolean allowed);

  static native @Nullable String prisec_implementation_name(int implementation);

  static native int prisec_traits(int implementation, int cipher);

  static native int prisec_key_new(int implementation, int cipher, long call);

  static native String prisec_key_implementation(long key);

  static native void prisec_key_free(long key);

  static native int prisec_run(long call);

  private static native int prisec_attach_java(JNIEnv env);

  /** Declared as objects, since JNA would copy an array. */
  static native int prisec_run_java(Object in, Object out, long call);

  static native int prisec_run_java_with_aad(Object aad, Object in, Object out, long call);
}
