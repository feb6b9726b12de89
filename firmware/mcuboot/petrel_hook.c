// Makes MCUboot require the signature of `petrel image sign`. docs/mcuboot.md is the manual.
//
// It includes petrel_key.h, which `petrel key export --format c` writes, and links with the
// verify-only library. MCUboot's own checks still run, on each image that this one passes.

#define PETREL_VERIFY_ONLY
#include <petrel.h>

#include "mcuboot_config/mcuboot_config.h"
#include "flash_map_backend/flash_map_backend.h"
#include "bootutil/bootutil.h"
#include "bootutil/boot_public_hooks.h"

#include "petrel_key.h"

#ifndef MCUBOOT_IMAGE_ACCESS_HOOKS
#error "without MCUBOOT_IMAGE_ACCESS_HOOKS, MCUboot never calls this hook"
#endif
#if defined(MCUBOOT_SINGLE_APPLICATION_SLOT) || defined(MCUBOOT_FIRMWARE_LOADER)
#error "in its single-slot and firmware-loader modes, MCUboot boots without calling this hook"
#endif
#ifdef MCUBOOT_RAM_LOAD
#error "this hook checks the flash, and not the copy in RAM that would run"
#endif
#if !defined(MCUBOOT_VALIDATE_PRIMARY_SLOT) && !PETREL_MCUBOOT_ALLOW_UNCHECKED_PRIMARY
#error "without MCUBOOT_VALIDATE_PRIMARY_SLOT (Zephyr: CONFIG_BOOT_VALIDATE_SLOT0), anything in the primary slot boots. If that is meant, define PETREL_MCUBOOT_ALLOW_UNCHECKED_PRIMARY=1"
#endif
#if !defined(MCUBOOT_HW_ROLLBACK_PROT) && !PETREL_MCUBOOT_ALLOW_ROLLBACK
#error "without MCUBOOT_HW_ROLLBACK_PROT (Zephyr: CONFIG_MCUBOOT_HW_DOWNGRADE_PREVENTION), an old signed image can boot. If that is meant, define PETREL_MCUBOOT_ALLOW_ROLLBACK=1"
#endif

// An exported key's macros give its verifier, whether it needs Ed25519 beside that, its longest
// signature, and whether it may sign under SHA-512. One that Petrel 0.1.0 exported has none of
// them, and is described by these two settings.
#ifndef PETREL_MCUBOOT_VERIFIER
#define PETREL_MCUBOOT_VERIFIER petrel_solmae_512
#endif
#ifndef PETREL_MCUBOOT_HYBRID
#define PETREL_MCUBOOT_HYBRID 1
#endif

#ifndef PETREL_KEY_VERIFIER
#define PETREL_KEY_VERIFIER PETREL_MCUBOOT_VERIFIER
#define PETREL_KEY_HYBRID PETREL_MCUBOOT_HYBRID
#define PETREL_KEY_MCUBOOT_BYTES 1024
#define PETREL_KEY_MCUBOOT_SHA512 0
#endif
#ifndef SPARE_KEY_VERIFIER
#ifdef SPARE_KEY_SCHEME
#define SPARE_KEY_VERIFIER PETREL_MCUBOOT_VERIFIER
#define SPARE_KEY_HYBRID PETREL_MCUBOOT_HYBRID
#else
#define SPARE_KEY_HYBRID 0
#endif
#define SPARE_KEY_MCUBOOT_BYTES 1024
#define SPARE_KEY_MCUBOOT_SHA512 0
#endif
#if !defined(PETREL_KEY_MCUBOOT_BYTES) || !defined(SPARE_KEY_MCUBOOT_BYTES)
#error "a key of Wave or Wavelet cannot sign an image"
#endif

#define SHA512_KEYS (PETREL_KEY_MCUBOOT_SHA512 + SPARE_KEY_MCUBOOT_SHA512)

