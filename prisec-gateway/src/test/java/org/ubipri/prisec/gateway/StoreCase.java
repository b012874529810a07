package org.ubipri.prisec.gateway;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.gateway.backup.DatabaseRecovery;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.config.ConfigFile;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.DeviceChange;
import org.ubipri.prisec.gateway.devices.Devices;
import org.ubipri.prisec.gateway.devices.NewDevice;
import org.ubipri.prisec.gateway.devices.cache.DeviceCache;
import org.ubipri.prisec.gateway.store.Store;

/** A store in a scratch folder, with no gateway running. */
@Tag("store")
abstract class StoreCase {
  @TempDir Path folder;
  GatewayHome home;
  Store store;

  @BeforeEach
  void open() throws IOException {
    home = new GatewayHome(folder.resolve("a home?"));
    Files.createDirectories(home.root());
    Files.writeString(home.config(), TestDatabase.settings());
    store = Store.open(home);
  }

  @AfterEach
  void close() {
    store.close();
  }

  GatewayConfig config() {
    return configOf(home);
  }

  Devices devices() {
    return devicesOf(store);
  }

  Credentials enrol(String id) {
    return enrol(store, id);
  }

  Credentials export(String id) {
    return export(store, id);
  }

  Memory start() {
    return start(store);
  }

  /** Enrols a device, and returns what an export gives it. */
  static Credentials enrol(Store store, String id) {
    devicesOf(store)
        .add("test", new NewDevice(id, "basic", "private", null, null, null, null, null));
    return export(store, id);
  }

  static Credentials export(Store store, String id) {
    AtomicReference<Credentials> given = new AtomicReference<>();
    devicesOf(store).export("test", id, given::set);
    return given.get();
  }

  static void skipChallenge(Store store, String id, boolean skips) {
    devicesOf(store).change("test", id, new DeviceChange(null, null, null, null, null, skips));
  }

  /** What a gateway does when it starts. */
  static Memory start(Store store) {
    DatabaseRecovery.atStart(store);
    return new Memory(store, DeviceCache.DEFAULT_SPARE_ROOM);
  }

  private static GatewayConfig configOf(GatewayHome home) {
    return ConfigFile.parse(home.config(), ConfigFile.template(), name -> null);
  }

  private static Devices devicesOf(Store store) {
    return adminOf(store).devices();
  }

  static List<String> idsIn(Store store) {
    return store.devices().page(null, "", Integer.MAX_VALUE).stream().map(Device::id).toList();
  }

  static Administration adminOf(Store store) {
    return new Administration(store, () -> configOf(store.home()));
  }
}
