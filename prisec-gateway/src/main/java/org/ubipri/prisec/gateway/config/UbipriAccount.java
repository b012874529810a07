package org.ubipri.prisec.gateway.config;

/** How the gateway speaks to UbiPri for a user. Its text is the setting's name, and no secret. */
public sealed interface UbipriAccount {
  /** A token from the settings, which the gateway cannot renew. */
  record Fixed(String setting, String token) implements UbipriAccount {
    @Override
    public String toString() {
      return setting;
    }
  }

  /** What gets the user a token. */
  record Login(String setting, String clientId, String clientSecret, String name, String password)
      implements UbipriAccount {
    @Override
    public String toString() {
      return setting;
    }
  }
}
