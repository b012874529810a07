package org.ubipri.prisec.e2e.interop;

import org.eclipse.leshan.client.LeshanClient;
import org.eclipse.leshan.client.LeshanClientBuilder;
import org.eclipse.leshan.client.californium.endpoint.CaliforniumClientEndpointsProvider;
import org.eclipse.leshan.client.californium.endpoint.coap.CoapOscoreProtocolProvider;
import org.eclipse.leshan.client.object.Device;
import org.eclipse.leshan.client.object.Oscore;
import org.eclipse.leshan.client.object.Security;
import org.eclipse.leshan.client.object.Server;
import org.eclipse.leshan.client.resource.ObjectsInitializer;
import org.eclipse.leshan.core.LwM2mId;
import org.eclipse.leshan.core.oscore.OscoreSetting;
import org.ubipri.prisec.coap.context.Credentials;

/** Sets up Leshan's LwM2M client. */
public final class Leshan {
  public static final String MANUFACTURER = "Acme";

  private static final int SERVER = 123;
  private static final int LIFETIME_SECONDS = 300;

  private Leshan() {}

  private static OscoreSetting settingOf(Credentials credentials) {
    return new OscoreSetting(
        credentials.senderId(), credentials.recipientId(), credentials.masterSecret());
  }

  public static LeshanClient client(String name, String server, Credentials credentials) {
    ObjectsInitializer objects = new ObjectsInitializer();
    objects.setInstancesForObject(LwM2mId.SECURITY, Security.oscoreOnly(server, SERVER, 0));
    objects.setInstancesForObject(LwM2mId.OSCORE, new Oscore(0, settingOf(credentials)));
    objects.setInstancesForObject(LwM2mId.SERVER, new Server(SERVER, LIFETIME_SECONDS));
    objects.setInstancesForObject(LwM2mId.DEVICE, new Device(MANUFACTURER, "meter", "1"));
    return new LeshanClientBuilder(name)
        .setObjects(objects.createAll())
        .setEndpointsProviders(
            new CaliforniumClientEndpointsProvider.Builder(new CoapOscoreProtocolProvider())
                .setClientAddress(Wiretap.ANY_PORT.getAddress())
                .build())
        .build();
  }
}
