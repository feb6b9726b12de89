// The C side of the tests between languages. Its exit status is a petrel_status.
//
//   peer schemes
//   peer keygen SCHEME NAME.key NAME.pub
//   peer sign|sign-raw NAME.key FILE SIGNATURE
//   peer verify|verify-raw NAME.pub FILE SIGNATURE

#include <petrel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BROKEN = 99, LARGEST = 1 << 16 };
static uint8_t message[LARGEST], signature[LARGEST];

static void must(petrel_status status) {
  if (status == PETREL_OK) return;
  fprintf(stderr, "%s\n", petrel_last_error());
  exit(status);
}

static size_t read_file(const char *path, uint8_t *buffer) {
  FILE *file = fopen(path, "rb");
  if (!file) exit(BROKEN);
  size_t length = fread(buffer, 1, LARGEST, file);
  if (!feof(file) || fclose(file)) exit(BROKEN);
  return length;
}

int main(int argc, char **argv) {
  if (argc == 2 && !strcmp(argv[1], "schemes")) {
    for (size_t index = 0; petrel_scheme_name(index); index++) puts(petrel_scheme_name(index));
    return 0;
  }
  if (argc != 5) return BROKEN;
  const char *verb = argv[1];
  const uint32_t flags = PETREL_ALLOW_INSECURE;
  petrel_signing_key *key = NULL;
  petrel_verifying_key *public_key = NULL;
  if (strstr(verb, "sign")) must(petrel_signing_key_load(argv[2], NULL, flags, &key));
  if (strstr(verb, "verify")) must(petrel_verifying_key_load(argv[2], NULL, flags, &public_key));

  if (!strcmp(verb, "keygen")) {
    must(petrel_signing_key_create(argv[2], argv[3], NULL, flags, &key));
    must(petrel_signing_key_public(key, &public_key));
    must(petrel_verifying_key_save(public_key, argv[4]));
  } else if (!strcmp(verb, "sign")) {
    must(petrel_sign_file(key, argv[3], NULL, argv[4]));
  } else if (!strcmp(verb, "sign-raw")) {
    size_t size = sizeof signature;
    must(petrel_sign_raw(key, message, read_file(argv[3], message), signature, &size));
    FILE *file = fopen(argv[4], "wb");
    if (!file || fwrite(signature, 1, size, file) != size || fclose(file)) return BROKEN;
  } else if (!strcmp(verb, "verify")) {
    must(petrel_verify_file(&public_key, 1, argv[3], argv[4], NULL, NULL));
  } else if (!strcmp(verb, "verify-raw")) {
    size_t length = read_file(argv[3], message);
    must(petrel_verify_raw(public_key, message, length, signature, read_file(argv[4], signature)));
  } else {
    return BROKEN;
  }
  petrel_signing_key_free(key);
  petrel_verifying_key_free(public_key);
  return 0;
}
