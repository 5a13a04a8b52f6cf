/* encoding.h: UTF-8, and the other encodings in which people save source files. */
#ifndef B2CU_BASE_ENCODING_H
#define B2CU_BASE_ENCODING_H

#include <stdint.h>

#include "base/text.h"

enum { NOT_UTF8 = 0x110000 };

void append_utf8(Text *text, uint32_t code);
/* The first character of a NUL-terminated text, and its length. NOT_UTF8 or more for bytes that are no character. */
uint32_t decode_utf8(const char *text, int *length);
/* Converts UTF-16, UTF-32, and Latin-1 or Windows-1252 if a comment declares it as Python has it. All else stays. */
Text text_to_utf8(Text file);
/* Puts '?' for control characters other than tabs and line ends, and for bytes that are not UTF-8. */
void append_printable(Text *text, const char *bytes, int length);

#endif
