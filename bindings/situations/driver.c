// Makes one call of run.py with the C library.

#include <inttypes.h>
#include <petrel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const KINDS[] = {
    [PETREL_WRONG_NAME] = "WrongName",   [PETREL_CONTENT_CHANGED] = "ContentChanged",
    [PETREL_KEY_RETIRED] = "KeyRetired", [PETREL_BAD_UPDATE] = "BadUpdate",
    [PETREL_CONFLICT] = "Conflict",      [PETREL_BAD_ARGUMENT] = "Argument",
    [PETREL_MALFORMED] = "Malformed",    [PETREL_WRONG_PROJECT] = "WrongProject",
    [PETREL_STALE] = "Stale",            [PETREL_COUNTER_TOO_LOW] = "CounterTooLow",
    [PETREL_KEY_REVOKED] = "KeyRevoked", [PETREL_UNKNOWN_SIGNER] = "UnknownSigner",
    [PETREL_INTERNAL] = "System",
};

enum { LARGEST = 1 << 16 };

static size_t read_file(const char *name, const char *suffix, uint8_t *buffer) {
  char path[256];
  snprintf(path, sizeof path, "%s%s", name, suffix);
  FILE *file = fopen(path, "rb");
  if (!file) abort();
  size_t length = fread(buffer, 1, LARGEST, file);
  fclose(file);
  return length;
}

static petrel_status check(const char *verb, const char *const *paths, uint64_t *counter) {
  static uint8_t content[LARGEST], signature[LARGEST];
  petrel_trust *trust = NULL;
  petrel_status status = petrel_trust_load(paths[0], 0, &trust);
  if (status != PETREL_OK) return status;
  if (!strcmp(verb, "verify-file")) {
    status = petrel_trust_check_file(trust, paths[1], NULL, NULL, counter);
  } else if (!strcmp(verb, "verify-download")) {
    status = petrel_trust_check_file(trust, paths[1], paths[2], NULL, counter);
  } else if (!strcmp(verb, "verify-directory")) {
    status = petrel_trust_check_directory(trust, paths[1], paths[2], NULL, counter);
  } else {
    size_t content_len = read_file(paths[1], "", content);
    size_t signature_len = read_file(paths[1], ".pqsig", signature);
    status = petrel_trust_check(trust, content, content_len, signature, signature_len, NULL, counter);
  }
  petrel_trust_free(trust);
  return status;
}

static petrel_status install(const char *const *paths, size_t count, uint64_t *counter) {
  petrel_updater *updater = NULL;
  petrel_status status = petrel_updater_open(paths[0], "seen", &updater);
  if (status == PETREL_OK) status = petrel_updater_follow(updater, paths + 3, count - 3);
  if (status == PETREL_OK) status = petrel_updater_verify(updater, paths[1], paths[2], NULL, counter);
  petrel_updater_free(updater);
  return status;
}

static bool approve(void *context, const petrel_release *release) {
  (void)context, (void)release;
  return true;
}

static petrel_status sign(const char *verb, const char *const *paths) {
  petrel_signing_key *key = NULL;
  petrel_trust *trust = NULL;
  petrel_status status = petrel_signing_key_load(paths[0], NULL, 0, &key);
  if (status == PETREL_OK && paths[2]) status = petrel_trust_load(paths[2], 0, &trust);
  if (status == PETREL_OK) {
    status = !strcmp(verb, "sign-file")    ? petrel_sign_file(key, paths[1], NULL, NULL)
             : !strcmp(verb, "sign-under") ? petrel_trust_sign_file(trust, key, paths[1], NULL, NULL, NULL)
                                           : petrel_trust_cosign(trust, key, paths[1], approve, NULL, NULL);
  }
  petrel_trust_free(trust);
  petrel_signing_key_free(key);
  return status;
}

int main(int count, char **words) {
  const char *verb = words[1], *const *paths = (const char *const *)words + 2;
  uint64_t counter = 0;
  const bool installs = !strcmp(verb, "install"), verifies = installs || strstr(verb, "verify") == verb;
  petrel_status status = installs                  ? install(paths, (size_t)count - 2, &counter)
                         : verifies                ? check(verb, paths, &counter)
                         : !strcmp(verb, "update") ? petrel_trust_update(paths[0], paths + 1, (size_t)count - 3, 0)
                                                   : sign(verb, paths);
  if (status != PETREL_OK) printf("%s %s\n", KINDS[status] ? KINDS[status] : "Other", petrel_last_error());
  else if (verifies) printf("Valid %" PRIu64 "\n", counter);
  else puts("Valid");
  return 0;
}
