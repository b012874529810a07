package org.ubipri.prisec.e2e.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.ubipri.prisec.e2e.fuzz.Checks.require;

import java.net.URI;
import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.gateway.config.Broker;
import org.ubipri.prisec.gateway.forwarding.mqtt.Topic;
import org.ubipri.prisec.gateway.forwarding.mqtt.TopicFilter;

/** A text as a name in an MQTT topic, and as a topic that a command comes on. */
final class TopicTarget implements Target {
  private static final URI URL = URI.create("mqtt://h/%7Bowner%7D/a.%5CE-%7Bdevice%7D/commands");

  private final Topic topic = new Topic(URL);
  private final TopicFilter filter = new TopicFilter(URL);

  @Override
  public List<byte[]> samples() {
    return List.of("Zoë %24/a.\\E-a%2Bb%23?/commands".getBytes(UTF_8));
  }

  @Override
  public boolean test(byte[] input) {
    String text = new String(input, UTF_8);
    if (!text.isEmpty() && text.length() <= 64) {
      String own = topic.of(text, text, "");
      require(own.matches("[^/+#$]+/[^/+#$]+/commands"), "a name is more than a level");
      require(own.codePoints().allMatch(Broker::takes), "a broker would hang up");
      require(
          filter.namesIn(own).equals(Optional.of(new TopicFilter.Names(text, text))),
          "a name has changed");
    }
    Optional<TopicFilter.Names> names = filter.namesIn(text);
    names.ifPresent(
        it -> require(topic.of(it.device(), it.owner(), "").equals(text), "a second spelling"));
    return names.isPresent();
  }
}
