package org.ubipri.prisec.e2e.crash;

/** A client that posts one reading at a time, and never repeats one. */
interface Meter extends AutoCloseable {
  enum Kind {
    SUCCESS,
    /** The client says that it did not run. */
    FAILED,
    UNKNOWN,
    /** The client has said nothing, and its caller has given up. */
    NOTHING
  }

  /** What the client tells its caller. */
  record Told(Kind kind, String detail) {
    static final Told NOTHING = new Told(Kind.NOTHING, "no outcome");

    static Told ofCode(String code) {
      return new Told(
          switch (code) {
            case "2.04" -> Kind.SUCCESS;
            case "4.29", "5.03" -> Kind.FAILED;
            default -> Kind.UNKNOWN;
          },
          code);
    }
  }

  Told post(String reading) throws Exception;

  @Override
  void close();
}
