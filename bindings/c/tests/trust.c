// Checks a release under a trust file, and exits with the status.
//   trust check TRUST FILE SIGNATURE [MAX_AGE NOW]     requires the name "file", and prints the agreed counter
//   trust directory TRUST DIR MANIFEST ONLY EXCLUDE
//   trust update TRUST NEXT...

#include <assert.h>
#include <inttypes.h>
#include <petrel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint8_t buffers[3][1 << 16];

static size_t slurp(const char *path, uint8_t *buffer) {
    FILE *file = fopen(path, "rb");
    assert(file);
    size_t length = fread(buffer, 1, sizeof buffers[0], file);
    fclose(file);
    return length;
}

int main(int count, char **words) {
    if (strcmp(words[1], "update") == 0) {
        return petrel_trust_update(words[2], (const char *const *)words + 3, (size_t)count - 3, 0);
    }
    petrel_trust *loaded, *parsed;
    assert(petrel_trust_load(words[2], 0, &loaded) == PETREL_OK);
    assert(petrel_trust_parse(buffers[0], slurp(words[2], buffers[0]), 0, &parsed) == PETREL_OK);
    assert(petrel_trust_set_time(NULL, 0) == PETREL_BAD_ARGUMENT);
    assert(petrel_trust_add_exclude(loaded, "[") == PETREL_BAD_ARGUMENT);

    uint64_t counter = 0, again = 0;
    petrel_status status;
    if (strcmp(words[1], "directory") == 0) {
        assert(petrel_trust_add_only(loaded, words[5]) == PETREL_OK);
        assert(petrel_trust_add_exclude(loaded, words[6]) == PETREL_OK);
        status = petrel_trust_check_directory(loaded, words[3], words[4], NULL, &counter);
    } else {
        for (int i = 0; i < 2 && count == 7; i++) {
            assert(petrel_trust_set_max_age(i ? loaded : parsed, strtoull(words[5], NULL, 10)) == PETREL_OK);
            assert(petrel_trust_set_time(i ? loaded : parsed, strtoull(words[6], NULL, 10)) == PETREL_OK);
        }
        const petrel_policy policy = {.name = "file"};
        status = petrel_trust_check_file(loaded, words[3], words[4], &policy, &counter);
        size_t content_len = slurp(words[3], buffers[1]), signature_len = slurp(words[4], buffers[2]);
        assert(petrel_trust_check(parsed, buffers[1], content_len, buffers[2], signature_len, &policy, &again) == status);
        assert(again == counter);
    }
    printf("%" PRIu64 "\n", counter);
    petrel_trust_free(loaded);
    petrel_trust_free(parsed);
    return status;
}
