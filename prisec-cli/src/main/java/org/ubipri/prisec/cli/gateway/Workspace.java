package org.ubipri.prisec.cli.gateway;

import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.config.ConfigFile;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.config.live.Policies;
import org.ubipri.prisec.gateway.context.Contexts;
import org.ubipri.prisec.gateway.devices.DeviceViews;
import org.ubipri.prisec.gateway.devices.Devices;
import org.ubipri.prisec.gateway.store.Store;

/** The gateway's store, opened for one command, with the settings that it was last started with. */
record Workspace(Store store) implements AutoCloseable {
  /** Who made a change, for the audit log. */
  static String actor() {
    return "user " + System.getProperty("user.name");
  }

  static Workspace open() {
    return new Workspace(Store.open(GatewayHome.locate()));
  }

  Devices devices() {
    return new Devices(store, config().startup());
  }

  Contexts contexts() {
    return new Contexts(store);
  }

  DeviceViews inspector() {
    return new DeviceViews(store, configInForce());
  }

  GatewayConfig configInForce() {
    return new Policies(store).inForce(config());
  }

  /** A bad file must not keep an operator from blocking a device, so the defaults stand in. */
  private GatewayConfig config() {
    Path file = store.lastStart().configFile();
    if (Files.exists(file)) {
      try {
        return ConfigFile.readWithoutSecrets(file);
      } catch (InvalidInputException e) {
        LoggerFactory.getLogger(Workspace.class)
            .warn("Floors, rules and routes are shown as by default. {}", e.getMessage());
      }
    }
    return ConfigFile.parse(file, ConfigFile.template(), name -> null);
  }

  @Override
  public void close() {
    store.close();
  }
}
