/* json.c: prints the description of each instance for binding generators; docs/launchers.md lists the fields. */
#include "emit/launcher.h"
#include "emit/needs.h"
#include "emit/tuner.h"

/* Raised only when a field goes away or changes its meaning. */
enum { FORMAT = 1 };

/* Reads one character. A byte that starts none gives U+FFFD. */
static uint32_t next_character(const unsigned char **at)
{
    const unsigned char first = *(*at)++;
    const int more = first < 0xC2 || first > 0xF4 ? 0 : first < 0xE0 ? 1 : first < 0xF0 ? 2 : 3;
    if (!more)
        return first < 0x80 ? first : 0xFFFD;
    uint32_t code = first & (0x3F >> more);
    for (int i = 0; i < more; i++) {
        if ((**at & 0xC0) != 0x80)
            return 0xFFFD;
        code = code << 6 | (*(*at)++ & 0x3F);
    }
    return code <= 0x10FFFF ? code : 0xFFFD;
}

/* In ASCII, so that no file name or constant can make the document invalid. */
static const char *quoted(Arena *arena, const char *string)
{
    Text text = {.arena = arena};
    for (const unsigned char *at = (const unsigned char *)string; *at;) {
        const uint32_t code = next_character(&at);
        if (code > 0xFFFF)
            text_format(&text, "\\u%04x\\u%04x", 0xD800 + ((code - 0x10000) >> 10), 0xDC00 + (code & 0x3FF));
        else if (code < ' ' || code > '~')
            text_format(&text, "\\u%04x", code);
        else
            text_format(&text, "%s%c", code == '"' || code == '\\' ? "\\" : "", (char)code);
    }
    return string_format(arena, "\"%s\"", text_string(&text));
}

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

static const char *comma(int index)
{
    return index ? "," : "";
}

static const char *constant_value(Arena *arena, const FixedParameter *fixed)
{
    if (string_equal(fixed->text, "True") || string_equal(fixed->text, "False"))
        return truth(fixed->text[0] == 'T');
    if (string_equal(fixed->text, "None"))
        return "null";
    return fixed->c_text ? fixed->text : quoted(arena, fixed->text);
}

/* The fields that depend on the config, each after `gap`. */
static void append_config(Text *text, const Launcher *launcher, const char *gap)
{
    const Instance *instance = launcher->instance;
    text_format(text, "\"config\": %s,%s\"constants\": {",
                instance->config_text ? string_format(text->arena, "%d", instance->config) : "null", gap);
    for (int i = 0; i < instance->fixed.count; i++)
        text_format(text, "%s%s: %s", i ? ", " : "", quoted(text->arena, instance->fixed.items[i].name),
                    constant_value(text->arena, &instance->fixed.items[i]));
    const Needs needs = launcher_needs(launcher);
    text_format(text, "},%s\"threads\": %d,%s\"shared_bytes\": %d,%s\"least_shared_bytes\": %d,%s\"hopper\": %s", gap,
                needs.threads, gap, needs.shared_bytes, gap, needs.least_shared_bytes, gap, truth(needs.has_hopper));
}

static void append_parameters(Text *text, const Launcher *launcher)
{
    Arena *arena = text->arena;
    const Launcher widest = with_tuner_parameters(arena, *launcher);
    text_append(text, "      \"parameters\": [");
    for (int i = 0; i < launcher->instance->parameters.count; i++) {
        const Parameter *parameter = &launcher->instance->parameters.items[i];
        const char *c_type = widest.parameters[i]->type;
        text_format(text,
                    "%s\n        {\"name\": %s, \"type\": \"%s\", \"c_type\": \"%s\", \"written\": %s, "
                    "\"multiple_of_16\": %s, \"inferred\": %s}",
                    comma(i), quoted(arena, parameter->name), type_text(arena, parameter->type), c_type,
                    truth(parameter->type.is_pointer && !string_starts_with(c_type, "const ")),
                    truth(parameter->is_promised_multiple_of_16), truth(parameter->is_inferred));
    }
    text_append(text, "\n      ],\n");
}

static void append_instance(Text *text, const Launcher *launcher)
{
    Arena *arena = text->arena;
    const Instance *instance = launcher->instance;
    text_format(text, "\n    {\n      \"name\": \"%s\",\n      \"kernel\": %s,\n      \"symbols\": {", instance->name,
                quoted(arena, instance->kernel_name));
    for (Entry entry = 0; entry < NUM_ENTRIES; entry++)
        if (has_entry(instance, entry))
            text_format(text, "%s\"%s\": \"%s\"", entry ? ", " : "", entry_suffix(entry),
                        entry_name(arena, instance, entry));
    text_append(text, "},\n");
    append_parameters(text, launcher);
    text_append(text, "      ");
    append_config(text, launcher, "\n      ");
    text_append(text, ",\n      \"configs\": [");
    for (int i = 0; i < launcher->configs.count; i++) {
        text_format(text, "%s\n        {", comma(i));
        append_config(text, &launcher->configs.items[i], " ");
        text_append(text, "}");
    }
    text_format(text, "%s]\n    }", launcher->configs.count ? "\n      " : "");
}

const char *emit_json(const Program *program)
{
    Text text = {.arena = program->arena};
    text_format(&text, "{\n  \"format\": %d,\n  \"source\": %s,\n  \"instances\": [", FORMAT,
                quoted(program->arena, source_name(program)));
    for (int i = 0; i < program->launchers.count; i++) {
        text_append(&text, comma(i));
        append_instance(&text, &program->launchers.items[i]);
    }
    text_append(&text, "\n  ]\n}\n");
    return text_string(&text);
}
