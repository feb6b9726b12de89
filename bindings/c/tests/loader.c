// petrel_device_check and petrel_device_check_one, on the host. Its exit status is a petrel_status.
//
//   loader DIGEST THRESHOLD CLASSICAL FILE SIGNATURE KEY.flash...
//
// The keys are of solmae-512 or its hybrid. It prints the length that it hashes, and the agreed
// counter.

#include <inttypes.h>
#include <petrel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BROKEN = 99, FIRST_KEY = 6, MAX_KEYS = 8 };

struct bytes {
  const uint8_t *start;
  size_t length;
};

struct image {
  struct bytes rest;
  petrel_digest digest;
  bool is_quiet;
};

static struct bytes read_file(const char *path) {
  enum { ROOM = 1 << 16 };
  FILE *file = fopen(path, "rb");
  uint8_t *start = malloc(ROOM);
  if (!file || !start) exit(BROKEN);
  size_t length = fread(start, 1, ROOM, file);
  if (fclose(file)) exit(BROKEN);
  return (struct bytes){start, length};
}

static bool next_piece(void *context, const uint8_t **piece, size_t *piece_len) {
  struct bytes *rest = context;
  *piece = rest->start;
  *piece_len = rest->length < 7 ? rest->length : 7;
  rest->start += *piece_len;
  rest->length -= *piece_len;
  return true;
}

static petrel_status hash_image(void *context, uint64_t length, uint8_t *digest) {
  struct image *image = context;
  if (!image->is_quiet) printf("length %" PRIu64 "\n", length);
  if (length > image->rest.length) return PETREL_SHORT_BUFFER;
  image->rest.length = length;
  if (image->digest == PETREL_DIGEST_BLAKE3)
    return petrel_device_blake3(next_piece, &image->rest, digest);
  if (image->digest == PETREL_DIGEST_SHA512)
    return petrel_device_sha512(next_piece, &image->rest, digest);
  return petrel_device_sha256(next_piece, &image->rest, digest);
}

// Each breaks one rule of a loader that is otherwise sound.
static void refuse_bad_arguments(petrel_loader sound, struct bytes slot) {
  petrel_loader bad[] = {sound, sound, sound, sound};
  bad[0].size--;
  bad[1].digest = 0;
  bad[2].hash_image = NULL;
  bad[3].keys = NULL;
  for (size_t i = 0; i <= 4; i++)
    if (petrel_device_check(i < 4 ? &bad[i] : NULL, NULL, slot.start, slot.length, NULL, NULL) !=
        PETREL_BAD_ARGUMENT)
      exit(BROKEN);
  uint8_t digest[32];
  if (petrel_device_sha256(NULL, NULL, digest) != PETREL_BAD_ARGUMENT ||
      petrel_device_sha256(next_piece, &slot, NULL) != PETREL_BAD_ARGUMENT)
    exit(BROKEN);
}

int main(int argc, char **argv) {
  if (argc <= FIRST_KEY || argc > FIRST_KEY + MAX_KEYS) return BROKEN;
  petrel_device_key keys[MAX_KEYS];
  for (int i = FIRST_KEY; i < argc; i++) {
    struct bytes key = read_file(argv[i]);
    keys[i - FIRST_KEY] = (petrel_device_key){&petrel_solmae_512, key.start, key.length, NULL, NULL};
  }
  struct image image = {read_file(argv[4]), PETREL_DIGEST_SHA256, false};
  if (!strcmp(argv[1], "blake3")) image.digest = PETREL_DIGEST_BLAKE3;
  if (!strcmp(argv[1], "sha512")) image.digest = PETREL_DIGEST_SHA512;
  const petrel_policy policy = {.threshold = (size_t)atoi(argv[2])};
  const petrel_loader loader = {.size = sizeof loader,
                                .keys = keys,
                                .keys_len = (size_t)(argc - FIRST_KEY),
                                .ed25519 = strcmp(argv[3], "ed25519") ? NULL : &petrel_ed25519,
                                .digest = image.digest,
                                .hash_image = hash_image};
  struct bytes slot = read_file(argv[5]);
  refuse_bad_arguments(loader, slot);

  uint64_t agreed = UINT64_MAX;
  const struct image again = {image.rest, image.digest, true};
  petrel_status status = petrel_device_check(&loader, &policy, slot.start, slot.length, &image, &agreed);

  // Under a threshold of 1 the two checks must agree, and above it this one must refuse.
  uint64_t agreed_by_one = UINT64_MAX;
  image = again;
  petrel_status by_one =
      petrel_device_check_one(&loader, &policy, slot.start, slot.length, &image, &agreed_by_one);
  if (policy.threshold > 1 ? by_one != PETREL_TOO_FEW_SIGNERS || agreed_by_one != UINT64_MAX
                           : by_one != status || agreed_by_one != agreed)
    return BROKEN;

  if (agreed != UINT64_MAX) printf("counter %" PRIu64 "\n", agreed);
  return status;
}
