package org.ubipri.prisec.gateway.forwarding.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.UriUtils;

/** All the topics that an MQTT URL with one {@code {device}} gives, and whose each is. */
public final class TopicFilter {
  /** {@code owner} is null unless the URL has a place for it. */
  public record Names(String device, @Nullable String owner) {}

  private final Topic topic;
  private final Pattern pattern;
  private final boolean hasOwner;

  public TopicFilter(URI uri) {
    this.topic = new Topic(uri);
    this.hasOwner = topic.template().indexOf(Topic.OWNER) >= 0;
    this.pattern =
        Pattern.compile(
            Pattern.quote(topic.template())
                .replace("" + Topic.DEVICE, "\\E(?<device>[^/]{1,1024})\\Q")
                .replace("" + Topic.OWNER, "\\E(?<owner>[^/]{1,1024})\\Q"));
  }

  /** What to subscribe to. A wildcard takes a whole level, so it may bring other topics too. */
  public String wildcards() {
    return topic.template().replaceAll("[^/]*[+#][^/]*", "+");
  }

  /**
   * Empty unless it is exactly the topic of those names. With a second spelling, a sender could get
   * around the broker's access list.
   */
  public Optional<Names> namesIn(String received) {
    Matcher found = pattern.matcher(received);
    if (!found.matches()) {
      return Optional.empty();
    }
    try {
      String device = UriUtils.decode(found.group("device"), UTF_8);
      String owner = hasOwner ? UriUtils.decode(found.group("owner"), UTF_8) : null;
      return topic.of(device, owner, "").equals(received)
          ? Optional.of(new Names(device, owner))
          : Optional.empty();
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }
}
