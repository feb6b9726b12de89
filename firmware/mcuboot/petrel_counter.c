// MCUboot's security counters, kept in flash by Petrel's rollback counter. docs/mcuboot.md is the
// manual. A chip that has monotonic counters of its own can supply these functions instead.
//
// Image N takes the sectors 2N and 2N + 1 of the flash area PETREL_MCUBOOT_COUNTER_AREA.

#define PETREL_VERIFY_ONLY
#include <petrel.h>

#include "mcuboot_config/mcuboot_config.h"
#include "flash_map_backend/flash_map_backend.h"
#include "bootutil/security_cnt.h"

#if !defined(PETREL_MCUBOOT_COUNTER_AREA) && defined(__ZEPHYR__)
#ifdef PARTITION_ID
#define PETREL_MCUBOOT_COUNTER_AREA PARTITION_ID(petrel_counter_partition)
#else
#define PETREL_MCUBOOT_COUNTER_AREA FIXED_PARTITION_ID(petrel_counter_partition)
#endif
#endif
#ifndef PETREL_MCUBOOT_COUNTER_AREA
#error "define PETREL_MCUBOOT_COUNTER_AREA as the ID of a flash area with two sectors for each image"
#endif

// One image's counter.
struct counter {
  petrel_counter_flash flash;
  const struct flash_area *area;
  uint32_t start;
};

static bool read_words(void *context, size_t offset, uint8_t *buffer, size_t length) {
  const struct counter *counter = context;
  return flash_area_read(counter->area, counter->start + offset, buffer, length) == 0;
}

static bool write_words(void *context, size_t offset, const uint8_t *bytes, size_t length) {
  const struct counter *counter = context;
  return flash_area_write(counter->area, counter->start + offset, bytes, length) == 0;
}

static bool erase_page(void *context, size_t offset) {
  const struct counter *counter = context;
  return flash_area_erase(counter->area, counter->start + offset, counter->flash.page_bytes) == 0;
}

// The length of the sector that holds `offset`, or 0 if the area has none there.
static uint32_t sector_bytes(const struct flash_area *area, uint32_t offset) {
  struct flash_sector sector;
  if (offset >= flash_area_get_size(area)) return 0;
  return flash_area_get_sector(area, offset, &sector) == 0 ? flash_sector_get_size(&sector) : 0;
}

// Fails unless the area has sectors of one length up to the image's two. On success the caller
// closes the area.
static bool open_counter(struct counter *counter, uint32_t image_id) {
  if (flash_area_open(PETREL_MCUBOOT_COUNTER_AREA, &counter->area) != 0) return false;
  uint32_t page_bytes = sector_bytes(counter->area, 0);
  bool fits = page_bytes != 0 && image_id < flash_area_get_size(counter->area) / page_bytes / 2;
  for (uint32_t page = 1; fits && page < 2 * image_id + 2; page++) {
    fits = sector_bytes(counter->area, page * page_bytes) == page_bytes;
  }
  counter->start = 2 * image_id * page_bytes;
  counter->flash = (petrel_counter_flash){.size = sizeof counter->flash,
                                          .page_bytes = page_bytes,
                                          .word_bytes = flash_area_align(counter->area),
                                          .read = read_words,
                                          .write = write_words,
                                          .erase = erase_page,
                                          .context = counter};
  if (!fits) flash_area_close(counter->area);
  return fits;
}

// Erased sectors are a counter of 0, so there is nothing to prepare.
fih_ret boot_nv_security_counter_init(void) { FIH_RET(FIH_SUCCESS); }

fih_ret boot_nv_security_counter_get(uint32_t image_id, fih_int *security_cnt) {
  struct counter counter;
  if (!open_counter(&counter, image_id)) FIH_RET(FIH_FAILURE);
  uint64_t value;
  petrel_status status = petrel_counter_read(&counter.flash, &value);
  flash_area_close(counter.area);
  if (status != PETREL_OK || value > UINT32_MAX) FIH_RET(FIH_FAILURE);
  *security_cnt = fih_int_encode((int)value);
  FIH_RET(FIH_SUCCESS);
}

int32_t boot_nv_security_counter_update(uint32_t image_id, uint32_t img_security_cnt) {
  struct counter counter;
  if (!open_counter(&counter, image_id)) return -1;
  petrel_status status = petrel_counter_raise(&counter.flash, img_security_cnt);
  flash_area_close(counter.area);
  return status == PETREL_OK ? 0 : -1;
}

// Unlike fuses, this counter does not run out.
fih_ret boot_nv_security_counter_is_update_possible(uint32_t image_id, uint32_t img_security_cnt) {
  (void)image_id, (void)img_security_cnt;
  FIH_RET(FIH_SUCCESS);
}
