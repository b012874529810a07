#include "page.h"

#include <stdio.h>
#include <string.h>

bytes page_text(const char* name) {
  FILE* page = fopen(PROTOCOL_PAGE, "r");
  CHECK(page != NULL);
  char start[64];
  char line[512];
  snprintf(start, sizeof start, "| %s | `", name);
  bool found = false;
  while (!found && fgets(line, sizeof line, page) != NULL) {
    found = strncmp(line, start, strlen(start)) == 0;
  }
  fclose(page);
  CHECK(found);
  const char* value = line + strlen(start);
  return bytes_of(value, strcspn(value, "`"));
}

bytes page(const char* name) { return hex((const char*)page_text(name).at); }
