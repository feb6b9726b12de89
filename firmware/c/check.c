// Measures petrel_device_check_one, from a key in its flash form and a binary signature to the verdict.
//
// VERIFIER names the key's scheme, CLASSICAL is &petrel_ed25519 or NULL, and SHA is 256 or 512. The
// signature slot holds that digest of a 32-byte image, the signature's length as a word, and the
// signature. The slots and the meter are those of ../device.

#define PETREL_VERIFY_ONLY
#include <petrel.h>

#define KEY_SLOT ((const uint8_t *)0x40000)
#define KEY_BODY_LEN (*(const uint32_t *)(KEY_SLOT + 12))
#define TRIAL ((const struct trial *)0x73000)
#define IMAGE_LEN 32
#define DIGEST (SHA == 512 ? PETREL_DIGEST_SHA512 : PETREL_DIGEST_SHA256)

#define CPACR (*(volatile uint32_t *)0xE000ED88)
#define FPU_ACCESS (0xFu << 20)
#define SYSTICK ((volatile struct systick *)0xE000E010)
#define LONGEST_TICKS 0xFFFFFFu
#define PAINT 0xC5ACCE55u

enum { ENABLE_ON_CORE_CLOCK = 5, INSTRUCTIONS_PER_TICK = 40 };
enum { SYS_OPEN = 1, SYS_WRITE = 5, SYS_EXIT = 0x18, FOR_WRITING = 4 };
enum { APPLICATION_EXIT = 0x20026, RUN_TIME_ERROR = 0x20023 };

struct trial {
  uint8_t digest[SHA / 8];
  uint32_t signature_len;
  uint8_t signature[];
};

struct systick {
  uint32_t control, reload, current;
};

extern uint32_t stack_bottom[], stack_top[];

static petrel_status give_digest(void *context, uint64_t length, uint8_t *digest) {
  __builtin_memcpy(digest, context, SHA / 8);
  return length == IMAGE_LEN ? PETREL_OK : PETREL_CONTENT_CHANGED;
}

__attribute__((noinline)) static petrel_status check(void) {
  const petrel_device_key key = {.verifier = &VERIFIER,
                                 .bytes = KEY_SLOT,
                                 .bytes_len = PETREL_KEY_HEADER_BYTES + KEY_BODY_LEN};
  const petrel_loader loader = {sizeof loader, &key, 1, CLASSICAL, DIGEST, give_digest};
  static const petrel_policy policy = {.purpose = "firmware", .min_counter = 1};
  uint64_t counter;
  return petrel_device_check_one(&loader, &policy, TRIAL->signature, TRIAL->signature_len,
                             (void *)TRIAL->digest, &counter);
}

static uintptr_t semihost(uintptr_t operation, uintptr_t argument) {
  register uintptr_t r0 __asm__("r0") = operation, r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

static void print(const char *text, size_t length) {
  uintptr_t console = semihost(SYS_OPEN, (uintptr_t)(uintptr_t[]){(uintptr_t)":tt", FOR_WRITING, 3});
  semihost(SYS_WRITE, (uintptr_t)(uintptr_t[]){console, (uintptr_t)text, length});
}

static void print_number(uint32_t number) {
  if (number >= 10) print_number(number / 10);
  else print(" ", 1);
  print((char[]){(char)('0' + number % 10)}, 1);
}

_Noreturn void petrel_panic(void) {
  for (;;) semihost(SYS_EXIT, RUN_TIME_ERROR);
}

void reset(void) {
  CPACR |= FPU_ACCESS;
  volatile uint32_t *in_use, *word;
  __asm__ volatile("dsb\n isb\n mov %0, sp" : "=r"(in_use) : : "memory");
  for (word = stack_bottom; word < in_use; word++) *word = PAINT;
  SYSTICK->reload = LONGEST_TICKS;
  SYSTICK->current = 0;
  SYSTICK->control = ENABLE_ON_CORE_CLOCK;

  petrel_status status = check();

  uint32_t ticks = -SYSTICK->current & LONGEST_TICKS;
  for (word = stack_bottom; *word == PAINT;) word++;
  print("cost", 4);
  print_number(ticks * INSTRUCTIONS_PER_TICK);
  print_number((uintptr_t)in_use - (uintptr_t)word);
  print_number(PETREL_KEY_HEADER_BYTES + KEY_BODY_LEN);
  if (status == PETREL_OK) print("\nvalid\n", 7);
  else print("\ninvalid\n", 9);
  semihost(SYS_EXIT, status == PETREL_OK ? APPLICATION_EXIT : RUN_TIME_ERROR);
}

__attribute__((section(".vectors"), used)) static const struct {
  uint32_t *stack;
  void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, petrel_panic, petrel_panic};