// The longest signature, which is copied into static RAM.
#ifndef PETREL_MCUBOOT_SIGNATURE_BYTES
#if PETREL_KEY_MCUBOOT_BYTES < SPARE_KEY_MCUBOOT_BYTES
#define PETREL_MCUBOOT_SIGNATURE_BYTES SPARE_KEY_MCUBOOT_BYTES
#else
#define PETREL_MCUBOOT_SIGNATURE_BYTES PETREL_KEY_MCUBOOT_BYTES
#endif
#endif

// Any one of these keys may sign.
static const petrel_device_key keys[] = {
    {.verifier = &PETREL_KEY_VERIFIER, .bytes = petrel_key, .bytes_len = sizeof petrel_key},
#ifdef SPARE_KEY_SCHEME
    {.verifier = &SPARE_KEY_VERIFIER, .bytes = spare_key, .bytes_len = sizeof spare_key},
#endif
};

#define HEADER_MAGIC 0x96f3b83du
enum {
  HEADER_BYTES = 32,
  // Encrypted, not bootable, or compressed.
  REFUSED_FLAGS = 0x4 | 0x8 | 0x10 | 0x200 | 0x400 | 0x800,
  // An area opens with a magic number and its whole length, and a TLV with a type and its value's.
  OPENING_BYTES = 4,
  PROTECTED_MAGIC = 0x6908,
  PLAIN_MAGIC = 0x6907,
  SECURITY_COUNTER_TLV = 0x50,
  SIGNATURE_TLV = 0x50a0,
  PIECE_BYTES = 256,
};

// The parts of a signature file that the hook reads itself. See docs/spec/formats.md.
enum {
  BODY_AT = 13,
  CHECKSUM_BYTES = 8,
  // An entry is a statement after a length of 2 bytes, and a signature after one of 4.
  STATEMENT_AT = BODY_AT + 2,
  ENTRY_LENGTHS_BYTES = 2 + 4,
  // In a statement, the scheme's name after its length, and then the signer, precede the digest's
  // algorithm.
  SCHEME_LENGTH_AT = STATEMENT_AT + 18,
  FINGERPRINT_BYTES = 32,
};

// An image in a slot. Its offsets count from its header.
struct slot_image {
  const struct flash_area *area;
  // Where in the slot the header is, and how much of the slot is left from there.
  uint32_t start, room;
  // The signature covers all that comes before it.
  uint32_t signature_offset, signature_bytes;
  // An image without a security counter is signed with the counter 0.
  uint32_t counter;
  bool has_counter, has_hash;
  petrel_digest digest;
};

static bool read_image(const struct slot_image *image, uint32_t offset, void *buffer,
                       uint32_t length) {
  return offset <= image->room && length <= image->room - offset &&
         flash_area_read(image->area, image->start + offset, buffer, length) == 0;
}

static uint32_t load16(const uint8_t *bytes) { return bytes[0] | (uint32_t)bytes[1] << 8; }

static uint32_t load32(const uint8_t *bytes) { return load16(bytes) | load16(bytes + 2) << 16; }

static bool is_hash(uint32_t type) { return 0x10 <= type && type <= 0x12; }

// Notes the protected TLV whose value is at `offset`, or fails if it must not be there.
static bool take_protected(struct slot_image *image, uint32_t type, uint32_t offset,
                           uint32_t length) {
  if (type == SIGNATURE_TLV) {
    if (image->signature_offset != 0) return false;
    image->signature_offset = offset;
    image->signature_bytes = length;
  } else if (type == SECURITY_COUNTER_TLV) {
    uint8_t value[4];
    if (image->has_counter || length != sizeof value) return false;
    if (!read_image(image, offset, value, sizeof value)) return false;
    image->has_counter = true;
    image->counter = load32(value);
  }
  return !is_hash(type);
}

// Plain TLVs are unsigned, so they may hold only one hash, and classic keys, classic signatures and
// encryption keys. Not every port checks that, and MCUboot would believe a counter among them.
static bool take_plain(struct slot_image *image, uint32_t type) {
  if (is_hash(type)) {
    if (image->has_hash) return false;
    image->has_hash = true;
    return true;
  }
  return type == 0x01 || type == 0x02 || (0x20 <= type && type <= 0x25) ||
         (0x30 <= type && type <= 0x34);
}

