// The header's promises, as a C program meets them. It writes files in the current folder.

#include <petrel.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define GIVES(status, call) REQUIRE((call) == (status))
#define OK(call) GIVES(PETREL_OK, call)
#define BAD(call) GIVES(PETREL_BAD_ARGUMENT, call)
#define DATA (const uint8_t *)"data", 4
#define OTHER (const uint8_t *)"date", 4

static void require(bool holds, const char *text, int line) {
  if (holds) return;
  fprintf(stderr, "api.c:%d: %s\nlast error: %s\n", line, text, petrel_last_error());
  exit(1);
}

static petrel_signing_key *key;
static petrel_verifying_key *public_key, *stranger;

static void null_pointers(void) {
  petrel_signing_key *secret = key;
  petrel_verifying_key *made = public_key, *none = NULL;
  uint8_t buffer[4096] = {0};
  size_t size = sizeof buffer;
  uint64_t count;

  BAD(petrel_signing_key_generate(NULL, 0, &secret));
  REQUIRE(secret == NULL);
  BAD(petrel_signing_key_generate("ml-dsa-44", 0, NULL));
  BAD(petrel_signing_key_create("ml-dsa-44", NULL, NULL, 0, &secret));
  BAD(petrel_signing_key_load(NULL, NULL, 0, &secret));
  BAD(petrel_signing_key_save(NULL, "unused", NULL));
  BAD(petrel_signing_key_save(key, NULL, NULL));
  BAD(petrel_signing_key_from_raw("ml-dsa-44", NULL, 32, 0, &secret));
  BAD(petrel_signing_key_to_raw(NULL, buffer, &size));
  BAD(petrel_signing_key_to_raw(key, NULL, &size));
  BAD(petrel_signing_key_public(NULL, &made));
  REQUIRE(made == NULL);
  BAD(petrel_signing_key_public(key, NULL));
  BAD(petrel_signing_key_signatures_left(NULL, &count));
  BAD(petrel_signing_key_signatures_left(key, NULL));
  BAD(petrel_verifying_key_load(NULL, NULL, 0, &made));
  BAD(petrel_verifying_key_parse(NULL, 1, NULL, 0, &made));
  BAD(petrel_verifying_key_save(NULL, "unused"));
  BAD(petrel_verifying_key_save(public_key, NULL));
  BAD(petrel_verifying_key_from_raw(NULL, DATA, 0, &made));
  BAD(petrel_verifying_key_to_raw(public_key, buffer, NULL));
  BAD(petrel_verifying_key_fingerprint(NULL, buffer));
  BAD(petrel_verifying_key_fingerprint(public_key, NULL));
  REQUIRE(petrel_verifying_key_scheme(NULL) == NULL);
  BAD(petrel_sign_raw(NULL, DATA, buffer, &size));
  BAD(petrel_sign_raw(key, NULL, 1, buffer, &size));
  BAD(petrel_sign_raw(key, buffer, SIZE_MAX, buffer, &size));
  BAD(petrel_verify_raw(NULL, DATA, DATA));
  BAD(petrel_verify_raw(public_key, DATA, NULL, 1));
  BAD(petrel_sign(NULL, DATA, NULL, buffer, &size));
  BAD(petrel_sign(key, DATA, NULL, buffer, NULL));
  BAD(petrel_verify(NULL, 1, DATA, DATA, NULL, NULL));
  BAD(petrel_verify(&none, 1, DATA, DATA, NULL, NULL));
  BAD(petrel_sign_file(NULL, "unused", NULL, NULL));
  BAD(petrel_sign_file(key, NULL, NULL, NULL));
  BAD(petrel_sign_file_replacing(key, NULL, NULL, NULL));
  BAD(petrel_verify_file(&public_key, 1, NULL, NULL, NULL, NULL));
  BAD(petrel_trust_from_keys(&public_key, 1, NULL));
  BAD(petrel_trust_allow_any_name(NULL));
  BAD(petrel_trust_allow_retired(NULL));
  BAD(petrel_trust_set_links(NULL, PETREL_LINKS_TEXT));
  BAD(petrel_trust_set_modes(NULL, true));
  BAD(petrel_device_verify(NULL, NULL, NULL, DATA, NULL, NULL));
  BAD(petrel_device_verify_raw(NULL, DATA, DATA));
  BAD(petrel_device_verify_raw(&(petrel_device_key){0}, DATA, DATA));
  petrel_signing_key_free(NULL);
  petrel_verifying_key_free(NULL);

  OK(petrel_sign_raw(key, NULL, 0, buffer, &size));
  OK(petrel_verify_raw(public_key, NULL, 0, buffer, size));
}

