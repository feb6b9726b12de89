// The host's calls that the manual of version 0.1.0 shows.

#include "check.h"

static void the_manuals_sample(void) {
#include "sample.inc"
  CHECK(status == PETREL_OK && counter == 7);
}

static void statements(petrel_signing_key *key, petrel_verifying_key *public) {
  const petrel_claims claims = {.name = "app", .purpose = "release", .comment = "a b", .counter = 7};
  petrel_policy policy = {.name = "app", .purpose = "release", .min_counter = 7, .threshold = 1};
  const uint8_t data[] = "data";
  struct buffer signature = {.length = 1};
  uint64_t counter = 0;
  CHECK(petrel_sign(key, data, 4, &claims, signature.bytes, &signature.length) == PETREL_SHORT_BUFFER);
  OK(petrel_sign(key, data, 4, &claims, signature.bytes, &signature.length));
  OK(petrel_verify(&public, 1, data, 4, signature.bytes, signature.length, &policy, &counter));
  CHECK(counter == 7);
  CHECK(petrel_verify(&public, 1, data, 3, signature.bytes, signature.length, &policy, NULL) != PETREL_OK);

  OK(petrel_sign_file(key, "device.pub", &claims, NULL));
  OK(petrel_verify_file(&public, 1, "device.pub", NULL, &policy, NULL));
  policy.min_counter = 8;
  CHECK(petrel_verify_file(&public, 1, "device.pub", NULL, &policy, NULL) != PETREL_OK);
  CHECK(*petrel_last_error() && *petrel_status_message(PETREL_INTERNAL));

  signature.length = sizeof signature.bytes;
  OK(petrel_sign_raw(key, data, 4, signature.bytes, &signature.length));
  OK(petrel_verify_raw(public, data, 4, signature.bytes, signature.length));
  CHECK(petrel_verify_raw(NULL, data, 4, signature.bytes, signature.length) == PETREL_BAD_ARGUMENT);
}

static void a_key_survives_each_form(petrel_signing_key *key, petrel_verifying_key *public) {
  const char *scheme = petrel_verifying_key_scheme(public);
  petrel_signing_key *imported = NULL;
  petrel_verifying_key *copies[3] = {NULL};
  struct buffer raw = {.length = sizeof raw.bytes};
  OK(petrel_signing_key_to_raw(key, raw.bytes, &raw.length));
  OK(petrel_signing_key_from_raw(scheme, raw.bytes, raw.length, 0, &imported));
  OK(petrel_signing_key_save(imported, "copy.key", NULL));
  OK(petrel_signing_key_public(imported, &copies[0]));
  petrel_signing_key_free(imported);

  raw.length = sizeof raw.bytes;
  OK(petrel_verifying_key_to_raw(public, raw.bytes, &raw.length));
  OK(petrel_verifying_key_from_raw(scheme, raw.bytes, raw.length, 0, &copies[1]));
  OK(petrel_verifying_key_save(public, "copy.pub"));
  raw = read_file("copy.pub");
  OK(petrel_verifying_key_parse(raw.bytes, raw.length, NULL, 0, &copies[2]));

  uint8_t expected[32], fingerprint[32];
  OK(petrel_verifying_key_fingerprint(public, expected));
  for (int i = 0; i < 3; i++) {
    OK(petrel_verifying_key_fingerprint(copies[i], fingerprint));
    CHECK(!memcmp(fingerprint, expected, sizeof expected));
    petrel_verifying_key_free(copies[i]);
  }
}

static void new_keys(void) {
  petrel_signing_key *key = NULL;
  uint64_t left = 0;
  CHECK(petrel_scheme_name(0) && !petrel_scheme_name(10000));
  CHECK(petrel_signing_key_generate("tachyon-paper-128", 0, &key) != PETREL_OK);
  OK(petrel_signing_key_generate("tachyon-paper-128", PETREL_ALLOW_INSECURE, &key));
  petrel_signing_key_free(key);
  OK(petrel_signing_key_create("xmss-sha2-10-256", "tree.key", NULL, 0, &key));
  CHECK(petrel_signing_key_signatures_left(key, &left) == PETREL_OK && left == 1024);
  petrel_signing_key_free(key);
}

static void trust_files(void) {
  const char *update = "downloads/app-2.trust";
  OK(petrel_trust_update("app.trust", &update, 1, 0));
  struct buffer file = read_file("app.trust");
  struct buffer data = read_file("app.tar"), signature = read_file("app.tar.pqsig");
  const petrel_policy policy = {.name = "app.tar"};
  petrel_trust *trust = NULL;
  uint64_t counter = 0;
  OK(petrel_trust_parse(file.bytes, file.length, 0, &trust));
  OK(petrel_trust_check(trust, data.bytes, data.length, signature.bytes, signature.length, &policy, &counter));
  CHECK(counter == 7);
  OK(petrel_trust_add_only(trust, "bin"));
  OK(petrel_trust_add_exclude(trust, "*.log"));
  OK(petrel_trust_check_directory(trust, "dist", "dist.manifest", NULL, NULL));
  OK(petrel_trust_set_max_age(trust, 3600));
  OK(petrel_trust_set_time(trust, 1));
  CHECK(petrel_trust_check_file(trust, "app.tar", NULL, &policy, NULL) == PETREL_STALE);
  petrel_trust_free(trust);
}

int main(void) {
  petrel_signing_key *key = NULL;
  petrel_verifying_key *public = NULL;
  OK(petrel_signing_key_load("device.key", NULL, 0, &key));
  OK(petrel_verifying_key_load("device.pub", NULL, 0, &public));
  the_manuals_sample();
  statements(key, public);
  a_key_survives_each_form(key, public);
  new_keys();
  trust_files();
  check_device_calls();
  petrel_signing_key_free(key);
  petrel_verifying_key_free(public);
  return 0;
}