// Walks the area of TLVs at `*offset`, which they must fill exactly, and leaves `*offset` at its end.
static bool walk_area(struct slot_image *image, uint32_t magic, uint32_t *offset) {
  uint8_t opening[OPENING_BYTES];
  if (!read_image(image, *offset, opening, sizeof opening) || load16(opening) != magic) return false;
  uint32_t left = load16(opening + 2);
  if (left < OPENING_BYTES || left > image->room - *offset) return false;
  *offset += OPENING_BYTES;
  left -= OPENING_BYTES;
  while (left >= OPENING_BYTES && read_image(image, *offset, opening, sizeof opening)) {
    uint32_t type = load16(opening), length = load16(opening + 2), value = *offset + OPENING_BYTES;
    if (length > left - OPENING_BYTES) return false;
    bool is_taken = magic == PLAIN_MAGIC ? take_plain(image, type)
                                         : take_protected(image, type, value, length);
    if (!is_taken) return false;
    *offset = value + length;
    left -= OPENING_BYTES + length;
  }
  return left == 0;
}

// Whether the image runs as it is stored, and has one signature, which ends its protected area.
static bool find_signature(struct slot_image *image) {
  uint8_t header[HEADER_BYTES];
  if (!read_image(image, 0, header, sizeof header) || load32(header) != HEADER_MAGIC) return false;
  uint32_t header_bytes = load16(header + 8), protected_bytes = load16(header + 10);
  uint32_t body_bytes = load32(header + 12), flags = load32(header + 16);
  if (flags & REFUSED_FLAGS) return false;
  if (header_bytes < HEADER_BYTES || body_bytes > UINT32_MAX - header_bytes) return false;

  uint32_t body_end = header_bytes + body_bytes, offset = body_end;
  return walk_area(image, PROTECTED_MAGIC, &offset) && offset - body_end == protected_bytes &&
         image->signature_offset + image->signature_bytes == offset &&
         walk_area(image, PLAIN_MAGIC, &offset) && image->has_hash;
}

// Notes the digest that the signature file names. Fails unless its first entry leaves room in the
// TLV for just the checksum, since the library would pass over spare bytes and other signers.
static bool find_digest(struct slot_image *image, const uint8_t *file) {
  if (image->signature_bytes <= SCHEME_LENGTH_AT) return false;
  uint32_t entry_bytes = image->signature_bytes - BODY_AT - ENTRY_LENGTHS_BYTES - CHECKSUM_BYTES;
  uint32_t statement_bytes = load16(file + BODY_AT);
  if (statement_bytes > entry_bytes) return false;
  if (load32(file + STATEMENT_AT + statement_bytes) != entry_bytes - statement_bytes) return false;
  uint32_t algorithm_at = SCHEME_LENGTH_AT + 1 + file[SCHEME_LENGTH_AT] + FINGERPRINT_BYTES;
  if (algorithm_at >= STATEMENT_AT + statement_bytes) return false;
  image->digest = file[algorithm_at];
  return true;
}

struct pieces {
  const struct slot_image *image;
  uint32_t offset;
  uint8_t buffer[PIECE_BYTES];
};

static bool next_piece(void *context, const uint8_t **piece, size_t *piece_len) {
  struct pieces *pieces = context;
  uint32_t offset = pieces->offset, left = pieces->image->signature_offset - offset;
  uint32_t length = left < PIECE_BYTES ? left : PIECE_BYTES;
  pieces->offset += length;
  *piece = pieces->buffer;
  *piece_len = length;
  return length == 0 || read_image(pieces->image, offset, pieces->buffer, length);
}

// A port with a hash engine can use it here.
static petrel_status hash_image(void *context, uint64_t signed_length, uint8_t *digest) {
  struct pieces pieces = {.image = context};
  if (signed_length != pieces.image->signature_offset) return PETREL_CONTENT_CHANGED;
#if SHA512_KEYS
  if (pieces.image->digest == PETREL_DIGEST_SHA512) {
    return petrel_device_sha512(next_piece, &pieces, digest);
  }
#endif
  return petrel_device_sha256(next_piece, &pieces, digest);
}