// The buffers are on the heap and exact, so that valgrind sees a byte too many.
static void short_buffers(void) {
  size_t needed = 0;
  GIVES(PETREL_SHORT_BUFFER, petrel_sign_raw(key, DATA, NULL, &needed));
  REQUIRE(needed == 64 + 666);
  uint8_t *signature = calloc(needed, 1);
  size_t size = needed - 1;
  GIVES(PETREL_SHORT_BUFFER, petrel_sign_raw(key, DATA, signature, &size));
  REQUIRE(size == needed && !signature[0] && !memcmp(signature, signature + 1, needed - 1));
  OK(petrel_sign_raw(key, DATA, signature, &size));
  OK(petrel_verify_raw(public_key, DATA, signature, size));
  GIVES(PETREL_INVALID_SIGNATURE, petrel_verify_raw(public_key, DATA, signature, size - 1));
  GIVES(PETREL_INVALID_SIGNATURE, petrel_verify_raw(public_key, OTHER, signature, size));
  free(signature);

  // The longest name, comment and purpose fit the size that is asked for, and no longer ones pass.
  static char text[4098];
  memset(text, 'x', 4097);
  petrel_claims claims = {.name = text + 1, .comment = text + 1, .purpose = text + 4097 - 64};
  size = 0;
  GIVES(PETREL_SHORT_BUFFER, petrel_sign(key, DATA, &claims, NULL, &size));
  signature = malloc(needed = size);
  OK(petrel_sign(key, DATA, &claims, signature, &size));
  BAD(petrel_sign(key, DATA, &(petrel_claims){.name = text}, signature, &needed));
  BAD(petrel_sign(key, DATA, &(petrel_claims){.comment = text}, signature, &needed));
  BAD(petrel_sign(key, DATA, &(petrel_claims){.purpose = claims.purpose - 1}, signature, &needed));
  BAD(petrel_sign(key, DATA, &(petrel_claims){.comment = "\xff"}, signature, &needed));
  free(signature);
}

static void policies(void) {
  uint8_t file[2048];
  size_t size = sizeof file;
  uint64_t counter = 0;
  OK(petrel_sign(key, DATA, &(petrel_claims){.name = "app", .counter = 7}, file, &size));
  petrel_verifying_key *keys[] = {stranger, public_key, public_key};
#define HELD_TO(...) petrel_verify(keys, 3, DATA, file, size, &(petrel_policy){__VA_ARGS__}, &counter)
  GIVES(PETREL_COUNTER_TOO_LOW, HELD_TO(.name = "app", .min_counter = 8));
  GIVES(PETREL_WRONG_NAME, HELD_TO(.name = "other"));
  GIVES(PETREL_WRONG_NAME, HELD_TO(.name = NULL));
  GIVES(PETREL_WRONG_PURPOSE, HELD_TO(.purpose = "firmware"));
  GIVES(PETREL_TOO_FEW_SIGNERS, HELD_TO(.name = "app", .threshold = 2));
  BAD(HELD_TO(.purpose = ""));
  REQUIRE(counter == 0);
  OK(HELD_TO(.name = "app", .min_counter = 7));
  REQUIRE(counter == 7);
  GIVES(PETREL_UNKNOWN_SIGNER, petrel_verify(keys, 1, DATA, file, size, NULL, NULL));
  GIVES(PETREL_UNKNOWN_SIGNER, petrel_verify(NULL, 0, DATA, file, size, NULL, NULL));
  GIVES(PETREL_CONTENT_CHANGED, petrel_verify(keys, 3, OTHER, file, size, &(petrel_policy){.name = "app"}, NULL));
  for (size_t cut = 0; cut < size; cut++)
    GIVES(PETREL_MALFORMED, petrel_verify(keys, 3, DATA, file, cut, NULL, NULL));

  petrel_trust *trust;
  OK(petrel_trust_from_keys(keys, 3, &trust));
  BAD(petrel_trust_set_links(trust, 0));
  OK(petrel_trust_allow_any_name(trust));
  OK(petrel_trust_check(trust, DATA, file, size, NULL, NULL));
  const petrel_policy other = {.name = "other"};
  GIVES(PETREL_WRONG_NAME, petrel_trust_check(trust, DATA, file, size, &other, NULL));
  petrel_trust_free(trust);
}

static void co_signers(void) {
  petrel_signing_key *second;
  petrel_verifying_key *keys[] = {public_key, NULL};
  OK(petrel_signing_key_generate("ml-dsa-44", 0, &second));
  OK(petrel_signing_key_public(second, &keys[1]));
  FILE *file = fopen("app", "wb");
  REQUIRE(file && fputs("data", file) >= 0 && !fclose(file));

  const petrel_policy both = {.threshold = 2}, named = {.name = "app"};
  uint64_t counter = 0;
  OK(petrel_sign_file(key, "app", &(petrel_claims){.counter = 7}, NULL));
  GIVES(PETREL_CONFLICT, petrel_sign_file(second, "app", &(petrel_claims){.comment = "b"}, NULL));
  OK(petrel_sign_file(second, "app", &(petrel_claims){.counter = 1}, NULL));
  OK(petrel_verify_file(keys, 2, "app", NULL, &both, &counter));
  REQUIRE(counter == 1);

  // Where one signer is enough, the other cannot hold the counter down.
  OK(petrel_verify_file(keys, 2, "app", NULL, NULL, &counter));
  REQUIRE(counter == 7);
  static uint8_t signature[8192];
  REQUIRE((file = fopen("app.pqsig", "rb")));
  size_t size = fread(signature, 1, sizeof signature, file);
  REQUIRE(!fclose(file));
  counter = 0;
  OK(petrel_verify(keys, 2, DATA, signature, size, &named, &counter));
  REQUIRE(counter == 7);

  OK(petrel_sign_file_replacing(second, "app", NULL, NULL));
  GIVES(PETREL_UNKNOWN_SIGNER, petrel_verify_file(keys, 1, "app", NULL, NULL, NULL));
  OK(petrel_verify_file(keys, 2, "app", NULL, NULL, &counter));
  REQUIRE(counter == 0);
  petrel_verifying_key_free(keys[1]);
  petrel_signing_key_free(second);
}

