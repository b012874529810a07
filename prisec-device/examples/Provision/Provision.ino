// Stores a device's secret in EEPROM. It holds no secret itself, so one build serves every board.
//
//   prisec device export lamp --format c --out lamp
//   prisec-serial provision /dev/ttyACM0 lamp/provisioning.txt
//
// Or paste that file's line into the Serial Monitor, and then delete the file.
#include <prisec_arduino.h>

// The record takes this much from address 0. The more it has, the longer the EEPROM lasts.
const size_t kRecordSize = 256;

char line[128];
size_t length;

void setup() { Serial.begin(57600); }

void loop() {
  const int character = Serial.read();
  if (character == '\n' || character == '\r') {
    if (length == 0) {
      Serial.println(F("PRISEC: ready"));
      return;
    }
    const prisec_storage storage = prisec::eeprom();
    const prisec_status status = prisec_provision(&storage, kRecordSize, line, length);
    prisec_wipe(line, sizeof line);
    length = 0;
    char text[PRISEC_STATUS_TEXT_SIZE];
    Serial.print(F("PRISEC: "));
    Serial.println(prisec_status_text(status, text));
  } else if (character >= 0 && length < sizeof line) {
    line[length++] = character;
  }
}
