/* translate.c: any bytes give CUDA or an error about the input. The input's length chooses the options. */
#include "driver/translate.h"

#include <string.h>

#include "target.h"

/* Only a message counts, not a quoted line of the input, which may hold zero bytes. */
static bool blames_b2cu(const Source *source, const char *diagnostics)
{
    static const char BLAME[] = "internal error";
    for (int i = 0; i < source->length; i++)
        if (strncmp(source->text + i, BLAME, strlen(BLAME)) == 0)
            return false;
    return strstr(diagnostics, BLAME) != NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    const Source *source = source_from_bytes(&arena, "absent/input.blk", data, size);
    Request request = {.front = {.source = source, .debug = size % 2}, .plain = size % 3 == 1};
    request.line_directives = size % 5 == 0;
    if (size % 3 == 2)
        PUSH(&arena, request.architectures, "sm_90a");
    const Translation translation = translate(&arena, &request);
    if (blames_b2cu(source, translation.diagnostics)) {
        fputs(translation.diagnostics, stderr);
        abort();
    }
    if (translation.succeeded)
        REQUIRE(strstr(translation.output, "__global__") && strstr(translation.header, "_launch(") &&
                *emit_json(translation.program) == '{');
    else
        REQUIRE(strstr(translation.diagnostics, "error: "));
    arena_release(&arena);
    return 0;
}
