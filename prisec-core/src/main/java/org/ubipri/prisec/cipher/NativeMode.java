package org.ubipri.prisec.cipher;

/** Whether native backends are used. Without them the same ciphers run, more slowly, in Java. */
public enum NativeMode {
  /** Use them if they load, and log one warning if they are installed but do not. */
  AUTO,
  /** Fail if they do not load or if any fails its self-test. */
  REQUIRED,
  /** Never load native code. */
  OFF
}
