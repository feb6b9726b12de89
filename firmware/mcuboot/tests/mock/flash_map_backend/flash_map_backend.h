// What the hook and the counters need of a port's flash map.
#pragma once

#include <stdint.h>

struct flash_area;

int flash_area_id_from_multi_image_slot(int image_index, int slot);
int flash_area_open(uint8_t id, const struct flash_area **area);
void flash_area_close(const struct flash_area *area);
uint32_t flash_area_get_size(const struct flash_area *area);
int flash_area_read(const struct flash_area *area, uint32_t offset, void *buffer, uint32_t length);
int flash_area_write(const struct flash_area *area, uint32_t offset, const void *bytes,
                     uint32_t length);
int flash_area_erase(const struct flash_area *area, uint32_t offset, uint32_t length);
uint32_t flash_area_align(const struct flash_area *area);

struct flash_sector {
  uint32_t size;
};

int flash_area_get_sector(const struct flash_area *area, uint32_t offset,
                          struct flash_sector *sector);
#define flash_sector_get_size(sector) ((sector)->size)
