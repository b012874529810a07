// Posts a reading every ten seconds, and shows what the gateway puts in this device's inbox.
//
// Run the Provision sketch first. Then upload this one, and connect it to the gateway with
//   prisec-serial bridge /dev/ttyACM0 coap://gateway
// With an Ethernet shield, use a prisec::UdpLink instead.
#include <prisec_arduino.h>

const uint32_t kPeriodMilliseconds = 10000;

// Only what is named here ends up in flash.
const prisec_cipher* const ciphers[] = {&prisec_chacha20_poly1305, &prisec_ascon_aead128, nullptr};

prisec::SerialLink gateway(Serial);
uint8_t buffer[PRISEC_MIN_BUFFER_SIZE];
prisec_config config;
prisec_client client;

prisec_request inbox;
prisec_request reading;
char value[6];
bool posting;
uint32_t lastPosted = -kPeriodMilliseconds;

void report(prisec_status status) {
  char text[PRISEC_STATUS_TEXT_SIZE];
  gateway.println(prisec_status_text(status, text));
}

void setup() {
  Serial.begin(57600);
  gateway.attach(config);
  config.storage = prisec::eeprom();
  config.buffer = buffer;
  config.buffer_size = sizeof buffer;
  config.ciphers = ciphers;
  config.clock = PRISEC_CLOCK_STEADY;  // only since this sketch never sleeps, which stops millis()
  const prisec_status status = prisec_init(&client, &config);
  while (status != PRISEC_OK) {
    report(status);
    delay(kPeriodMilliseconds);
  }

  inbox.method = PRISEC_GET;
  inbox.path = "/inbox";
  inbox.observe = true;
  prisec_send(&client, &inbox);

  reading.method = PRISEC_POST;
  reading.path = "/echo";
  reading.payload = value;
  reading.repeatable = true;  // a reading that arrives twice does no harm
}

void loop() {
  if (!posting && millis() - lastPosted >= kPeriodMilliseconds) {
    lastPosted = millis();
    reading.payload_length = strlen(itoa(analogRead(A0), value, 10));
    posting = prisec_send(&client, &reading) == PRISEC_OK;
  }

  prisec_reply reply;
  const prisec_status status = prisec_poll(&client, &reply);
  if (reply.request == &reading) {
    posting = false;
  }
  if (reply.request != nullptr && status != PRISEC_OK) {
    report(status);
  } else if (reply.request != nullptr && reply.code >= PRISEC_CODE(4, 0)) {
    gateway.println("the gateway answered with an error");
  } else if (reply.payload_length > 0) {
    gateway.println(reinterpret_cast<const char*>(reply.payload), reply.payload_length);
  }
}
