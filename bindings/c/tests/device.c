// The heap-free calls, on the host. Its exit status is a petrel_status.
//
//   device VERIFIER statement|raw KEY.flash FILE SIGNATURE [BODY]
//
// The key lies at an odd address. With BODY, its body is streamed from that file.

#include <dlfcn.h>
#include <petrel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BROKEN = 99 };

struct bytes {
  const uint8_t *start;
  size_t length;
};

static struct bytes read_file(const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file || fseek(file, 0, SEEK_END)) exit(BROKEN);
  size_t length = (size_t)ftell(file);
  uint8_t *start = (uint8_t *)malloc(length + 1) + 1;
  rewind(file);
  if (fread(start, 1, length, file) != length || fclose(file)) exit(BROKEN);
  return (struct bytes){start, length};
}

static bool read_in_order(void *file, size_t offset, uint8_t *buffer, size_t buffer_len) {
  if ((size_t)ftell(file) != offset) exit(BROKEN);
  return fread(buffer, 1, buffer_len, file) == buffer_len;
}

static bool next_piece(void *context, const uint8_t **piece, size_t *piece_len) {
  struct bytes *rest = context;
  *piece = rest->start;
  *piece_len = rest->length < 7 ? rest->length : 7;
  rest->start += *piece_len;
  rest->length -= *piece_len;
  return true;
}

int main(int argc, char **argv) {
  if (argc < 6) return BROKEN;
  struct bytes flash = read_file(argv[3]), content = read_file(argv[4]), slot = read_file(argv[5]);
  petrel_device_key key = {.verifier = dlsym(dlopen(NULL, RTLD_NOW), argv[1]),
                           .bytes = flash.start,
                           .bytes_len = flash.length};
  if (argc == 7) {
    key.bytes_len = PETREL_KEY_HEADER_BYTES;
    key.read_body = read_in_order;
    if (!(key.context = fopen(argv[6], "rb"))) return BROKEN;
  }
  if (!strcmp(argv[2], "raw"))
    return petrel_device_verify_raw(&key, content.start, content.length, slot.start, slot.length);
  return petrel_device_verify(&key, next_piece, &content, slot.start, slot.length, NULL, NULL);
}
