// What MCUboot asks of a port's security counters.
#pragma once

#include <stdint.h>

#include "bootutil/bootutil.h"

fih_ret boot_nv_security_counter_get(uint32_t image, fih_int *value);
int32_t boot_nv_security_counter_update(uint32_t image, uint32_t value);
