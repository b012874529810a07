package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.require;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.ubipri.prisec.coap.internal.commands.CommandFile;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.io.Checksum;

/** Reads the input as a device's file of commands: as it is, and with its checksum put right. */
final class CommandsTarget implements Target {
  private final Path path = Inputs.scratch().resolve("door.commands");

  CommandsTarget() throws IOException {}

  @Override
  public List<byte[]> samples() {
    return Inputs.hex("01 8000000000000001 01 00000000 6f70656e 00000000");
  }

  @Override
  public boolean test(byte[] input) throws IOException {
    byte[] sealed =
        input.length < Checksum.BYTES ? input : Checksum.seal(ByteBuffer.wrap(input.clone()));
    require(!isTaken(input) || Arrays.equals(input, sealed), "a damaged file was taken");
    return isTaken(sealed);
  }

  private boolean isTaken(byte[] input) throws IOException {
    try (CommandFile file = new CommandFile(Inputs.saved(path, input))) {
      long id = file.read().orElseThrow().id();
      require(id == ByteBuffer.wrap(input).getLong(1), "another id was read");
      return true;
    } catch (InvalidInputException refused) {
      return false;
    }
  }
}
