/* json.h: writes JSON that is also safe inside an HTML script element. It puts in the commas itself. */
#ifndef B2CU_EXPLAIN_JSON_H
#define B2CU_EXPLAIN_JSON_H

#include <stdint.h>

#include "base/text.h"

/* `key` is NULL inside a list. A bracket is '{' or '[' to open, and '}' or ']' to close. */
void json_open(Text *json, const char *key, char bracket);
void json_close(Text *json, char bracket);
void json_number(Text *json, const char *key, int64_t number);
/* NULL gives null. */
void json_string(Text *json, const char *key, const char *string);
void json_strings(Text *json, const char *key, const StringList *strings);

#endif
