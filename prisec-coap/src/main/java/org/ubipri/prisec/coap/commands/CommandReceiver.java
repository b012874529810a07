package org.ubipri.prisec.coap.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.eclipse.californium.core.coap.MediaTypeRegistry.TEXT_PLAIN;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.elements.util.ClockUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.internal.commands.CommandFile;
import org.ubipri.prisec.coap.internal.commands.CommandFile.Entry;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.UnavailableException;

/**
 * Takes a gateway's commands in order, and has a handler act on each at most once.
 *
 * <pre>{@code
 * CommandReceiver commands =
 *     CommandReceiver.start(client, "coap://gateway", Path.of("door.commands"), door::obey);
 * }</pre>
 *
 * <p>A command's id is on the disk before the handler is called. If the process ends meanwhile, the
 * next start reports the command as failed, with the result {@code interrupted: may have acted}. A
 * handler's result is stored too, and sent until the gateway has it.
 */
public final class CommandReceiver implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CommandReceiver.class);

  // What the gateway is told in place of a result. The C client says the same.
  private static final String INTERRUPTED = "interrupted: may have acted";
  private static final String RESULT_LOST = "acted: result lost";
  private static final String OUT_OF_ORDER = "refused: out of order";
  private static final String STORAGE_FAILED = "refused: storage failed";

  private static final int MAX_DOUBLINGS = 6;
  private static final long MAX_PAUSE_SECONDS = 255;

  private final GatewayLine line;
  private final CommandFile file;
  private final CommandHandler handler;
  private final Thread thread = new Thread(this::run, "prisec-commands");
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

  /** Only {@link #thread} touches these two. */
  private @Nullable Entry latest;

  private int setbacks;

  private CommandReceiver(GatewayLine line, CommandFile file, CommandHandler handler) {
    this.line = line;
    this.file = file;
    this.handler = Objects.requireNonNull(handler);
    this.latest = file.read().orElse(null);
  }

  /**
   * Starts a thread that observes {@code /commands} until {@link #close}, through any outage.
   *
   * @param client is closed by the caller, after the receiver
   * @param gateway such as {@code coap://gateway:5683}
   * @param file where the latest command is kept, in a folder that exists. It serves one device.
   * @throws InvalidInputException if the gateway is no such URI, or the file is damaged
   * @throws UnavailableException if the file cannot be read, or another receiver has it
   */
  public static CommandReceiver start(
      PrisecClient client, String gateway, Path file, CommandHandler handler) {
    GatewayLine line = new GatewayLine(client, gateway);
    CommandFile opened = new CommandFile(file);
    try {
      CommandReceiver receiver = new CommandReceiver(line, opened, handler);
      receiver.thread.start();
      return receiver;
    } catch (RuntimeException e) {
      opened.close();
      throw e;
    }
  }

  private void run() {
    try (file) {
      if (latest != null && !latest.reported()) {
        reportLatest(latest);
      }
      while (true) {
        watch();
      }
    } catch (CancellationException closed) {
      LOG.debug("No more commands are taken.");
    } finally {
      line.close();
      ended.complete(true);
    }
  }

  /** Returns when it is time to register again. */
  private void watch() {
    Response response;
    try (GatewayLine.Replies replies = line.observe()) {
      do {
        response = replies.next();
        if (response.getCode() != ResponseCode.CONTENT) {
          break;
        }
        List<byte[]> tags = response.getOptions().getETags();
        if (tags.size() == 1 && tags.get(0).length == Long.BYTES) {
          if (isStale(response)) {
            return;
          }
          take(ByteBuffer.wrap(tags.get(0)).getLong(), response);
        }
        setbacks = response.isNotification() ? 0 : setbacks;
      } while (response.isNotification());
    } catch (IOException | IllegalArgumentException e) {
      // Californium throws the second for a host whose name does not resolve, which may pass.
      backOff("observe /commands", e.getMessage(), null);
      return;
    }
    backOff("observe /commands", "The gateway answered " + response.getCode() + ".", response);
  }

  /**
   * A command may have expired while it waited here, or in the reply that was kept for a
   * retransmitted request. Max-Age is rounded down, so it is given one second more.
   */
  private static boolean isStale(Response response) {
    long onItsWay = Objects.requireNonNullElse(response.getApplicationRttNanos(), 0L);
    long age = ClockUtil.nanoRealtime() - response.getNanoTimestamp() + onItsWay;
    return Duration.ofNanos(age).toSeconds() > response.getOptions().getMaxAge();
  }

  private void take(long id, Response response) {
    Entry known = latest;
    if (known != null && known.id() == id) {
      reportLatest(known);
    } else if (known != null && Long.compareUnsigned(id, known.id()) < 0) {
      report(note(id, false, OUT_OF_ORDER));
    } else if (store(note(id, false, INTERRUPTED))) {
      CommandResult result =
          act(new Command(id, response.getPayload(), response.getOptions().getContentFormat()));
      Entry done =
          new Entry(id, result.succeeded(), false, result.contentFormat(), result.payload());
      latest = done;
      store(done);
      reportLatest(done);
    } else {
      report(note(id, false, STORAGE_FAILED));
    }
  }

  private CommandResult act(Command command) {
    try {
      return Objects.requireNonNull(handler.act(command), "The handler returned no result.");
    } catch (Exception e) {
      LOG.warn("{} has failed.", command, e);
      return CommandResult.failed(INTERRUPTED);
    } finally {
      // A handler that restores its interrupt would have the file's channel close under us.
      Thread.interrupted();
    }
  }

  private boolean store(Entry entry) {
    try {
      file.write(entry);
      return true;
    } catch (UnavailableException e) {
      LOG.error("A command's progress is not stored. {}", e.getMessage());
      return false;
    }
  }

  private void reportLatest(Entry entry) {
    report(entry);
    if (!entry.reported()) {
      latest = new Entry(entry.id(), entry.succeeded(), true, entry.format(), entry.payload());
      store(latest);
    }
  }

  /** Any answer but a busy or refusing gateway's is final, such as 4.04 for a forgotten command. */
  private void report(Entry entry) {
    Entry sent = entry;
    while (true) {
      try {
        Response response = line.report(sent);
        ResponseCode code = response.getCode();
        if (code == ResponseCode.REQUEST_ENTITY_TOO_LARGE
            && sent.payload().length > RESULT_LOST.length()) {
          sent = note(entry.id(), entry.succeeded(), RESULT_LOST);
        } else if (code.isServerError()
            || code == ResponseCode.TOO_MANY_REQUESTS
            || code == ResponseCode.FORBIDDEN) {
          backOff("report a command", "The gateway answered " + code + ".", response);
        } else {
          return;
        }
      } catch (IOException | IllegalArgumentException e) {
        backOff("report a command", e.getMessage(), null);
      }
    }
  }

  private void backOff(String task, @Nullable String cause, @Nullable Response response) {
    if (setbacks == 0) {
      LOG.warn("Cannot {}, and will keep trying. {}", task, cause);
    }
    OptionSet options = response == null ? new OptionSet() : response.getOptions();
    long advised = options.hasMaxAge() ? Math.min(options.getMaxAge(), MAX_PAUSE_SECONDS) : 0;
    line.pause(Duration.ofSeconds(Math.max(advised, 1L << setbacks)));
    setbacks = Math.min(setbacks + 1, MAX_DOUBLINGS);
  }

  private static Entry note(long id, boolean succeeded, String text) {
    return new Entry(id, succeeded, false, TEXT_PLAIN, text.getBytes(UTF_8));
  }

  /**
   * Takes no more commands, and waits for a handler that is acting, unless that is the caller. A
   * result that has not been reported is sent after the next start.
   */
  @Override
  public void close() {
    line.hangUp();
    if (!Thread.currentThread().equals(thread)) {
      ended.join();
    }
  }
}
