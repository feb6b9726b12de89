// Calls the security counters as MCUboot does, on an erased area: counters SECTORS STEP...
//
// SECTORS has a digit for each sector, which is its length in units of 256 bytes. The step `N`
// prints the counter of image N, `N=V` raises it to V, and `!N` makes the reads of sector N fail. A
// step that fails prints `error`.

#include <assert.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "bootutil/security_cnt.h"
#include "flash_map_backend/flash_map_backend.h"

enum { UNIT_BYTES = 256, WORD_BYTES = 8, MOST_SECTORS = 8 };

static struct flash_area {
  uint8_t bytes[MOST_SECTORS * 9 * UNIT_BYTES];
  // Where each sector starts, and then where the last one ends.
  uint32_t starts[MOST_SECTORS + 1], sectors;
  bool is_failing[MOST_SECTORS];
} flash;
static int open_areas;

// The sector that holds a range, which must be whole words of an open area.
static uint32_t sector_of(uint32_t offset, uint32_t length) {
  uint32_t sector = 0;
  while (sector < flash.sectors && flash.starts[sector + 1] <= offset) sector++;
  assert(open_areas == 1 && sector < flash.sectors && offset + length <= flash.starts[sector + 1]);
  assert(offset % WORD_BYTES == 0 && length % WORD_BYTES == 0);
  return sector;
}

int flash_area_open(uint8_t id, const struct flash_area **area) {
  assert(id == PETREL_MCUBOOT_COUNTER_AREA);
  open_areas++;
  *area = &flash;
  return 0;
}

void flash_area_close(const struct flash_area *area) { open_areas -= area == &flash; }

uint32_t flash_area_get_size(const struct flash_area *area) { return area->starts[area->sectors]; }

uint32_t flash_area_align(const struct flash_area *area) { return area == &flash ? WORD_BYTES : 0; }

int flash_area_get_sector(const struct flash_area *area, uint32_t offset,
                          struct flash_sector *sector) {
  const uint32_t *start = &area->starts[sector_of(offset, 0)];
  sector->size = start[1] - start[0];
  return 0;
}

int flash_area_read(const struct flash_area *area, uint32_t offset, void *buffer, uint32_t length) {
  if (area->is_failing[sector_of(offset, length)]) return -1;
  memcpy(buffer, area->bytes + offset, length);
  return 0;
}

int flash_area_write(const struct flash_area *area, uint32_t offset, const void *bytes,
                     uint32_t length) {
  sector_of(offset, length);
  for (uint32_t at = offset; at < offset + length; at++) assert(area->bytes[at] == 0xff);
  memcpy(flash.bytes + offset, bytes, length);
  return 0;
}

int flash_area_erase(const struct flash_area *area, uint32_t offset, uint32_t length) {
  const uint32_t *start = &area->starts[sector_of(offset, length)];
  assert(length == start[1] - start[0]);
  memset(flash.bytes + offset, 0xff, length);
  return 0;
}

int main(int count, char **arguments) {
  assert(count >= 2 && strlen(arguments[1]) <= MOST_SECTORS);
  memset(flash.bytes, 0xff, sizeof flash.bytes);
  for (const char *digit = arguments[1]; *digit; digit++, flash.sectors++) {
    flash.starts[flash.sectors + 1] = flash.starts[flash.sectors] + (*digit - '0') * UNIT_BYTES;
  }
  for (int step = 2; step < count; step++) {
    uint32_t index, value;
    fih_int stored;
    if (sscanf(arguments[step], "!%" SCNu32, &index) == 1) {
      flash.is_failing[index] = true;
    } else if (sscanf(arguments[step], "%" SCNu32 "=%" SCNu32, &index, &value) == 2) {
      if (boot_nv_security_counter_update(index, value) != 0) puts("error");
    } else if (boot_nv_security_counter_get(index, &stored) == FIH_SUCCESS) {
      printf("%" PRIu32 "\n", (uint32_t)stored);
    } else {
      puts("error");
    }
    assert(open_areas == 0);
  }
  return 0;
}
