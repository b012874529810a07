package org.ubipri.prisec.gateway.commands;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.gateway.common.Batches;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.database.Changes;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.RequestHandler;
import org.ubipri.prisec.gateway.requests.ValueReaders;

/** {@code /commands}: a device's oldest open command, and below it the places to confirm each. */
final class CommandResource implements RequestHandler {
  private static final int MAX_WAITING_BYTES =
      (int) Math.min(64 << 20, Runtime.getRuntime().maxMemory() >> 5);

  private final Commands commands;
  private final Handouts handouts;
  private final ChangeFeed feed;
  private final Batches<Runnable> writes;
  private final ValueReaders<CommandReader> readers;

  /** Of the results that wait to be stored. */
  private final Semaphore waitingBytes = new Semaphore(MAX_WAITING_BYTES);

  CommandResource(Commands commands, Handouts handouts, ChangeFeed feed, Batches<Runnable> writes) {
    this.commands = commands;
    this.handouts = handouts;
    this.feed = feed;
    this.writes = writes;
    this.readers = new ValueReaders<>("commands", Changes.Kind.COMMAND, this::deliver);
    feed.add(readers);
  }

  @Override
  public void handle(DeviceRequest request) {
    List<String> path = request.options().getUriPath();
    Code method = request.message().getCode();
    if (path.size() == 1 && method == Code.GET) {
      readers.add(new CommandReader(request, handouts));
    } else if (path.size() == 2 && method == Code.POST) {
      confirm(request, StoredCommand.parseId(path.get(1)).orElseThrow(CommandResource::unknown));
    } else if (path.size() > 2) {
      throw unknown();
    } else {
      throw new Failure(
          Failure.Kind.BAD_METHOD, "/commands takes only GET, and /commands/ID only POST.");
    }
  }

  private void deliver(String device, List<CommandReader> to) {
    StoredCommand oldest = commands.next(device, false).orElse(null);
    if (oldest == null) {
      handouts.remove(device);
      to.forEach(it -> readers.send(it, 0, () -> it.show(null)));
      return;
    }
    boolean isNew = handouts.add(oldest);
    if (oldest.state() == CommandState.QUEUED) {
      release(oldest, to);
    } else if (isNew) {
      readers.read(device, to);
    } else {
      int bytes = oldest.instruction().payload().bytes().length;
      to.forEach(it -> readers.send(it, bytes, () -> it.show(oldest)));
    }
  }

  private void release(StoredCommand oldest, List<CommandReader> to) {
    // A block that came before the command may have been made at another replica.
    feed.sync();
    List<CommandReader> admitted =
        to.stream()
            .filter(it -> PrisecServer.readmit(it.request().exchange()).isPresent())
            .toList();
    if (admitted.isEmpty()) {
      return;
    }
    // On the disk first, so that a command which is still queued has certainly not left.
    var unused =
        writes
            .add(() -> commands.table().markDelivered(oldest))
            .whenComplete(
                (done, error) -> {
                  if (error == null) {
                    readers.read(oldest.device(), admitted);
                  } else {
                    admitted.forEach(it -> it.request().fail(Failure.of(error, "/commands")));
                  }
                });
  }

  private void confirm(DeviceRequest request, long id) {
    List<String> query = request.options().getUriQuery();
    if (!query.isEmpty() && !query.equals(List.of("failed"))) {
      throw new Failure(Failure.Kind.BAD_REQUEST, "The only query is 'failed'.");
    }
    DeviceResult result = DeviceResult.in(request.message(), null);
    int bytes = result.payload().bytes().length;
    if (bytes > Commands.MAX_BYTES) {
      Response tooLarge = new Response(ResponseCode.REQUEST_ENTITY_TOO_LARGE);
      tooLarge.getOptions().setSize1(Commands.MAX_BYTES);
      request.answer(tooLarge);
      return;
    }
    String device = request.peer().device();
    Executor reader = readers.threadFor(device);
    if (!waitingBytes.tryAcquire(bytes)) {
      throw new Failure(Failure.Kind.ROUTE_BUSY, "Too many results wait to be stored.");
    }
    // Read first, so that repeats and unknown ids take no turn at the write lock.
    var unused =
        CompletableFuture.supplyAsync(() -> commands.table().progressOf(device, id, false), reader)
            .thenCompose(
                progress ->
                    progress.orElseThrow(CommandResource::unknown).takesResult()
                        ? store(() -> commands.settle(device, id, query.isEmpty(), result))
                        : CompletableFuture.completedFuture(true))
            .whenComplete(
                (done, error) -> {
                  waitingBytes.release(bytes);
                  if (error == null) {
                    request.answer(new Response(ResponseCode.CHANGED));
                  } else {
                    request.fail(Failure.of(error, "/commands"));
                  }
                });
  }

  private CompletableFuture<Boolean> store(Runnable change) {
    return writes.add(change).thenApply(done -> true);
  }

  private static Failure unknown() {
    return new Failure(Failure.Kind.NO_COMMAND, "It confirmed a command that it does not have.");
  }

  @Override
  public void tick() {
    readers.tick();
  }

  @Override
  public void retire() {
    readers.close();
  }
}
