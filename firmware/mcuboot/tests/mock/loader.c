// Calls the hook as MCUboot does, on a slot that holds a file: loader FILE START [flip|fail|cut]
//
// START is where the header is. It prints 1 if the hook hands the image on to MCUboot's own checks,
// and 0 if it refuses. With a mode it does so with each byte changed, each read failing, or the
// slot cut to each shorter length.

#include <assert.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bootutil/bootutil.h"
#include "bootutil/boot_public_hooks.h"

enum { IMAGE = 1, SLOT = 1, AREA_ID = 7 };

static struct flash_area {
  uint8_t bytes[1 << 16];
  uint32_t size;
} slot;
static struct boot_loader_state {
  uint32_t secondary_offset;
} loader_state;
static int open_areas, reads, failing_read = -1;

int flash_area_id_from_multi_image_slot(int image_index, int slot_index) {
  return image_index == IMAGE && slot_index == SLOT ? AREA_ID : -1;
}

int flash_area_open(uint8_t id, const struct flash_area **area) {
  assert(id == AREA_ID);
  open_areas++;
  *area = &slot;
  return 0;
}

void flash_area_close(const struct flash_area *area) { open_areas -= area == &slot; }

uint32_t flash_area_get_size(const struct flash_area *area) { return area->size; }

// A read that fails still gives the right bytes, so only its status can stop the hook.
int flash_area_read(const struct flash_area *area, uint32_t offset, void *buffer, uint32_t length) {
  assert(open_areas == 1 && (uint64_t)offset + length <= area->size);
  memcpy(buffer, area->bytes + offset, length);
  return reads++ == failing_read ? -1 : 0;
}

struct boot_loader_state *boot_get_loader_state(void) { return &loader_state; }

uint32_t boot_get_state_secondary_offset(struct boot_loader_state *state,
                                         const struct flash_area *area) {
  return area == &slot ? state->secondary_offset : 0;
}

static bool passes(void) {
  reads = 0;
  fih_ret verdict = boot_image_check_hook(IMAGE, SLOT);
  assert(verdict != FIH_SUCCESS && open_areas == 0);
  return verdict == FIH_BOOT_HOOK_REGULAR;
}

int main(int count, char **arguments) {
  assert(count >= 3 && boot_image_check_hook(0, 0) == FIH_FAILURE);
  FILE *file = fopen(arguments[1], "rb");
  uint32_t start = loader_state.secondary_offset = atoi(arguments[2]);
  uint32_t end = slot.size = start + fread(slot.bytes + start, 1, sizeof slot.bytes - start, file);
  fclose(file);

  const char *mode = count > 3 ? arguments[3] : "";
  bool has_passed = passes();
  if (strcmp(mode, "flip") == 0) {
    for (uint32_t at = start; at < end; at++) {
      slot.bytes[at] ^= 1 << at % 8;
      printf("%d", passes());
      slot.bytes[at] ^= 1 << at % 8;
    }
  } else if (strcmp(mode, "fail") == 0) {
    for (failing_read = reads - 1; failing_read >= 0; failing_read--) printf("%d", passes());
  } else if (strcmp(mode, "cut") == 0) {
    for (slot.size = 0; slot.size < end; slot.size++) printf("%d", passes());
  } else {
    printf("%d", has_passed);
  }
  return 0;
}
