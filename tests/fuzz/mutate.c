/* mutate.c: changes to whole words and lines, which get past the parser far more often than changes to bytes. */
#include <ctype.h>
#include <string.h>

#include "../random/dice.h"
#include "front/builtins/builtins.h"
#include "target.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

typedef struct Piece {
    int begin, end;
} Piece;

static const char OPERANDS[] =
    "0 1 2 3 4 8 16 32 64 128 256 1024 65536 1048576 -1 2147483647 4294967296 9223372036854775807 -9223372036854775808 "
    "0.0 0.5 1e40 float('nan') True False None () (1,) (16,16) [2,4,8] '' 'ieee' tl.int1 tl.int8 tl.uint8 tl.int16 "
    "tl.int32 tl.uint32 tl.int64 tl.uint64 tl.float8e4nv tl.float8e5 tl.float16 tl.bfloat16 tl.float32 tl.float64 "
    "tl.arange(0,1) tl.arange(0,16) tl.arange(0,64)[:,None] tl.program_id(0) tl.zeros((16,16),tl.float16)";
/* Each goes around a word, which stands at the @. */
static const char WRAPPERS[] =
    "@[:,None] @[None,:] @[None] @.T @.dtype @.shape @.to(tl.int1) @.to(tl.int8) @.to(tl.int64) @.to(tl.uint32) "
    "@.to(tl.float16) @.to(tl.float64) @.to(tl.float8e5) (-@) (~@) (@//3) (@%5) (@<<2) (@>>1) (@*0) (@*2) (@+1) (@<7) "
    "(@&3) (@^1) (@/2) (@,) tl.sum(@) tl.max(@,0) tl.cumsum(@,0) tl.flip(@) tl.sort(@) tl.ravel(@) tl.load(@)";

static bool is_in_word(int byte)
{
    return isalnum(byte) || byte == '_' || byte == '.';
}

static bool is_in_line(int byte)
{
    return byte != '\n';
}

static bool is_not_space(int byte)
{
    return byte != ' ';
}

static Piece random_piece(Dice *dice, const char *text, size_t size, bool (*belongs)(int byte))
{
    Piece piece = {between(dice, 0, (int)size), 0};
    while (piece.begin < (int)size && !belongs((unsigned char)text[piece.begin]))
        piece.begin++;
    for (piece.end = piece.begin; piece.end < (int)size && belongs((unsigned char)text[piece.end]);)
        piece.end++;
    while (piece.begin > 0 && belongs((unsigned char)text[piece.begin - 1]))
        piece.begin--;
    return piece;
}

static const char *text_of(Arena *arena, const char *text, Piece piece)
{
    return string_copy(arena, text + piece.begin, (size_t)(piece.end - piece.begin));
}

static const char *random_entry(Arena *arena, Dice *dice, const char *list)
{
    return text_of(arena, list, random_piece(dice, list, strlen(list), is_not_space));
}

static const char *other_word(Arena *arena, Dice *dice, const char *text, size_t size, Piece word)
{
    if (word.end < (int)size && text[word.end] == '(') {
        int count = 0;
        while (builtins[count].name)
            count++;
        return builtins[between(dice, 0, count - 1)].name;
    }
    if (chance(dice, 35))
        return random_entry(arena, dice, OPERANDS);
    if (chance(dice, 50))
        return text_of(arena, text, random_piece(dice, text, size, is_in_word));
    const char *wrapper = random_entry(arena, dice, WRAPPERS);
    const int before = (int)strcspn(wrapper, "@");
    return string_format(arena, "%.*s%s%s", before, wrapper, text_of(arena, text, word), wrapper + before + 1);
}

static const char *other_lines(Arena *arena, Dice *dice, const char *text, size_t size, Piece piece)
{
    static const char *const headers[] = {"if tl.program_id(0) > 1:", "for _i in range(tl.program_id(1)):",
                                          "for _i in tl.static_range(3):", "while tl.program_id(2) > 0:"};
    const char *line = text_of(arena, text, piece);
    const char *other = text_of(arena, text, random_piece(dice, text, size, is_in_line));
    const int margin = (int)strspn(line, " ");
    if (chance(dice, 25))
        return "";
    if (chance(dice, 40))
        return string_format(arena, "%*s%s\n    %s", margin, "", headers[between(dice, 0, COUNT_OF(headers) - 1)],
                             line);
    return string_format(arena, "%s\n%*s%s", line, margin, "", other + strspn(other, " "));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    Dice dice = {scramble(seed)};
    if (chance(&dice, 25))
        return LLVMFuzzerMutate(data, size, max_size);
    Arena arena = {0};
    const char *text = (const char *)data;
    const bool is_word = chance(&dice, 75);
    const Piece piece = random_piece(&dice, text, size, is_word ? is_in_word : is_in_line);
    const char *replacement = (is_word ? other_word : other_lines)(&arena, &dice, text, size, piece);
    Text changed = {.arena = &arena};
    text_append_bytes(&changed, text, (size_t)piece.begin);
    text_append(&changed, replacement);
    text_append_bytes(&changed, text + piece.end, size - (size_t)piece.end);
    if (changed.length <= max_size) {
        size = changed.length;
        memcpy(data, changed.data, size);
    }
    arena_release(&arena);
    return size;
}
