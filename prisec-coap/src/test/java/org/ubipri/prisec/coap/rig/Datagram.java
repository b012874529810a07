package org.ubipri.prisec.coap.rig;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.net.InetSocketAddress;
import java.util.function.Consumer;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.network.serialization.UdpDataParser;
import org.eclipse.californium.core.network.serialization.UdpDataSerializer;
import org.ubipri.prisec.coap.internal.oscore.OscoreOption;

/** One datagram, as anyone on the path sees it. */
@SuppressWarnings("ArrayRecordComponent") // Two equal datagrams are still two.
public record Datagram(InetSocketAddress from, InetSocketAddress to, byte[] bytes) {

  public static Datagram of(InetSocketAddress from, InetSocketAddress to, Message message) {
    return new Datagram(from, to, new UdpDataSerializer().getByteArray(message));
  }

  /** The outer message. */
  public Message message() {
    return new UdpDataParser().parseMessage(bytes);
  }

  public boolean isProtected() {
    return message().getOptions().hasOscore();
  }

  public OscoreOption oscore() {
    return OscoreOption.parse(message().getOptions().getOscore());
  }

  public boolean shows(String text) {
    return new String(bytes, ISO_8859_1).contains(text);
  }

  public Datagram edited(Consumer<Message> change) {
    Message message = message();
    message.setBytes(null);
    change.accept(message);
    return of(from, to, message);
  }

  /** The same with the last bit of its tag flipped. */
  public Datagram forged() {
    byte[] copy = bytes.clone();
    copy[copy.length - 1] ^= 1;
    return new Datagram(from, to, copy);
  }

  public Datagram sentFrom(InetSocketAddress other) {
    return new Datagram(other, to, bytes);
  }

  public Datagram sentTo(InetSocketAddress other) {
    return new Datagram(from, other, bytes);
  }

  @Override
  public String toString() {
    return from.getPort() + " > " + to.getPort() + " " + message();
  }
}
