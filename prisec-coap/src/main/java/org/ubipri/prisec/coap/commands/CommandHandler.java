package org.ubipri.prisec.coap.commands;

/** What a device does with a command. */
@FunctionalInterface
public interface CommandHandler {
  /**
   * Called at most once for each command, in their order, on a thread that may wait.
   *
   * @throws Exception to fail the command, which is not offered again
   */
  CommandResult act(Command command) throws Exception;
}
