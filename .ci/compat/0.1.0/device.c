// The device's calls that the manual of version 0.1.0 shows. It is compiled with PETREL_VERIFY_ONLY.

#include "check.h"

void petrel_panic(void) { abort(); }

static bool whole_buffer(void *context, const uint8_t **piece, size_t *piece_len) {
  struct buffer *buffer = context;
  *piece = buffer->bytes;
  *piece_len = buffer->length;
  buffer->length = 0;
  return true;
}

static petrel_status hash_image(void *context, uint64_t length, uint8_t *digest) {
  struct buffer image = read_file(context);
  if (length != image.length) return PETREL_CONTENT_CHANGED;
  return petrel_device_sha256(whole_buffer, &image, digest);
}

static void images(void) {
  struct buffer flash = read_file("device.flash"), slot = read_file("app.bin.pqsig");
  const petrel_device_key key = {
      .verifier = &petrel_solmae_512, .bytes = flash.bytes, .bytes_len = flash.length};
  const petrel_loader loader = {.size = sizeof loader, .keys = &key, .keys_len = 1,
                                .ed25519 = &petrel_ed25519, .digest = PETREL_DIGEST_SHA256,
                                .hash_image = hash_image};
  petrel_policy policy = {.purpose = "firmware", .min_counter = 12};
  uint64_t agreed = 0, lowest = 0;
  OK(petrel_device_check(&loader, &policy, slot.bytes, slot.length, "app.bin", &agreed));
  struct buffer image = read_file("app.bin");
  OK(petrel_device_verify(&key, whole_buffer, &image, slot.bytes, slot.length, &policy, &lowest));
  CHECK(agreed == 12 && lowest == 12);
  policy.min_counter = 13;
  CHECK(petrel_device_check(&loader, &policy, slot.bytes, slot.length, "app.bin", NULL) ==
        PETREL_COUNTER_TOO_LOW);
}

static void digests_of_nothing(void) {
  struct buffer empty = {.length = 0};
  uint8_t digest[64];
  OK(petrel_device_sha512(whole_buffer, &empty, digest));
  CHECK(!memcmp(digest, "\xcf\x83\xe1\x35", 4));
  OK(petrel_device_blake3(whole_buffer, &empty, digest));
  CHECK(!memcmp(digest, "\xaf\x13\x49\xb9", 4));
}

enum { PAGE_BYTES = 1024 };

static bool read_flash(void *pages, size_t offset, uint8_t *buffer, size_t length) {
  return memcpy(buffer, (uint8_t *)pages + offset, length);
}

static bool write_flash(void *pages, size_t offset, const uint8_t *bytes, size_t length) {
  return memcpy((uint8_t *)pages + offset, bytes, length);
}

static bool erase_flash(void *pages, size_t offset) {
  return memset((uint8_t *)pages + offset, 0xff, PAGE_BYTES);
}

static void counter(void) {
  uint8_t pages[2 * PAGE_BYTES];
  memset(pages, 0xff, sizeof pages);
  const petrel_counter_flash flash = {.size = sizeof flash, .page_bytes = PAGE_BYTES,
                                      .word_bytes = 4, .read = read_flash, .write = write_flash,
                                      .erase = erase_flash, .context = pages};
  uint64_t value = 0;
  OK(petrel_counter_raise(&flash, 12));
  OK(petrel_counter_read(&flash, &value));
  CHECK(value == 12);
}

void check_device_calls(void) {
  images();
  digests_of_nothing();
  counter();
}
