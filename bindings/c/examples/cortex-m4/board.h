// QEMU's mps2-an386, held to 1 MB of flash and 256 kB of RAM.

#ifndef BOARD_H
#define BOARD_H

#include <stdbool.h>
#include <stdint.h>

// The last quarter of the flash. The signature is what `petrel sign --binary` wrote.
extern const struct update {
  uint8_t signature[32 * 1024 - 4];
  uint32_t image_len;
  uint8_t image[224 * 1024];
} update;

void board_print(const char *text);
_Noreturn void board_exit(bool success);

#endif