static void require_same(const petrel_verifying_key *other) {
  uint8_t ours[PETREL_FINGERPRINT_BYTES], theirs[PETREL_FINGERPRINT_BYTES];
  OK(petrel_verifying_key_fingerprint(public_key, ours));
  OK(petrel_verifying_key_fingerprint(other, theirs));
  REQUIRE(!memcmp(ours, theirs, sizeof ours));
}

static void raw_keys(void) {
  const char *scheme = petrel_verifying_key_scheme(public_key);
  REQUIRE(!strcmp(scheme, "solmae-512+ed25519"));
  petrel_signing_key *secret;
  petrel_verifying_key *made;
  uint8_t raw[4096];
  size_t size = sizeof raw;
  OK(petrel_verifying_key_to_raw(public_key, raw, &size));
  GIVES(PETREL_MALFORMED, petrel_verifying_key_from_raw(scheme, raw, size - 1, 0, &made));
  GIVES(PETREL_MALFORMED, petrel_verifying_key_parse(raw, size, NULL, 0, &made));
  OK(petrel_verifying_key_from_raw(scheme, raw, size, 0, &made));
  require_same(made);
  petrel_verifying_key_free(made);

  size = sizeof raw;
  OK(petrel_signing_key_to_raw(key, raw, &size));
  OK(petrel_signing_key_from_raw(scheme, raw, size, 0, &secret));
  OK(petrel_signing_key_public(secret, &made));
  require_same(made);
  petrel_verifying_key_free(made);
  petrel_signing_key_free(secret);
}

static void refused_keys(void) {
  petrel_signing_key *secret;
  petrel_verifying_key *made;
  GIVES(PETREL_UNKNOWN_SCHEME, petrel_signing_key_generate("rsa", 0, &secret));
  GIVES(PETREL_UNSUPPORTED, petrel_signing_key_generate("xmss-sha2-10-256", 0, &secret));
  GIVES(PETREL_INSECURE, petrel_signing_key_generate("tachyon-paper-128", 0, &secret));
  BAD(petrel_signing_key_generate("ml-dsa-44", 2, &secret));
  GIVES(PETREL_IO, petrel_signing_key_load("absent.key", NULL, 0, &secret));
  REQUIRE(strstr(petrel_last_error(), "absent.key"));

  OK(petrel_signing_key_save(key, "locked.key", "words"));
  GIVES(PETREL_IO, petrel_signing_key_save(key, "locked.key", NULL));
  GIVES(PETREL_PASSPHRASE_REQUIRED, petrel_signing_key_load("locked.key", NULL, 0, &secret));
  GIVES(PETREL_WRONG_PASSPHRASE, petrel_signing_key_load("locked.key", "word", 0, &secret));
  GIVES(PETREL_MALFORMED, petrel_verifying_key_load("locked.key", NULL, 0, &made));
}

static void *sign_and_fail(void *unused) {
  REQUIRE(!*petrel_last_error());
  uint8_t signature[1024];
  size_t size = sizeof signature;
  OK(petrel_sign_raw(key, DATA, signature, &size));
  OK(petrel_verify_raw(public_key, DATA, signature, size));
  GIVES(PETREL_INVALID_SIGNATURE, petrel_verify_raw(stranger, DATA, signature, size));
  return unused;
}

static void threads_share_keys_but_not_errors(void) {
  BAD(petrel_verify_raw(NULL, DATA, DATA));
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) REQUIRE(!pthread_create(&threads[i], NULL, sign_and_fail, NULL));
  for (int i = 0; i < 4; i++) REQUIRE(!pthread_join(threads[i], NULL));
  REQUIRE(strstr(petrel_last_error(), "null"));
}

int main(void) {
  OK(petrel_signing_key_generate("ml-dsa-44", 0, &key));
  OK(petrel_signing_key_public(key, &stranger));
  petrel_signing_key_free(key);
  OK(petrel_signing_key_generate("solmae-512+ed25519", 0, &key));
  OK(petrel_signing_key_public(key, &public_key));

  null_pointers();
  short_buffers();
  policies();
  co_signers();
  raw_keys();
  refused_keys();
  threads_share_keys_but_not_errors();

  petrel_verifying_key_free(stranger);
  petrel_verifying_key_free(public_key);
  petrel_signing_key_free(key);
  return 0;
}
