// Start-up code, and a console and a counter's flash through semihosting. Unless NDEBUG is defined, it
// reports how much stack `main` took.

#include "board.h"

#define PAINT 0x5AC3A53Cu

enum { SYS_OPEN = 1, SYS_CLOSE = 2, SYS_WRITE0 = 4, SYS_WRITE = 5, SYS_READ = 6, SYS_SEEK = 10 };
enum { SYS_EXIT = 0x18, APPLICATION_EXIT = 0x20026, RUN_TIME_ERROR = 0x20023, FOR_UPDATE = 3 };
enum { PAGE_BYTES = 1024, WORD_BYTES = 8 };

extern uint32_t stack_bottom[], stack_top[];
int main(void);

#ifdef __riscv
#include "riscv.h"
#else
#include "arm.h"
#endif

void board_print(const char *text) { semihost(SYS_WRITE0, (uintptr_t)text); }

void board_exit(bool success) {
  for (;;) semihost(SYS_EXIT, success ? APPLICATION_EXIT : RUN_TIME_ERROR);
}

// The counter's pages are the host's file counter.bin, in which erased bytes are zeros.
static bool transfer(uintptr_t operation, size_t offset, const uint8_t *bytes, size_t length) {
  static const char name[] = "counter.bin";
  uintptr_t file =
      semihost(SYS_OPEN, (uintptr_t)(uintptr_t[]){(uintptr_t)name, FOR_UPDATE, sizeof name - 1});
  bool is_done = !semihost(SYS_SEEK, (uintptr_t)(uintptr_t[]){file, offset}) &&
                 !semihost(operation, (uintptr_t)(uintptr_t[]){file, (uintptr_t)bytes, length});
  return !semihost(SYS_CLOSE, (uintptr_t)&file) && is_done;
}

static bool read_words(void *context, size_t offset, uint8_t *bytes, size_t length) {
  (void)context;
  return transfer(SYS_READ, offset, bytes, length);
}

static bool write_words(void *context, size_t offset, const uint8_t *bytes, size_t length) {
  (void)context;
  return transfer(SYS_WRITE, offset, bytes, length);
}

static bool erase_page(void *context, size_t offset) {
  static const uint8_t erased[WORD_BYTES];
  for (size_t done = 0; done < PAGE_BYTES; done += WORD_BYTES)
    if (!write_words(context, offset + done, erased, WORD_BYTES)) return false;
  return true;
}

const petrel_counter_flash board_counter = {
    sizeof board_counter, PAGE_BYTES, WORD_BYTES, read_words, write_words, erase_page, NULL};

#ifdef NDEBUG
static void print_stack(void) {}
#else
static void print_number(uint32_t number) {
  if (number >= 10) print_number(number / 10);
  board_print((char[]){(char)('0' + number % 10), 0});
}

static void print_stack(void) {
  volatile uint32_t *word = stack_bottom;
  while (*word == PAINT) word++;
  board_print("stack: ");
  print_number((uintptr_t)stack_top - (uintptr_t)word);
  board_print("\n");
}
#endif

void board_start_image(void) {
  print_stack();
  jump(update.image);
}

void reset(void) {
  volatile uint32_t *in_use = start_core();
  for (volatile uint32_t *word = stack_bottom; word < in_use; word++) *word = PAINT;
  int failure = main();
  print_stack();
  board_exit(!failure);
}
