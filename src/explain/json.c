#include "explain/json.h"

#include <inttypes.h>
#include <string.h>

static void begin_item(Text *json, const char *key)
{
    if (json->length && !strchr("{[", json->data[json->length - 1]))
        text_append_char(json, ',');
    if (key)
        text_format(json, "\"%s\":", key);
}

void json_open(Text *json, const char *key, char bracket)
{
    begin_item(json, key);
    text_append_char(json, bracket);
}

void json_close(Text *json, char bracket)
{
    text_append_char(json, bracket);
}

void json_number(Text *json, const char *key, int64_t number)
{
    begin_item(json, key);
    text_format(json, "%" PRId64, number);
}

void json_string(Text *json, const char *key, const char *string)
{
    begin_item(json, key);
    if (!string) {
        text_append(json, "null");
        return;
    }
    text_append_char(json, '"');
    for (const char *at = string; *at; at++) {
        /* Only a `<` can end the script element, or start a comment in it. */
        if (*at == '\n')
            text_append(json, "\\n");
        else if ((unsigned char)*at < ' ' || strchr("\"\\<", *at))
            text_format(json, "\\u%04x", (unsigned)*at);
        else
            text_append_char(json, *at);
    }
    text_append_char(json, '"');
}

void json_strings(Text *json, const char *key, const StringList *strings)
{
    json_open(json, key, '[');
    for (int i = 0; i < strings->count; i++)
        json_string(json, NULL, strings->items[i]);
    json_close(json, ']');
}
