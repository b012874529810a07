package org.ubipri.prisec.internal.text;

import java.util.regex.Pattern;

/** Keeps a key or a token that someone put in the wrong place out of the error about it. */
public final class Redaction {
  /** 128 bits in hexadecimal, or 256 in base64url, which unlike a name mixes its cases. */
  private static final Pattern KEY =
      Pattern.compile(
          "(?<![\\w-])(?:(?=[\\w-]*\\p{XDigit}{32})|(?=[\\w-]{43})(?=[\\w-]*[a-z])(?=[\\w-]*[A-Z]))"
              + "[\\w-]+");

  private static final Pattern JSON_OR_PEM = Pattern.compile("\"\\s*:|-----BEGIN");

  private Redaction() {}

  /** Hides each word that looks like a key. Not for devices' ids, which may look just the same. */
  public static String hideKeys(String text) {
    return KEY.matcher(text).replaceAll("[hidden]");
  }

  /** Whether a file's name looks like what a file of secrets holds. */
  public static boolean isFileContent(String path) {
    return JSON_OR_PEM.matcher(path).find()
        || KEY.matcher(path.substring(path.lastIndexOf('/') + 1).strip()).matches();
  }
}
