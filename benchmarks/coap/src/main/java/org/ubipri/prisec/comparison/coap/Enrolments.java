package org.ubipri.prisec.comparison.coap;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.ContextStore;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.context.DeviceContext;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.policy.AccessContext;

/**
 * Devices and their places, in memory. Look-ups cost what the file store's do. Reserving numbers
 * costs no disk write, which is safe as every secret dies with the process.
 */
final class Enrolments implements ContextStore {
  private record Row(Enrolment enrolment, AccessContext access, AtomicLong next) {}

  private final Map<String, Row> byDevice = new ConcurrentHashMap<>();
  private final Map<ByteBuffer, Row> bySenderId = new ConcurrentHashMap<>();

  /** Adds a device, and returns its own side of the context. */
  DeviceContext enrol(AccessContext access) {
    String name = "device-" + byDevice.size();
    while (true) {
      Credentials credentials = Credentials.generate(Cipher.AES_256_GCM);
      Row row = new Row(new Enrolment(name, credentials), access, new AtomicLong());
      if (bySenderId.putIfAbsent(ByteBuffer.wrap(credentials.senderId()), row) == null) {
        byDevice.put(name, row);
        return new MemoryContext(credentials);
      }
    }
  }

  AccessContext accessOf(String device) {
    return Objects.requireNonNull(byDevice.get(device)).access();
  }

  @Override
  public Optional<Enrolment> find(String device) {
    Row row = byDevice.get(device);
    return row == null ? Optional.empty() : Optional.of(row.enrolment());
  }

  @Override
  public Optional<Enrolment> findBySenderId(byte[] senderId, byte @Nullable [] idContext) {
    return Optional.ofNullable(bySenderId.get(ByteBuffer.wrap(senderId))).map(Row::enrolment);
  }

  @Override
  public long reserve(Enrolment enrolment, int count) {
    return Objects.requireNonNull(byDevice.get(enrolment.device())).next().getAndAdd(count);
  }
}
