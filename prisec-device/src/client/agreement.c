#include "agreement.h"

#if PRISEC_FORWARD_SECRECY

bool prisec_agreement_is_valid(const prisec_config* config) {
  return config->x25519 == NULL ? config->secure_random == NULL && !config->needs_forward_secrecy
                                : config->secure_random != NULL;
}

// In constant time.
static bool is_filled_with(const uint8_t* key, uint8_t value) {
  uint8_t difference = 0;
  for (size_t i = 0; i < PRISEC_X25519_SIZE; i++) {
    difference |= key[i] ^ value;
  }
  return difference == 0;
}

static prisec_status generate(prisec_key_pair* pair, const prisec_config* config) {
  uint8_t* key = pair->private_key;
  // One byte throughout is what a generator gives that has no clock or power, or writes nothing.
  if (!config->secure_random(config->user, key, PRISEC_X25519_SIZE) ||
      is_filled_with(key, key[0])) {
    return PRISEC_RANDOM_FAILED;
  }
  // RFC 7748, section 5. Some libraries leave this to their caller.
  key[0] &= 0xf8U;
  key[PRISEC_X25519_SIZE - 1] = (key[PRISEC_X25519_SIZE - 1] & 0x7fU) | 0x40U;
  uint8_t base_point[PRISEC_X25519_SIZE];
  prisec_wipe(base_point, sizeof base_point);
  base_point[0] = 9;
  pair->made = config->x25519(config->user, pair->public_key, key, base_point) &&
               !is_filled_with(pair->public_key, 0);
  return pair->made ? PRISEC_OK : PRISEC_CIPHER_FAILED;
}

prisec_status prisec_agreement_begin(prisec_client* client) {
  prisec_key_pair* pair = &client->exchange.key_pair;
  if (client->config->x25519 == NULL || client->grant.held || pair->made) {
    return PRISEC_OK;
  }
  return generate(pair, client->config);
}

const uint8_t* prisec_agreement_public_key(const prisec_client* client) {
  return client->config->x25519 == NULL ? NULL : client->exchange.key_pair.public_key;
}

bool prisec_agreement_finish(prisec_client* client, const uint8_t* gateway_key, uint8_t* shared) {
  const prisec_config* config = client->config;
  prisec_key_pair* pair = &client->exchange.key_pair;
  prisec_wipe(shared, PRISEC_X25519_SIZE);
  const bool computed =
      pair->made && config->x25519(config->user, shared, pair->private_key, gateway_key);
  prisec_wipe(pair->private_key, sizeof pair->private_key);
  // RFC 7748, section 6.1: a point of low order gives zeros, whatever the private key.
  return computed && !is_filled_with(shared, 0);
}

void prisec_agreement_end(prisec_client* client) {
  prisec_exchange* exchange = &client->exchange;
  if (exchange->key_pair.made) {
    exchange->request->state.bound = false;
  }
  prisec_wipe(&exchange->key_pair, sizeof exchange->key_pair);
}

#endif
