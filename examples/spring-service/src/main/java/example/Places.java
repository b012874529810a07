package example;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;
import org.ubipri.prisec.access.LocationReply;
import org.ubipri.prisec.coap.exchange.AccessResolver;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/** Remembers where UbiPri last saw each device. PRISEC asks it for every message. */
@Component
class Places implements AccessResolver {
  private static final Logger LOG = LoggerFactory.getLogger(Places.class);
  private static final AccessContext NOWHERE =
      AccessContext.of(AccessLevel.BLOCKED, Environment.UNKNOWN);

  private final Map<String, AccessContext> places = new ConcurrentHashMap<>();

  /** The reply is null if the call to UbiPri failed, or its status was not 2xx. */
  void moved(String device, boolean exiting, String ubiPriReply) {
    Consumer<String> warn = why -> LOG.warn("The level of {} is in doubt. {}", device, why);
    places.compute(
        device, (id, earlier) -> LocationReply.contextAfter(earlier, exiting, ubiPriReply, warn));
  }

  @Override
  public AccessContext accessOf(String device) {
    return places.getOrDefault(device, NOWHERE);
  }
}
