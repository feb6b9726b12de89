// The types of MCUboot's verdicts.
#pragma once

typedef int fih_ret;
typedef int fih_int;
enum { FIH_SUCCESS = 0, FIH_FAILURE = -1, FIH_BOOT_HOOK_REGULAR = 1, BOOT_HOOK_REGULAR = 1 };
#define FIH_RET(verdict) return verdict
#define fih_int_encode(value) (value)
