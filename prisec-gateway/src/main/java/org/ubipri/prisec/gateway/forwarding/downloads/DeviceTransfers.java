package org.ubipri.prisec.gateway.forwarding.downloads;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.devices.Credential;
import org.ubipri.prisec.gateway.requests.DeviceRequest;

/** Which response each device is in the middle of. It outlasts a grant, a port and a block size. */
final class DeviceTransfers {
  private static final int MAX_PER_DEVICE = 64;
  private static final int TRANSFER_BYTES = 1024;

  private static final class Transfer {
    final DownloadTarget target;
    final ResponseHead head;
    final Credential credential;
    final @Nullable String owner;
    InetSocketAddress address;
    int offset;
    long advancedAt;

    Transfer(DeviceRequest request, DownloadTarget target, ResponseHead head) {
      this.target = target;
      this.head = head;
      this.credential = request.loaded().device().credential();
      this.owner = request.loaded().owner();
      this.address = addressOf(request);
    }

    /** A device with a new secret or a new owner may be in other hands. */
    boolean isOf(DeviceRequest request) {
      return credential.isSameAs(request.loaded().device().credential())
          && Objects.equals(owner, request.loaded().owner());
    }

    /** A device that keeps coming back to blocks that it has had wants to see them anew. */
    boolean isStaleFor(int asked, long now) {
      return asked <= offset
          && now - (asked < offset ? head.askedAt() : advancedAt) >= Shelf.IDLE_NANOS;
    }
  }

  private final Shelf<Transfer, Transfer> transfers;
  private final LongSupplier clock;

  DeviceTransfers(LongSupplier clock) {
    long bytes = Runtime.getRuntime().maxMemory() / 32;
    this.transfers = new Shelf<>(() -> bytes, clock, transfer -> {});
    this.clock = clock;
  }

  private static InetSocketAddress addressOf(DeviceRequest request) {
    return request.message().getSourceContext().getPeerAddress();
  }

  /** Returns whether there was room. Each socket of a device has its own transfer. */
  synchronized boolean begin(
      DeviceRequest request, DownloadTarget target, ResponseHead head, int offset) {
    String device = request.peer().device();
    Transfer transfer = new Transfer(request, target, head);
    transfer.offset = offset;
    transfer.advancedAt = clock.getAsLong();
    List<Transfer> others = transfers.of(device);
    others.stream()
        .filter(it -> it.address.equals(transfer.address) && it.target.equals(target))
        .findAny()
        .or(() -> others.stream().filter(it -> others.size() >= MAX_PER_DEVICE).findFirst())
        .ifPresent(transfers::remove);
    return transfers.put(device, transfer, transfer, TRANSFER_BYTES + target.address().bytes());
  }

  /** The response that a later block belongs to, if it is held. */
  synchronized @Nullable ResponseHead resume(
      DeviceRequest request, DownloadTarget target, int offset) {
    Transfer transfer = find(request, target);
    long now = clock.getAsLong();
    if (transfer == null || transfer.isStaleFor(offset, now)) {
      return null;
    }
    transfer.address = addressOf(request);
    transfer.advancedAt = offset > transfer.offset ? now : transfer.advancedAt;
    transfer.offset = offset;
    transfers.use(request.peer().device(), transfer);
    return transfer.head;
  }

  /** That of the request's address, or else the latest. */
  private @Nullable Transfer find(DeviceRequest request, DownloadTarget target) {
    Transfer found = null;
    for (Transfer transfer : transfers.of(request.peer().device())) {
      if (transfer.target.equals(target) && transfer.isOf(request)) {
        found = transfer;
        if (transfer.address.equals(addressOf(request))) {
          break;
        }
      }
    }
    return found;
  }

  synchronized void finish(DeviceRequest request, DownloadTarget target) {
    Transfer transfer = find(request, target);
    if (transfer != null) {
      transfers.finish(transfer);
    }
  }

  /** A device that has changed a resource must not be given more of what it was. */
  void forget(String device, DownloadTarget.Address address) {
    for (Transfer transfer : transfers.of(device)) {
      if (transfer.target.address().equals(address)) {
        transfers.remove(transfer);
      }
    }
  }

  void tick() {
    transfers.expire(transfer -> false);
  }
}
