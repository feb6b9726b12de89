// What the hook needs of MCUboot itself. As in MCUboot 2.1, bootutil.h must come first.
#pragma once

#include "flash_map_backend/flash_map_backend.h"

struct boot_loader_state;
struct boot_swap_state;
struct image_header;

struct boot_loader_state *boot_get_loader_state(void);
uint32_t boot_get_state_secondary_offset(struct boot_loader_state *state,
                                         const struct flash_area *area);
fih_ret boot_image_check_hook(int image_index, int slot);
