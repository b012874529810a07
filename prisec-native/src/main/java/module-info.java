import org.jspecify.annotations.NullMarked;

/** Crypto++ and tuned cipher kernels. Nothing is exported: core finds the backends by itself. */
@NullMarked
module org.ubipri.prisec.jna {
  requires com.sun.jna;
  requires org.ubipri.prisec;

  provides org.ubipri.prisec.internal.backend.BackendProvider with
      org.ubipri.prisec.internal.jna.NativeProvider;
}
