/* digest.h: the 128-bit FNV-1a hash, which names what the cache holds. */
#ifndef B2CU_RUN_DIGEST_H
#define B2CU_RUN_DIGEST_H

#include <stddef.h>
#include <stdint.h>

typedef struct Digest {
    uint64_t high, low;
} Digest;

Digest digest_start(void);
/* Both also add the length, so that where one part ends and the next begins counts. NULL differs from "". */
void digest_bytes(Digest *digest, const void *bytes, size_t length);
void digest_string(Digest *digest, const char *string);

#endif
