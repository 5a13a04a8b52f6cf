#include "run/digest.h"

#include <string.h>

Digest digest_start(void)
{
    return (Digest){0x6c62272e07bb0142, 0x62b821756295c58d};
}

/* The prime is 2^88 + FACTOR. */
static void add_byte(Digest *digest, unsigned char byte)
{
    enum { FACTOR = 0x13b };
    const uint64_t low = digest->low ^ byte;
    const uint64_t carry = ((low >> 32) * FACTOR + ((low & UINT32_MAX) * FACTOR >> 32)) >> 32;
    *digest = (Digest){digest->high * FACTOR + carry + (low << 24), low * FACTOR};
}

void digest_bytes(Digest *digest, const void *bytes, size_t length)
{
    for (int shift = 0; shift < 64; shift += 8)
        add_byte(digest, (unsigned char)((uint64_t)length >> shift));
    for (size_t i = 0; i < length; i++)
        add_byte(digest, ((const unsigned char *)bytes)[i]);
}

void digest_string(Digest *digest, const char *string)
{
    digest_bytes(digest, string, string ? strlen(string) + 1 : 0);
}
