/* Petrel: post-quantum signatures. This code is unaudited; docs/c.md is the manual.
 *
 * - A function that returns a petrel_status has succeeded only if that is PETREL_OK.
 * - A pointer is null, or valid until the call returns; none is kept. Null is PETREL_BAD_ARGUMENT,
 *   except for an array of length 0 and where a comment allows it. Outputs overlap no input.
 * - An output buffer comes with a pointer to its size, which becomes the length written. If it is
 *   too short, nothing is signed or written, the size becomes one that is enough, and the status
 *   is PETREL_SHORT_BUFFER. So a null buffer of size 0 asks for the size.
 * - A new handle is null after a failure. Free each handle once, after its last use.
 * - `flags` is 0 or PETREL_ALLOW_INSECURE.
 *
 * Define PETREL_VERIFY_ONLY to see only what the verify-only build has.
 */

#ifndef PETREL_H
#define PETREL_H

/* Written by cbindgen: change the Rust source, and run `make header`. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef PETREL_VERIFY_ONLY
#define PETREL_HOSTED
#endif

// The length of the header that starts a key's flash form. The body follows it.
#define PETREL_KEY_HEADER_BYTES 160

#if defined(PETREL_HOSTED)
// The flag that lets a key of an insecure scheme be made or trusted.
#define PETREL_ALLOW_INSECURE 1
#endif

#if defined(PETREL_HOSTED)
// Takes each link to a regular file as that file, as `--links follow` does.
#define PETREL_LINKS_FOLLOW 1
#endif

#if defined(PETREL_HOSTED)
// Takes a link as the text of its target, wherever that leads, as `--links text` does.
#define PETREL_LINKS_TEXT 2
#endif

#if defined(PETREL_HOSTED)
// The length of a fingerprint.
#define PETREL_FINGERPRINT_BYTES 32
#endif

// The verifier of a hybrid's classical half.
typedef struct petrel_classical petrel_classical;

#if defined(PETREL_HOSTED)
// A secret key, ready to sign. Threads may share it.
typedef struct petrel_signing_key petrel_signing_key;
#endif

#if defined(PETREL_HOSTED)
// Trusted keys or a trust file, and rules. Threads may share it once its rules are set.
typedef struct petrel_trust petrel_trust;
#endif

#if defined(PETREL_HOSTED)
// Follows a project's trust file, verifies downloads, and never goes back to an older release. It
// fetches nothing itself. Threads may share it, except during `petrel_updater_follow`.
typedef struct petrel_updater petrel_updater;
#endif

// A parameter set's verifier. Each is named after its scheme, and serves its `+ed25519` hybrid
// too. A composite's links Ed25519 itself.
typedef struct petrel_verifier petrel_verifier;

#if defined(PETREL_HOSTED)
// A public key or a secret precomputed one, checked and prepared. Threads may share it.
typedef struct petrel_verifying_key petrel_verifying_key;
#endif

// `PETREL_OK`, or why a call failed. Later releases may add codes.
typedef int32_t petrel_status;

// Two erase pages for a rollback counter, which nothing else may write. Offsets count from the
// start of the first. Offsets and lengths are whole words, and buffers are aligned to 8 bytes.
// Each function returns false if the flash fails.
typedef struct petrel_counter_flash {
  // `sizeof(petrel_counter_flash)`.
  size_t size;
  // The length of a page: a multiple of 32 and of `word_bytes`.
  size_t page_bytes;
  // The least that can be both read and written: a power of two up to 512.
  size_t word_bytes;
  // Erased flash must read as 0xFF or as 0x00. An ECC error must give false, not a bus fault.
  bool (*read)(void *context, size_t offset, uint8_t *buffer, size_t buffer_len);
  // Programs words that read as erased. It may refuse one that an earlier write has torn.
  bool (*write)(void *context, size_t offset, const uint8_t *bytes, size_t bytes_len);
  // Erases the page that starts at `offset`.
  bool (*erase)(void *context, size_t offset);
  // For those three.
  void *context;
} petrel_counter_flash;

// Fills `buffer` with `buffer_len` bytes of a key's body from `offset` on, or returns false. For
// each signature the reads ascend, and no byte is read twice.
typedef bool (*petrel_read_body)(void *context, size_t offset, uint8_t *buffer, size_t buffer_len);

// A trusted key in its flash form, as `petrel key export --format c` or `flash` writes it.
typedef struct petrel_device_key {
  // That of the key's scheme, such as `&petrel_solmae_512`.
  const struct petrel_verifier *verifier;
  // The key at any alignment, in memory that no attacker can write. With `read_body`, its
  // header is enough.
  const uint8_t *bytes;
  // The length of `bytes`.
  size_t bytes_len;
  // Null, or the way to a Wave, Wavelet or TACHYON public key's body outside the chip. What it
  // gives is held to the digest in the header.
  petrel_read_body read_body;
  // For `read_body`.
  void *context;
} petrel_device_key;

// Points `*piece` at the next `*piece_len` bytes of the content, which stay valid until the next
// call. A length of 0 ends the content. Returns false if it cannot be read.
typedef bool (*petrel_next_piece)(void *context, const uint8_t **piece, size_t *piece_len);

// What a verifier requires of a statement. All zeros, like a null pointer to it, asks for one
// trusted signer and the purpose "file".
typedef struct petrel_policy {
  // The name that must have been signed. Null means the file's or directory's own name, no name
  // for bytes in memory, and any name for a device's slot. Under a manifest, it is the file's path
  // in the list.
  const char *name;
  // The purpose, or null for "file".
  const char *purpose;
  // The lowest counter to accept.
  uint64_t min_counter;
  // How many distinct keys must have signed. 0 means 1.
  size_t threshold;
} petrel_policy;

#if defined(PETREL_HOSTED)
// What a trust file says, besides its keys.
typedef struct petrel_project {
  // The project's name, terminated. It is safe to show.
  char name[129];
  // Whether a statement must name this project. One that names another never counts.
  bool requires_project;
  // 1 for the first, and one more for each update.
  uint64_t version;
  // How many keys must sign.
  size_t threshold;
  // The time from which it verifies nothing, in seconds since 1970 UTC, or `UINT64_MAX`.
  uint64_t expires;
  // How many seconds a release's statements count for, or `UINT64_MAX`.
  uint64_t max_age;
  // The lowest counter that a release may have.
  uint64_t min_counter;
} petrel_project;
#endif

#if defined(PETREL_HOSTED)
// What a signer says about the content, besides the time. A null pointer to it means all zeros.
typedef struct petrel_claims {
  // Up to 4096 bytes. Null means the file's own name, or none for bytes in memory.
  const char *name;
  // 1 to 64 visible ASCII characters, or null for "file".
  const char *purpose;
  // Up to 4096 bytes of UTF-8 without control characters, or null.
  const char *comment;
  // A number that rises with each release, or 0 for none. With none, a key that signs the same
  // file again keeps its earlier counter.
  uint64_t counter;
} petrel_claims;
#endif

#if defined(PETREL_HOSTED)
// How many of a trust file's owners have signed.
typedef struct petrel_quorum {
  // Those whose statements count.
  size_t signers;
  // How many more must sign.
  size_t needed;
  // The others whose statements would count.
  size_t could_sign;
} petrel_quorum;
#endif

#if defined(PETREL_HOSTED)
// What a co-signer is asked to vouch for. Its pointers last until the approval returns.
typedef struct petrel_release {
  // The signed name. It may have any bytes, so escape them before showing them.
  const uint8_t *name;
  // Its length.
  size_t name_len;
  // The purpose, terminated.
  const char *purpose;
  // The counter.
  uint64_t counter;
  // "blake3", "sha512" or "sha256".
  const char *digest_algorithm;
  // The digest of the file, or of a manifest's list.
  const uint8_t *digest;
  // Its length.
  size_t digest_len;
  // The length of the file, or of the list.
  uint64_t length;
  // A manifest's list of `length` bytes, as lines that are safe to show. Null for a file.
  const uint8_t *list;
} petrel_release;
#endif

// An algorithm for an image's digest, as `petrel sign --digest` chooses it.
typedef uint32_t petrel_digest;

// Writes the digest of the image's first `length` bytes, from a hash engine or from
// `petrel_device_sha256` and its like. It runs only once the signatures have passed, and `length`
// is the signed length: refuse one that does not suit the slot. Any status but `PETREL_OK` becomes
// that of the check.
typedef petrel_status (*petrel_hash_image)(void *context, uint64_t length, uint8_t *digest);

// Whom a boot loader trusts, and how it hashes. Only the code that this names is linked.
typedef struct petrel_loader {
  // `sizeof(petrel_loader)`.
  size_t size;
  // The trusted keys. One that the signature does not name costs only its fingerprint, and one
  // that is erased or damaged spoils no other.
  const struct petrel_device_key *keys;
  // How many there are.
  size_t keys_len;
  // `&petrel_ed25519` if any key is a `+ed25519` hybrid, and otherwise null.
  const struct petrel_classical *ed25519;
  // The algorithm of `hash_image`.
  petrel_digest digest;
  // It must not be null.
  petrel_hash_image hash_image;
} petrel_loader;

// BLAKE3, with 32 bytes.
#define PETREL_DIGEST_BLAKE3 1

// SHA-512, with 64 bytes.
#define PETREL_DIGEST_SHA512 2

// SHA-256, with 32 bytes.
#define PETREL_DIGEST_SHA256 3

// Success.
#define PETREL_OK 0

// The signature is invalid.
#define PETREL_INVALID_SIGNATURE 1

// No trusted key signed it, or the key that is to sign would not count.
#define PETREL_UNKNOWN_SIGNER 2

// It was signed for another purpose.
#define PETREL_WRONG_PURPOSE 3

// It was signed under another name, or the manifest has no one file of its name.
#define PETREL_WRONG_NAME 4

// Its counter is too low.
#define PETREL_COUNTER_TOO_LOW 5

// The content is not what was signed.
#define PETREL_CONTENT_CHANGED 6

// Too few distinct keys signed it.
#define PETREL_TOO_FEW_SIGNERS 7

// The key that signed it is revoked.
#define PETREL_KEY_REVOKED 8

// The key that signed it is retired.
#define PETREL_KEY_RETIRED 9

// It was signed too long ago, or is dated ahead.
#define PETREL_STALE 10

// The trust file has expired.
#define PETREL_TRUST_EXPIRED 11

// The update of the trust file is refused.
#define PETREL_BAD_UPDATE 12

// The statement would disagree with those that the signature file holds.
#define PETREL_CONFLICT 13

// It was signed for another project, or for none where the trust file requires one.
#define PETREL_WRONG_PROJECT 14

// An argument is null or outside its limits.
#define PETREL_BAD_ARGUMENT 20

// The buffer is too short.
#define PETREL_SHORT_BUFFER 21

// The scheme is unknown.
#define PETREL_UNKNOWN_SCHEME 22

// The scheme or the key does not offer this, or the loader lacks the digest that was signed.
#define PETREL_UNSUPPORTED 23

// The caller did not approve, and nothing was signed.
#define PETREL_DECLINED 24

// Reading or writing failed.
#define PETREL_IO 30

// A key or a signature file is damaged, or of another kind.
#define PETREL_MALFORMED 31

// The scheme is insecure.
#define PETREL_INSECURE 40

// A passphrase is needed.
#define PETREL_PASSPHRASE_REQUIRED 41

// The passphrase is wrong.
#define PETREL_WRONG_PASSPHRASE 42

// The key has no signature left.
#define PETREL_EXHAUSTED 43

// The key's index cannot be trusted.
#define PETREL_BAD_STATE 44

// The key's body is not the one that its header names.
#define PETREL_KEY_CHANGED 45

// A linked key's program is missing, has refused or failed, or gave a wrong answer.
#define PETREL_SIGNER_FAILED 46

// Memory, the random source or Petrel itself failed.
#define PETREL_INTERNAL 50

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// For `petrel_loader`. Firmware that does not name it links no Ed25519.
extern const struct petrel_classical petrel_ed25519;

extern const struct petrel_verifier petrel_solmae_512;

extern const struct petrel_verifier petrel_solmae_1024;

extern const struct petrel_verifier petrel_wavelet_128;

extern const struct petrel_verifier petrel_wave_128;

extern const struct petrel_verifier petrel_wave_128_precomputed;

extern const struct petrel_verifier petrel_wavelet_l1;

extern const struct petrel_verifier petrel_wave_l1;

extern const struct petrel_verifier petrel_wave_l1_precomputed;

extern const struct petrel_verifier petrel_wavelet_l3;

extern const struct petrel_verifier petrel_wave_l3;

extern const struct petrel_verifier petrel_wave_l3_precomputed;

extern const struct petrel_verifier petrel_wavelet_l5;

extern const struct petrel_verifier petrel_wave_l5;

extern const struct petrel_verifier petrel_wave_l5_precomputed;

extern const struct petrel_verifier petrel_tachyon_l1;

extern const struct petrel_verifier petrel_tachyon_l3;

extern const struct petrel_verifier petrel_tachyon_l5;

extern const struct petrel_verifier petrel_ml_dsa_44;

extern const struct petrel_verifier petrel_ml_dsa_65;

extern const struct petrel_verifier petrel_ml_dsa_87;

extern const struct petrel_verifier petrel_mldsa44_ed25519_sha512;

extern const struct petrel_verifier petrel_mldsa65_ed25519_sha512;

extern const struct petrel_verifier petrel_xmss_sha2_10_256;

extern const struct petrel_verifier petrel_xmss_sha2_16_256;

extern const struct petrel_verifier petrel_xmss_sha2_20_256;

extern const struct petrel_verifier petrel_xmss_sha2_10_512;

extern const struct petrel_verifier petrel_insecure_wavelet_64;

extern const struct petrel_verifier petrel_insecure_wavelet_80;

extern const struct petrel_verifier petrel_insecure_wavelet_96;

extern const struct petrel_verifier petrel_insecure_wave_64;

extern const struct petrel_verifier petrel_insecure_wave_64_precomputed;

extern const struct petrel_verifier petrel_insecure_wave_80;

extern const struct petrel_verifier petrel_insecure_wave_80_precomputed;

extern const struct petrel_verifier petrel_insecure_wave_96;

extern const struct petrel_verifier petrel_insecure_wave_96_precomputed;

extern const struct petrel_verifier petrel_insecure_tachyon_paper_128;

extern const struct petrel_verifier petrel_insecure_tachyon_paper_192;

extern const struct petrel_verifier petrel_insecure_tachyon_paper_256;

extern const struct petrel_verifier petrel_insecure_k2sn_h10;

extern const struct petrel_verifier petrel_insecure_k2sn_h16;

extern const struct petrel_verifier petrel_insecure_k2sn_h20;

// Stores the counter in `*value`: 0 while its pages are erased. It writes nothing to the flash.
// It is never below the value of a raise that has finished: the status is `PETREL_IO` if reads
// fail that may hide a greater one.
petrel_status petrel_counter_read(const struct petrel_counter_flash *flash, uint64_t *value);

// Makes the counter at least `value`. After a power cut or `PETREL_IO` it has its old value or the
// new one. Nothing is written if both pages hold the value already, and otherwise each page is
// erased at most once.
petrel_status petrel_counter_raise(const struct petrel_counter_flash *flash, uint64_t value);

// Checks the binary signature file at the start of `slot` against `key` and `policy`, and then
// the content that `next` gives when called with `context`. It uses no heap. On success it stores
// the agreed counter in `*counter`, unless that is null. It links Ed25519 and every digest, which
// `petrel_device_check` does not.
petrel_status petrel_device_verify(const struct petrel_device_key *key,
                                   petrel_next_piece next,
                                   void *context,
                                   const uint8_t *slot,
                                   size_t slot_len,
                                   const struct petrel_policy *policy,
                                   uint64_t *counter);

// Checks the scheme's bare signature on `message` itself. It uses no heap.
petrel_status petrel_device_verify_raw(const struct petrel_device_key *key,
                                       const uint8_t *message,
                                       size_t message_len,
                                       const uint8_t *signature,
                                       size_t signature_len);

// Writes the 32 bytes of SHA-256 of the content that `next` gives when called with `context`.
petrel_status petrel_device_sha256(petrel_next_piece next, void *context, uint8_t *digest);

// Writes the 64 bytes of SHA-512 of the content that `next` gives when called with `context`.
petrel_status petrel_device_sha512(petrel_next_piece next, void *context, uint8_t *digest);

// Writes the 32 bytes of BLAKE3 of the content that `next` gives when called with `context`.
petrel_status petrel_device_blake3(petrel_next_piece next, void *context, uint8_t *digest);

#if defined(PETREL_HOSTED)
// The details of this thread's latest failure, such as the file and what is wrong with it. The
// text is never null, and lasts until the thread's next failure or its end.
const char *petrel_last_error(void);
#endif

#if defined(PETREL_HOSTED)
// Stores the rules of the trust file. Plain keys have none, and give `PETREL_BAD_ARGUMENT`.
petrel_status petrel_trust_project(const struct petrel_trust *trust,
                                   struct petrel_project *project);
#endif

#if defined(PETREL_HOSTED)
// As `petrel_sign`, for the project of the trust file. It needs a counter, and a key whose
// statement would not count gets `PETREL_UNKNOWN_SIGNER`.
petrel_status petrel_trust_sign(const struct petrel_trust *trust,
                                const struct petrel_signing_key *key,
                                const uint8_t *content,
                                size_t content_len,
                                const struct petrel_claims *claims,
                                uint8_t *signature,
                                size_t *signature_len);
#endif

#if defined(PETREL_HOSTED)
// As `petrel_sign_file`, for the project of the trust file, as `petrel sign -p` does. Claims that
// are left out come from the statements there that verify, and without those it needs a counter.
// `quorum` may be null.
petrel_status petrel_trust_sign_file(const struct petrel_trust *trust,
                                     const struct petrel_signing_key *key,
                                     const char *path,
                                     const struct petrel_claims *claims,
                                     const char *signature_path,
                                     struct petrel_quorum *quorum);
#endif

#if defined(PETREL_HOSTED)
// Adds the key's statement to the signature file or manifest at `path`, or renews it, as
// `petrel cosign` does. `approve` gets `context` and what the statements there that verify say. If
// it returns false, the status is `PETREL_DECLINED`. `context` and `quorum` may be null.
petrel_status petrel_trust_cosign(const struct petrel_trust *trust,
                                  const struct petrel_signing_key *key,
                                  const char *path,
                                  bool (*approve)(void *context,
                                                  const struct petrel_release *release),
                                  void *context,
                                  struct petrel_quorum *quorum);
#endif

#if defined(PETREL_HOSTED)
// The static name of each scheme in turn, from an `index` of 0 on, and null after the last.
const char *petrel_scheme_name(size_t index);
#endif

#if defined(PETREL_HOSTED)
// Gives the scheme's bare signature on `message` itself, as `petrel sign --raw` does.
petrel_status petrel_sign_raw(const struct petrel_signing_key *key,
                              const uint8_t *message,
                              size_t message_len,
                              uint8_t *signature,
                              size_t *signature_len);
#endif

#if defined(PETREL_HOSTED)
// Checks the scheme's bare signature on `message` itself.
petrel_status petrel_verify_raw(const struct petrel_verifying_key *key,
                                const uint8_t *message,
                                size_t message_len,
                                const uint8_t *signature,
                                size_t signature_len);
#endif

#if defined(PETREL_HOSTED)
// Signs a statement about `content`, and gives the bytes of a binary signature file.
petrel_status petrel_sign(const struct petrel_signing_key *key,
                          const uint8_t *content,
                          size_t content_len,
                          const struct petrel_claims *claims,
                          uint8_t *signature,
                          size_t *signature_len);
#endif

#if defined(PETREL_HOSTED)
// Calls `petrel_trust_check` under the trusted `keys`, with no further rule.
petrel_status petrel_verify(struct petrel_verifying_key *const *keys,
                            size_t key_count,
                            const uint8_t *content,
                            size_t content_len,
                            const uint8_t *signature,
                            size_t signature_len,
                            const struct petrel_policy *policy,
                            uint64_t *counter);
#endif

#if defined(PETREL_HOSTED)
// Signs the file at `path`, as `petrel sign` does. A null `signature_path` means `path` and
// ".pqsig". Other keys' statements there about the same bytes are kept, and the status is
// `PETREL_CONFLICT` if a claim that is left out would disagree with them. Nothing but a signature
// file is ever replaced.
petrel_status petrel_sign_file(const struct petrel_signing_key *key,
                               const char *path,
                               const struct petrel_claims *claims,
                               const char *signature_path);
#endif

#if defined(PETREL_HOSTED)
// Signs as `petrel_sign_file` does, but drops every earlier statement, as `petrel sign --replace` does.
petrel_status petrel_sign_file_replacing(const struct petrel_signing_key *key,
                                         const char *path,
                                         const struct petrel_claims *claims,
                                         const char *signature_path);
#endif

#if defined(PETREL_HOSTED)
// Calls `petrel_trust_check_file` under the trusted `keys`, with no further rule.
petrel_status petrel_verify_file(struct petrel_verifying_key *const *keys,
                                 size_t key_count,
                                 const char *path,
                                 const char *signature_path,
                                 const struct petrel_policy *policy,
                                 uint64_t *counter);
#endif

#if defined(PETREL_HOSTED)
// Makes a key of a stateless `scheme` in memory.
petrel_status petrel_signing_key_generate(const char *scheme,
                                          uint32_t flags,
                                          struct petrel_signing_key **key);
#endif

#if defined(PETREL_HOSTED)
// Makes a key of any `scheme` in a new file at `path`, encrypted unless `passphrase` is null.
petrel_status petrel_signing_key_create(const char *scheme,
                                        const char *path,
                                        const char *passphrase,
                                        uint32_t flags,
                                        struct petrel_signing_key **key);
#endif

#if defined(PETREL_HOSTED)
// Opens a `.key` file; `passphrase` may be null. A stateful key rewrites its file as it signs.
petrel_status petrel_signing_key_load(const char *path,
                                      const char *passphrase,
                                      uint32_t flags,
                                      struct petrel_signing_key **key);
#endif

#if defined(PETREL_HOSTED)
// Writes a stateless key to a new file at `path`, encrypted unless `passphrase` is null.
petrel_status petrel_signing_key_save(const struct petrel_signing_key *key,
                                      const char *path,
                                      const char *passphrase);
#endif

#if defined(PETREL_HOSTED)
// Takes the bare bytes of a stateless key.
petrel_status petrel_signing_key_from_raw(const char *scheme,
                                          const uint8_t *raw,
                                          size_t raw_len,
                                          uint32_t flags,
                                          struct petrel_signing_key **key);
#endif

#if defined(PETREL_HOSTED)
// Gives the bare bytes of a stateless key, which the caller must wipe.
petrel_status petrel_signing_key_to_raw(const struct petrel_signing_key *key,
                                        uint8_t *raw,
                                        size_t *raw_len);
#endif

#if defined(PETREL_HOSTED)
// Makes a handle of the public key.
petrel_status petrel_signing_key_public(const struct petrel_signing_key *key,
                                        struct petrel_verifying_key **public_key);
#endif

#if defined(PETREL_HOSTED)
// Stores how many signatures the key can still make: `UINT64_MAX` for a stateless one.
petrel_status petrel_signing_key_signatures_left(const struct petrel_signing_key *key,
                                                 uint64_t *count);
#endif

#if defined(PETREL_HOSTED)
// Wipes and frees a key, unless it is null.
void petrel_signing_key_free(struct petrel_signing_key *key);
#endif

#if defined(PETREL_HOSTED)
// Trusts the trust file, file of public keys or directory of .pub files at `path`.
petrel_status petrel_trust_load(const char *path, uint32_t flags, struct petrel_trust **trust);
#endif

#if defined(PETREL_HOSTED)
// Trusts the bytes of a trust file, or of a file of public keys.
petrel_status petrel_trust_parse(const uint8_t *file,
                                 size_t file_len,
                                 uint32_t flags,
                                 struct petrel_trust **trust);
#endif

#if defined(PETREL_HOSTED)
// Trusts these keys. It keeps no pointer to their handles.
petrel_status petrel_trust_from_keys(struct petrel_verifying_key *const *keys,
                                     size_t key_count,
                                     struct petrel_trust **trust);
#endif

#if defined(PETREL_HOSTED)
// Accepts any signed name where the policy gives none, and so any file that the keys have signed.
petrel_status petrel_trust_allow_any_name(struct petrel_trust *trust);
#endif

#if defined(PETREL_HOSTED)
// Counts a retired key up to its last counter, to check an old release. Whoever still holds that
// key can then make new content pass.
petrel_status petrel_trust_allow_retired(struct petrel_trust *trust);
#endif

#if defined(PETREL_HOSTED)
// Requires a signing time at most `seconds` ago, and at most a day ahead.
petrel_status petrel_trust_set_max_age(struct petrel_trust *trust, uint64_t seconds);
#endif

#if defined(PETREL_HOSTED)
// Judges ages and expiry as of `now`, in seconds since 1970 UTC, in place of the clock.
petrel_status petrel_trust_set_time(struct petrel_trust *trust, uint64_t now);
#endif

#if defined(PETREL_HOSTED)
// Refuses a counter below the one in the file at `path`, and raises that after each success, as
// `--counter-file` does. The file need not exist yet.
petrel_status petrel_trust_set_counter_file(struct petrel_trust *trust, const char *path);
#endif

#if defined(PETREL_HOSTED)
// Adds a path to check in a directory, as `petrel manifest verify --only` does.
petrel_status petrel_trust_add_only(struct petrel_trust *trust, const char *path);
#endif

#if defined(PETREL_HOSTED)
// Adds a pattern of unlisted entries to pass over, as `petrel manifest verify --exclude` does.
petrel_status petrel_trust_add_exclude(struct petrel_trust *trust, const char *pattern);
#endif

#if defined(PETREL_HOSTED)
// Takes a directory's links as `PETREL_LINKS_FOLLOW` or `PETREL_LINKS_TEXT` says. Without this call,
// a link that leads out of the directory is refused.
petrel_status petrel_trust_set_links(struct petrel_trust *trust,
                                     uint32_t links);
#endif

#if defined(PETREL_HOSTED)
// With true, requires that a manifest records execute bits. With false, leaves them unchecked.
// Without this call, those that it records are checked. A set-id bit is always refused.
petrel_status petrel_trust_set_modes(struct petrel_trust *trust, bool modes);
#endif

#if defined(PETREL_HOSTED)
// Checks the bytes of a signature file, text or binary, against `content`, `policy` and `trust`.
// The signature may be a manifest, and the policy's name is then the path in its list.
// On success it stores the agreed counter, to keep as the next minimum, unless `counter` is null.
petrel_status petrel_trust_check(const struct petrel_trust *trust,
                                 const uint8_t *content,
                                 size_t content_len,
                                 const uint8_t *signature,
                                 size_t signature_len,
                                 const struct petrel_policy *policy,
                                 uint64_t *counter);
#endif

#if defined(PETREL_HOSTED)
// As `petrel_trust_check`, for the file at `path`. A null `signature_path` means `path` and ".pqsig".
// A manifest is searched for the file's own name, in whichever folder.
petrel_status petrel_trust_check_file(const struct petrel_trust *trust,
                                      const char *path,
                                      const char *signature_path,
                                      const struct petrel_policy *policy,
                                      uint64_t *counter);
#endif

#if defined(PETREL_HOSTED)
// As `petrel_trust_check`, for a directory and its manifest.
petrel_status petrel_trust_check_directory(const struct petrel_trust *trust,
                                           const char *directory,
                                           const char *manifest_path,
                                           const struct petrel_policy *policy,
                                           uint64_t *counter);
#endif

#if defined(PETREL_HOSTED)
// Frees the handle. Null is ignored.
void petrel_trust_free(struct petrel_trust *trust);
#endif

#if defined(PETREL_HOSTED)
// Applies the later versions at `update_paths` to the trust file at `path`, as `petrel trust update` does.
// If one is faulty, the file still keeps the newest version that passed.
petrel_status petrel_trust_update(const char *path,
                                  const char *const *update_paths,
                                  size_t update_count,
                                  uint32_t flags);
#endif

#if defined(PETREL_HOSTED)
// Reads the pinned trust file. The counter file need not exist yet.
petrel_status petrel_updater_open(const char *trust_path,
                                  const char *counter_path,
                                  struct petrel_updater **updater);
#endif

#if defined(PETREL_HOSTED)
// The version of the trust file, or 0 for null. The next one to fetch is one higher.
uint64_t petrel_updater_trust_version(const struct petrel_updater *updater);
#endif

#if defined(PETREL_HOSTED)
// Applies the downloaded trust files at `update_paths`, and stores the newest that passes. If one
// is faulty, the versions before it are still kept, and are in use.
petrel_status petrel_updater_follow(struct petrel_updater *updater,
                                    const char *const *update_paths,
                                    size_t update_count);
#endif

#if defined(PETREL_HOSTED)
// Checks the file at `path` against its signature file or a manifest that lists it, and then raises
// the counter file. `policy` only tightens the trust file's rules. On success it stores the agreed
// counter, unless `counter` is null.
petrel_status petrel_updater_verify(const struct petrel_updater *updater,
                                    const char *path,
                                    const char *signature_path,
                                    const struct petrel_policy *policy,
                                    uint64_t *counter);
#endif

#if defined(PETREL_HOSTED)
// Frees the handle. Null is ignored.
void petrel_updater_free(struct petrel_updater *updater);
#endif

#if defined(PETREL_HOSTED)
// Opens a `.pub` file, or a `.vk` file with its `passphrase`, which may be null.
petrel_status petrel_verifying_key_load(const char *path,
                                        const char *passphrase,
                                        uint32_t flags,
                                        struct petrel_verifying_key **key);
#endif

#if defined(PETREL_HOSTED)
// As `petrel_verifying_key_load`, from the bytes of such a file.
petrel_status petrel_verifying_key_parse(const uint8_t *file,
                                         size_t file_len,
                                         const char *passphrase,
                                         uint32_t flags,
                                         struct petrel_verifying_key **key);
#endif

#if defined(PETREL_HOSTED)
// Writes a public key to a new file at `path`.
petrel_status petrel_verifying_key_save(const struct petrel_verifying_key *key, const char *path);
#endif

#if defined(PETREL_HOSTED)
// Takes the bare bytes of a public key.
petrel_status petrel_verifying_key_from_raw(const char *scheme,
                                            const uint8_t *raw,
                                            size_t raw_len,
                                            uint32_t flags,
                                            struct petrel_verifying_key **key);
#endif

#if defined(PETREL_HOSTED)
// Gives the bare bytes of a public key.
petrel_status petrel_verifying_key_to_raw(const struct petrel_verifying_key *key,
                                          uint8_t *raw,
                                          size_t *raw_len);
#endif

#if defined(PETREL_HOSTED)
// The static name of the key's scheme, or null if `key` is.
const char *petrel_verifying_key_scheme(const struct petrel_verifying_key *key);
#endif

#if defined(PETREL_HOSTED)
// Stores the `PETREL_FINGERPRINT_BYTES` bytes of the public key's fingerprint.
petrel_status petrel_verifying_key_fingerprint(const struct petrel_verifying_key *key,
                                               uint8_t *fingerprint);
#endif

#if defined(PETREL_HOSTED)
// Frees a key, unless it is null. A precomputed one is wiped.
void petrel_verifying_key_free(struct petrel_verifying_key *key);
#endif

// Checks the binary signature file at the start of `slot` against the loader's keys and `policy`,
// and then the image that its `hash_image` hashes when called with `context`. It uses no heap. An
// image signed under another digest is `PETREL_UNSUPPORTED`.
//
// On success it stores the agreed counter, unless that pointer is null: for a threshold of K, the
// K-th highest that was signed. Make it the next `min_counter` only once the image has run well.
petrel_status petrel_device_check(const struct petrel_loader *loader,
                                  const struct petrel_policy *policy,
                                  const uint8_t *slot,
                                  size_t slot_len,
                                  void *context,
                                  uint64_t *agreed_counter);

// As `petrel_device_check`, for a loader that needs one signer. It links no code to count several,
// so a threshold above 1 is `PETREL_TOO_FEW_SIGNERS`.
petrel_status petrel_device_check_one(const struct petrel_loader *loader,
                                      const struct petrel_policy *policy,
                                      const uint8_t *slot,
                                      size_t slot_len,
                                      void *context,
                                      uint64_t *agreed_counter);

// What `status` means. The text is static, and never null.
const char *petrel_status_message(petrel_status status);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PETREL_H */
