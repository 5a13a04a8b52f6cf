#include "base/encoding.h"

#include <ctype.h>
#include <string.h>

enum { REPLACEMENT = 0xFFFD, BYTE_ORDER_MARK = 0xFEFF, HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00 };

typedef struct Units {
    size_t bytes;
    bool is_big_endian;
} Units;

void append_utf8(Text *text, uint32_t code)
{
    static const uint32_t marks[] = {0x00, 0xC0, 0xE0, 0xF0};
    const int tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    text_append_char(text, (char)(marks[tail] | code >> 6 * tail));
    for (int i = tail - 1; i >= 0; i--)
        text_append_char(text, (char)(0x80 | (code >> 6 * i & 0x3F)));
}

uint32_t decode_utf8(const char *text, int *length)
{
    const unsigned char lead = (unsigned char)*text;
    *length = 1;
    if (lead < 0x80)
        return lead;
    if (lead < 0xC2 || lead > 0xF4)
        return NOT_UTF8;
    const int tail = 1 + (lead >= 0xE0) + (lead >= 0xF0);
    uint32_t code = lead & (0x3FU >> tail);
    for (int i = 1; i <= tail; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return NOT_UTF8;
        code = code << 6 | (text[i] & 0x3FU);
    }
    *length += tail;
    return code < (tail == 3 ? 0x10000 : tail == 2 ? 0x800 : 0x80) ? NOT_UTF8 : code;
}

void append_printable(Text *text, const char *bytes, int length)
{
    for (int at = 0, size = 0; at < length; at += size) {
        const uint32_t code = decode_utf8(bytes + at, &size);
        const bool is_control = (code < ' ' && code != '\t' && code != '\n') || (code >= 0x7F && code < 0xA0);
        if (is_control || code >= NOT_UTF8)
            text_append_char(text, '?');
        else
            text_append_bytes(text, bytes + at, (size_t)size);
    }
}

/* Zero past the end. */
static uint32_t unit_at(const Text *file, Units units, size_t index)
{
    uint32_t unit = 0;
    for (size_t i = 0; i < units.bytes && (index + 1) * units.bytes <= file->length; i++)
        unit = unit << 8 |
               (unsigned char)file->data[index * units.bytes + (units.is_big_endian ? i : units.bytes - 1 - i)];
    return unit;
}

/* Without a mark, source starts with ASCII, whose other bytes are zero. */
static bool has_units(const Text *file, Units units)
{
    const uint32_t first = unit_at(file, units, 0), second = unit_at(file, units, 1);
    return first == BYTE_ORDER_MARK || (first && second && (first | second) < 0x80);
}

static Text from_units(const Text *file, Units units)
{
    Text text = {.arena = file->arena};
    for (size_t index = 0; index * units.bytes < file->length; index++) {
        uint32_t code = unit_at(file, units, index);
        const uint32_t next = unit_at(file, units, index + 1);
        if (code >> 10 == HIGH_SURROGATE >> 10 && next >> 10 == LOW_SURROGATE >> 10) {
            code = 0x10000 + ((code - HIGH_SURROGATE) << 10) + (next - LOW_SURROGATE);
            index++;
        }
        append_utf8(&text, code >= NOT_UTF8 || code >> 11 == HIGH_SURROGATE >> 11 ? REPLACEMENT : code);
    }
    return text;
}

/* From a comment such as `# -*- coding: Latin-1 -*-` in the first two lines, in lower case and without dashes. */
static const char *declared_encoding(const Text *file)
{
    Text name = {.arena = file->arena};
    const char *at = text_string(file);
    for (int number = 0; number < 2 && !name.length; number++) {
        const char *line = string_copy(file->arena, at, strcspn(at, "\r\n"));
        const char *word = line[strspn(line, " \t\f")] == '#' ? strstr(line, "coding") : NULL;
        word = word ? word + strlen("coding") : "";
        if (*word == ':' || *word == '=')
            for (word += 1 + strspn(word + 1, " \t"); isalnum((unsigned char)*word) || *word == '-' || *word == '_';
                 word++)
                if (isalnum((unsigned char)*word))
                    text_append_char(&name, (char)tolower((unsigned char)*word));
        at += strlen(line);
        at += string_starts_with(at, "\r\n") ? 2 : *at != '\0';
    }
    return text_string(&name);
}

/* Windows-1252 is Latin-1 with letters and punctuation in place of control characters, so it serves for both. */
static Text from_windows_1252(const Text *file)
{
    static const uint16_t additions[32] = {0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021,
                                           0x02C6, 0x2030, 0x0160, 0x2039, 0x0152, 0x008D, 0x017D, 0x008F,
                                           0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022, 0x2013, 0x2014,
                                           0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178};
    Text text = {.arena = file->arena};
    for (size_t at = 0; at < file->length; at++) {
        const unsigned char byte = (unsigned char)file->data[at];
        append_utf8(&text, byte >= 0x80 && byte < 0xA0 ? additions[byte - 0x80] : byte);
    }
    return text;
}

Text text_to_utf8(Text file)
{
    static const Units forms[] = {{4, false}, {4, true}, {2, false}, {2, true}};
    static const char *const western[] = {"latin1", "latin", "l1", "iso88591", "isolatin1", "cp1252", "windows1252"};
    for (int i = 0; i < COUNT_OF(forms); i++)
        if (has_units(&file, forms[i]))
            return from_units(&file, forms[i]);
    const char *declared = declared_encoding(&file);
    for (int i = 0; i < COUNT_OF(western); i++)
        if (string_equal(declared, western[i]))
            return from_windows_1252(&file);
    return file;
}
