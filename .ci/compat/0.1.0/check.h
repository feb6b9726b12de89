#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "petrel.h"

#define CHECK(condition)                                             \
  do {                                                               \
    if (!(condition)) {                                              \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
      exit(1);                                                       \
    }                                                                \
  } while (0)
#define OK(call) CHECK((call) == PETREL_OK)

struct buffer {
  uint8_t bytes[8192];
  size_t length;
};

static inline struct buffer read_file(const char *path) {
  struct buffer buffer;
  FILE *file = fopen(path, "rb");
  CHECK(file);
  buffer.length = fread(buffer.bytes, 1, sizeof buffer.bytes, file);
  fclose(file);
  return buffer;
}

void check_device_calls(void);
