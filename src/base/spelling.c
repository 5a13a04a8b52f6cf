#include "base/spelling.h"

#include <ctype.h>
#include <string.h>

#include "base/bits.h"

enum { MAX_EDITS = 2, LETTERS_FOR_EACH_EDIT = 3 };

static bool same_letter(char left, char right)
{
    return tolower((unsigned char)left) == tolower((unsigned char)right);
}

/* Swapping neighbours is one edit. The result is exact only up to the limit. */
static int edit_distance(const char *left, const char *right, int limit)
{
    while (*left && same_letter(*left, *right)) {
        left++;
        right++;
    }
    if (!*left || !*right || limit == 0)
        return maximum((int)strlen(left), (int)strlen(right));
    int least = edit_distance(left + 1, right + 1, limit - 1);
    least = minimum(least, edit_distance(left + 1, right, limit - 1));
    least = minimum(least, edit_distance(left, right + 1, limit - 1));
    if (same_letter(left[0], right[1]) && same_letter(left[1], right[0]))
        least = minimum(least, edit_distance(left + 2, right + 2, limit - 1));
    return least + 1;
}

void consider_spelling(Spelling *spelling, const char *candidate)
{
    const int limit = minimum((int)strlen(spelling->written) / LETTERS_FOR_EACH_EDIT, MAX_EDITS);
    const int distance = edit_distance(spelling->written, candidate, limit);
    const bool is_nearer = !spelling->nearest || distance < spelling->distance ||
                           (distance == spelling->distance && strlen(candidate) > strlen(spelling->nearest));
    if (distance <= limit && is_nearer && strcmp(spelling->written, candidate) != 0)
        *spelling = (Spelling){spelling->written, candidate, distance};
}
