// Signs, co-signs and updates under the files that test_trust_files.py has made, and prints what a
// co-signer is shown. Of the owners a, b and c, two must sign. `next` retires c, and a has signed `list`.

#include <assert.h>
#include <inttypes.h>
#include <petrel.h>
#include <stdio.h>
#include <string.h>

#define GIVES(status, call) assert((call) == (status))
#define OK(call) GIVES(PETREL_OK, call)

static bool show(void *answer, const petrel_release *release) {
  printf("%.*s %s %" PRIu64 " %s ", (int)release->name_len, release->name, release->purpose, release->counter,
         release->digest_algorithm);
  for (size_t i = 0; i < release->digest_len; i++) printf("%02x", release->digest[i]);
  printf("\n%.*s", (int)release->length, release->list);
  return *(bool *)answer;
}

static void rules(petrel_trust *first) {
  petrel_trust *next, *plain;
  petrel_project project;
  OK(petrel_trust_project(first, &project));
  assert(!strcmp(project.name, "app") && project.requires_project && project.version == 1 && project.threshold == 2);
  assert(project.expires == UINT64_MAX && project.max_age == UINT64_MAX && project.min_counter == 0);
  OK(petrel_trust_load("next", 0, &next));
  OK(petrel_trust_project(next, &project));
  assert(project.expires == 7258118400 && project.max_age == 90 * 86400 && project.min_counter == 5);
  OK(petrel_trust_load("a.pub", 0, &plain));
  GIVES(PETREL_BAD_ARGUMENT, petrel_trust_project(plain, &project));
  GIVES(PETREL_BAD_ARGUMENT, petrel_trust_project(next, NULL));
  petrel_trust_free(next);
  petrel_trust_free(plain);
}

static void signing(petrel_trust *trust, petrel_signing_key *key) {
  const petrel_claims claims = {.counter = 7};
  const uint8_t *data = (const uint8_t *)"data";
  uint8_t signature[4096];
  size_t length = sizeof signature;
  OK(petrel_sign(key, data, 4, &claims, signature, &length));
  GIVES(PETREL_WRONG_PROJECT, petrel_trust_check(trust, data, 4, signature, length, NULL, NULL));
  length = sizeof signature;
  GIVES(PETREL_BAD_ARGUMENT, petrel_trust_sign(trust, key, data, 4, NULL, signature, &length));
  OK(petrel_trust_sign(trust, key, data, 4, &claims, signature, &length));
  GIVES(PETREL_TOO_FEW_SIGNERS, petrel_trust_check(trust, data, 4, signature, length, NULL, NULL));

  petrel_quorum quorum;
  GIVES(PETREL_BAD_ARGUMENT, petrel_trust_sign_file(NULL, key, "dist/bin/app", &claims, "alone", &quorum));
  OK(petrel_trust_sign_file(trust, key, "dist/bin/app", &claims, "alone", &quorum));
  assert(quorum.signers == 1 && quorum.needed == 1 && quorum.could_sign == 2);

  GIVES(PETREL_BAD_ARGUMENT, petrel_trust_cosign(trust, key, "list", NULL, NULL, &quorum));
  GIVES(PETREL_DECLINED, petrel_trust_cosign(trust, key, "list", show, &(bool){false}, &quorum));
  GIVES(PETREL_TOO_FEW_SIGNERS, petrel_trust_check_file(trust, "dist/bin/app", "list", NULL, NULL));
  OK(petrel_trust_cosign(trust, key, "list", show, &(bool){true}, &quorum));
  assert(quorum.signers == 2 && quorum.needed == 0 && quorum.could_sign == 1);
}

static void updating(void) {
  petrel_updater *updater;
  const char *updates[] = {"next", "absent"};
  uint64_t counter = 0;
  GIVES(PETREL_BAD_ARGUMENT, petrel_updater_open("trust", NULL, &updater));
  assert(petrel_updater_trust_version(updater) == 0);
  OK(petrel_updater_open("trust", "seen", &updater));
  assert(petrel_updater_trust_version(updater) == 1);
  GIVES(PETREL_IO, petrel_updater_follow(updater, updates, 2));
  assert(petrel_updater_trust_version(updater) == 2);
  const petrel_policy newer = {.min_counter = 9};
  GIVES(PETREL_COUNTER_TOO_LOW, petrel_updater_verify(updater, "dist/bin/app", "list", &newer, &counter));
  OK(petrel_updater_verify(updater, "dist/bin/app", "list", NULL, &counter));
  assert(counter == 8);
  petrel_updater_free(updater);
}

// `file` has the counter 7, and `list` the counter 8.
static void counting(petrel_trust *trust) {
  OK(petrel_trust_set_counter_file(trust, "counted"));
  OK(petrel_trust_check_file(trust, "file", NULL, NULL, NULL));
  OK(petrel_trust_check_directory(trust, "dist", "list", NULL, NULL));
  GIVES(PETREL_COUNTER_TOO_LOW, petrel_trust_check_file(trust, "file", NULL, NULL, NULL));
}

int main(void) {
  petrel_trust *trust;
  petrel_signing_key *key;
  OK(petrel_trust_load("trust", 0, &trust));
  OK(petrel_signing_key_load("b.key", NULL, 0, &key));
  rules(trust);
  signing(trust, key);
  updating();
  counting(trust);
  petrel_signing_key_free(key);
  petrel_trust_free(trust);
  return 0;
}
