package org.ubipri.prisec.e2e.crash;

import java.nio.file.Path;
import java.util.List;
import org.ubipri.prisec.e2e.interop.Child;
import org.ubipri.prisec.e2e.interop.Python;
import org.ubipri.prisec.e2e.interop.Wiretap;

/** aiocoap, none of whose errors says that a request did not run. */
final class AiocoapMeter implements Meter {
  private final Child script = Python.script("stock_client.py");
  private final String uri;

  AiocoapMeter(Path export, Wiretap wire) throws InterruptedException {
    uri = wire.uri("readings");
    script.tell("use", export.resolve("context") + "/");
    script.expect("using");
  }

  @Override
  public Told post(String reading) throws InterruptedException {
    List<String> line = script.ask("attempt", uri, reading);
    return line.get(0).equals("error")
        ? new Told(Kind.UNKNOWN, line.get(1))
        : Told.ofCode(line.get(0));
  }

  @Override
  public void close() {
    script.close();
  }
}