static bool is_signed_by_a_key(struct slot_image *image, const uint8_t *signature) {
  // MCUboot compares the image's security counter with the stored one.
  static const petrel_policy policy = {.purpose = "firmware"};
  petrel_loader loader = {
      .size = sizeof loader,
      .keys = keys,
      .keys_len = sizeof keys / sizeof keys[0],
#if PETREL_KEY_HYBRID || SPARE_KEY_HYBRID
      .ed25519 = &petrel_ed25519,
#endif
      .digest = PETREL_DIGEST_SHA256,
      .hash_image = hash_image,
  };
#if SHA512_KEYS
  if (image->digest == PETREL_DIGEST_SHA512) {
    // Only the keys that may sign under it are trusted.
    loader.keys = PETREL_KEY_MCUBOOT_SHA512 ? keys : keys + 1;
    loader.keys_len = SHA512_KEYS;
    loader.digest = PETREL_DIGEST_SHA512;
  }
#endif
  uint64_t counter;
  petrel_status status =
      petrel_device_check_one(&loader, &policy, signature, image->signature_bytes, image, &counter);
  return status == PETREL_OK && counter == image->counter;
}

static bool is_signed(const struct flash_area *area) {
  static uint8_t signature[PETREL_MCUBOOT_SIGNATURE_BYTES];

  struct slot_image image = {.area = area};
#ifdef MCUBOOT_SWAP_USING_OFFSET
  // In this mode an update starts one sector into its slot.
  image.start = boot_get_state_secondary_offset(boot_get_loader_state(), area);
#endif
  if (image.start > flash_area_get_size(area)) return false;
  image.room = flash_area_get_size(area) - image.start;
  return find_signature(&image) && image.signature_bytes <= sizeof signature &&
         read_image(&image, image.signature_offset, signature, image.signature_bytes) &&
         find_digest(&image, signature) && is_signed_by_a_key(&image, signature);
}

fih_ret boot_image_check_hook(int image_index, int slot) {
  const struct flash_area *area;
  int id = flash_area_id_from_multi_image_slot(image_index, slot);
  if (id < 0 || flash_area_open(id, &area) != 0) FIH_RET(FIH_FAILURE);
  bool has_passed = is_signed(area);
  flash_area_close(area);
  // FIH_SUCCESS would skip MCUboot's own checks, that of the security counter among them.
  FIH_RET(has_passed ? FIH_BOOT_HOOK_REGULAR : FIH_FAILURE);
}

// Only a bug in Petrel leads here.
void petrel_panic(void) {
  for (;;) {
  }
}

// With this hook MCUboot calls all of its family. The others change nothing.

int boot_read_image_header_hook(int image_index, int slot, struct image_header *header) {
  (void)image_index, (void)slot, (void)header;
  return BOOT_HOOK_REGULAR;
}

int boot_perform_update_hook(int image_index, struct image_header *header,
                             const struct flash_area *area) {
  (void)image_index, (void)header, (void)area;
  return BOOT_HOOK_REGULAR;
}

int boot_read_swap_state_primary_slot_hook(int image_index, struct boot_swap_state *state) {
  (void)image_index, (void)state;
  return BOOT_HOOK_REGULAR;
}

int boot_img_install_stat_hook(int image_index, int slot, int *status) {
  (void)image_index, (void)slot, (void)status;
  return BOOT_HOOK_REGULAR;
}

int boot_copy_region_post_hook(int image_index, const struct flash_area *area, size_t size) {
  (void)image_index, (void)area, (void)size;
  return 0;
}

int boot_serial_uploaded_hook(int image_index, const struct flash_area *area, size_t size) {
  (void)image_index, (void)area, (void)size;
  return 0;
}

int boot_reset_request_hook(bool force) {
  (void)force;
  return 0;
}
