// The rollback counter through C's interface, on flash with ECC that loses power.

#include <assert.h>
#include <petrel.h>
#include <string.h>

enum { WORD = 512, WORDS = 4, PAGE = 2 * WORD };

struct chip {
  uint8_t bytes[WORDS * WORD];
  bool is_torn[WORDS];
  // How many more words change. The next is torn, and then nothing answers.
  int power;
};

static bool change(struct chip *chip, size_t offset, const uint8_t *bytes) {
  if (chip->power < 0) return false;
  memcpy(chip->bytes + offset, bytes, WORD);
  chip->is_torn[offset / WORD] = --chip->power < 0;
  return chip->power >= 0;
}

static bool read_word(void *context, size_t offset, uint8_t *buffer, size_t length) {
  struct chip *chip = context;
  assert(length == WORD && offset % WORD == 0);
  memcpy(buffer, chip->bytes + offset, length);
  return chip->power >= 0 && !chip->is_torn[offset / WORD];
}

static bool write_word(void *context, size_t offset, const uint8_t *bytes, size_t length) {
  assert(length == WORD && offset % WORD == 0);
  return change(context, offset, bytes);
}

static bool erase_page(void *context, size_t offset) {
  static const uint8_t erased[WORD];
  return change(context, offset, erased) && change(context, offset + WORD, erased);
}

int main(void) {
  static struct chip chip;
  const petrel_counter_flash flash = {sizeof flash, PAGE,       WORD, read_word,
                                      write_word,   erase_page, &chip};
  uint64_t old = 0, value = 1;
  int cuts = 0;
  // The factory raises it first, since two cuts in the first raise look like a lost record.
  chip.power = 99;
  assert(petrel_counter_raise(&flash, 0) == PETREL_OK);
  for (uint64_t wanted = 1; wanted <= 70; wanted++) {
    // A whole raise changes about seven words.
    chip.power = wanted % 10;
    petrel_status status = petrel_counter_raise(&flash, wanted);
    assert(status == (chip.power < 0 ? PETREL_IO : PETREL_OK));
    cuts += status != PETREL_OK;
    chip.power = 0;
    assert(petrel_counter_read(&flash, &value) == PETREL_OK);
    assert(value == wanted || (value == old && status != PETREL_OK));
    old = value;
  }
  assert(cuts >= 20 && cuts < 70);

  chip.power = -1;
  assert(petrel_counter_read(&flash, &value) == PETREL_IO && value == old);
  chip.power = 0;
  assert(petrel_counter_read(&flash, NULL) == PETREL_BAD_ARGUMENT);
  assert(petrel_counter_raise(NULL, 1) == PETREL_BAD_ARGUMENT);
  petrel_counter_flash wrong[] = {flash, flash, flash};
  wrong[0].size--;
  wrong[1].word_bytes = 1024;
  wrong[2].erase = NULL;
  for (int i = 0; i < 3; i++) assert(petrel_counter_raise(&wrong[i], 99) == PETREL_BAD_ARGUMENT);
  return 0;
}
