// Makes a key, signs a file and verifies it. It writes release.key, release.pub and FILE.pqsig.
//
//   cc host.c $(pkg-config --cflags --libs petrel) -o host && ./host solmae-512+ed25519 FILE

#include <inttypes.h>
#include <petrel.h>
#include <stdio.h>

static petrel_status publish(const char *scheme, const char *file) {
  petrel_signing_key *key = NULL;
  petrel_verifying_key *public_key = NULL;
  const petrel_claims claims = {.purpose = "release", .counter = 7};

  // A real key wants a passphrase in place of the first NULL.
  petrel_status status = petrel_signing_key_create(scheme, "release.key", NULL, 0, &key);
  if (status == PETREL_OK) status = petrel_signing_key_public(key, &public_key);
  if (status == PETREL_OK) status = petrel_verifying_key_save(public_key, "release.pub");
  if (status == PETREL_OK) status = petrel_sign_file(key, file, &claims, NULL);

  petrel_verifying_key_free(public_key);
  petrel_signing_key_free(key);
  return status;
}

static petrel_status check(const char *file, uint64_t *counter) {
  petrel_trust *trust = NULL;
  const petrel_policy policy = {.purpose = "release", .min_counter = 7};

  // A trust file could stand in place of the public key.
  petrel_status status = petrel_trust_load("release.pub", 0, &trust);
  if (status == PETREL_OK) status = petrel_trust_check_file(trust, file, NULL, &policy, counter);

  petrel_trust_free(trust);
  return status;
}

int main(int argc, char **argv) {
  if (argc != 3) {
    fputs("usage: host SCHEME FILE\n", stderr);
    return 2;
  }
  uint64_t counter = 0;
  if (publish(argv[1], argv[2]) != PETREL_OK || check(argv[2], &counter) != PETREL_OK) {
    fprintf(stderr, "%s\n", petrel_last_error());
    return 1;
  }
  printf("%s is release %" PRIu64 "\n", argv[2], counter);
  return 0;
}
