// Start-up code, and a console through semihosting. It reports how much stack `main` took.

#include "board.h"

#define CPACR (*(volatile uint32_t *)0xE000ED88)
#define FPU_ACCESS (0xFu << 20)
#define PAINT 0x5AC3A53Cu

enum { SYS_WRITE0 = 0x04, SYS_EXIT = 0x18, APPLICATION_EXIT = 0x20026, RUN_TIME_ERROR = 0x20023 };

extern uint32_t stack_bottom[], stack_top[];
int main(void);

static void semihost(uint32_t operation, uintptr_t argument) {
  register uint32_t r0 __asm__("r0") = operation;
  register uintptr_t r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void board_print(const char *text) { semihost(SYS_WRITE0, (uintptr_t)text); }

void board_exit(bool success) {
  for (;;) semihost(SYS_EXIT, success ? APPLICATION_EXIT : RUN_TIME_ERROR);
}

static void print_number(uint32_t number) {
  if (number >= 10) print_number(number / 10);
  board_print((char[]){(char)('0' + number % 10), 0});
}

void reset(void) {
  // Petrel verifies without floats, but a hard-float compiler may keep integers in the FPU.
  CPACR |= FPU_ACCESS;
  volatile uint32_t *in_use, *word;
  __asm__ volatile("dsb\n isb\n mov %0, sp" : "=r"(in_use) : : "memory");
  for (word = stack_bottom; word < in_use; word++) *word = PAINT;

  int failure = main();

  for (word = stack_bottom; *word == PAINT;) word++;
  board_print("stack: ");
  print_number((uintptr_t)stack_top - (uintptr_t)word);
  board_print("\n");
  board_exit(!failure);
}

static void fault(void) {
  board_print("fault\n");
  board_exit(false);
}

__attribute__((section(".vectors"), used)) static const struct {
  uint32_t *stack;
  void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, fault, fault};
