// A boot loader with SHA-256 in software, a rollback counter and one or two keys. It links only the
// schemes that the keys' headers name.
//
// The current key signs the releases below NEXT_KEY_FROM, while the next one waits offline. To
// rotate, sign that release with the next key. Once it has run well the counter passes the mark, and
// the current key counts for nothing, whatever counter its thief signs.

#include "board.h"
#include "current.h"
#if __has_include("next.h")
#include "next.h"
#endif

#define NEXT_KEY_FROM 1000000

// The lowest counter to accept, whatever is stored. An image that was signed with no counter has 0,
// and could never be told from an older one.
#define FIRST_RELEASE 1

// An image must at least hold a Cortex-M's stack pointer and entry point.
#define SHORTEST_IMAGE 8

static const petrel_device_key keys[] = {
#ifdef NEXT_KEY_VERIFIER
    {.verifier = &NEXT_KEY_VERIFIER, .bytes = next_key, .bytes_len = sizeof next_key},
#endif
    {.verifier = &CURRENT_KEY_VERIFIER, .bytes = current_key, .bytes_len = sizeof current_key},
};
enum { ALL_KEYS = sizeof keys / sizeof keys[0] };

// The image is mapped, so it is one piece.
static bool next_piece(void *context, const uint8_t **piece, size_t *piece_len) {
  size_t *left = context;
  *piece = update.image;
  *piece_len = *left;
  *left = 0;
  return true;
}

// A chip with a hash engine would run that here.
static petrel_status hash_image(void *context, uint64_t length, uint8_t *digest) {
  (void)context;
  if (length < SHORTEST_IMAGE || length > sizeof update.image) return PETREL_CONTENT_CHANGED;
  size_t left = (size_t)length;
  return petrel_device_sha256(next_piece, &left, digest);
}

// Trusts the first `keys_len` keys.
static petrel_status check_under(size_t keys_len, const petrel_policy *policy, uint64_t *agreed) {
  const petrel_loader loader = {.size = sizeof loader,
                                .keys = keys,
                                .keys_len = keys_len,
#if CURRENT_KEY_HYBRID || NEXT_KEY_HYBRID
                                .ed25519 = &petrel_ed25519,
#endif
                                .digest = PETREL_DIGEST_SHA256,
                                .hash_image = hash_image};
  return petrel_device_check_one(&loader, policy, update.signature, sizeof update.signature, NULL,
                                 agreed);
}

static petrel_status check(void) {
  petrel_policy policy = {.purpose = "firmware", .min_counter = FIRST_RELEASE};
  uint64_t stored, agreed;
  petrel_status status = petrel_counter_read(&board_counter, &stored);
  if (status != PETREL_OK) return status;
  if (stored > policy.min_counter) policy.min_counter = stored;

  size_t keys_len = policy.min_counter < NEXT_KEY_FROM ? ALL_KEYS : 1;
  status = check_under(keys_len, &policy, &agreed);
  // Only the next key may take the counter past the mark. An image of the current key's that did
  // would be refused from its second boot on.
  if (status == PETREL_OK && keys_len == 2 && agreed >= NEXT_KEY_FROM) {
    status = check_under(1, &policy, &agreed);
  }
  // Until the image has run well, the one before it may come back.
  if (status != PETREL_OK || update.is_confirmed != 1) return status;
  return petrel_counter_raise(&board_counter, agreed);
}

void petrel_panic(void) { board_exit(false); }

int main(void) {
  petrel_status status = check();
  if (status == PETREL_OK) board_start_image();
#ifndef NDEBUG
  board_print("refuse: ");
  board_print(petrel_status_message(status));
  board_print("\n");
#endif
  return 1;
}
