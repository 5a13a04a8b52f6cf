/* replay.c: runs a target on files, where there is no libFuzzer. */
#include "base/text.h"
#include "target.h"

int main(int count, char **paths)
{
    for (int i = 1; i < count; i++) {
        Arena arena = {0};
        Text text = {.arena = &arena};
        FILE *file = fopen(paths[i], "rb");
        REQUIRE(file);
        for (int byte = getc(file); byte != EOF; byte = getc(file))
            text_append_char(&text, (char)byte);
        fclose(file);
        puts(paths[i]);
        fflush(stdout);
        LLVMFuzzerTestOneInput((const uint8_t *)text_string(&text), text.length);
        arena_release(&arena);
    }
    return count < 2;
}
