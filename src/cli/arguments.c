#include "cli/arguments.h"

#include <stdlib.h>
#include <string.h>

enum { OLDEST_ARCHITECTURE = 75 };

typedef struct Reader {
    Arena *arena;
    const char *const *words; /* those that are left */
    int count;
    const char *problem;
} Reader;

static void advance(Reader *reader, int count)
{
    reader->words += count;
    reader->count -= count;
}

static bool read_flag(Reader *reader, const char *option)
{
    const bool matches = string_equal(reader->words[0], option);
    advance(reader, matches);
    return matches;
}

/* Reads `--long VALUE`, `--long=VALUE`, `-s VALUE` or `-sVALUE`. */
static bool read_value(Reader *reader, const char *option, const char **value)
{
    if (!string_starts_with(reader->words[0], option))
        return false;
    const char *rest = reader->words[0] + strlen(option);
    const bool is_long = option[1] == '-';
    if (is_long && *rest && *rest != '=')
        return false;
    advance(reader, 1);
    *value = *rest ? rest + is_long : "";
    if (!*rest && reader->count > 0) {
        *value = reader->words[0];
        advance(reader, 1);
    }
    if (!**value)
        reader->problem = string_format(reader->arena, "%s needs a value", option);
    return true;
}

static bool read_single_value(Reader *reader, const char *option, const char **value)
{
    const char *earlier = *value;
    if (!read_value(reader, option, value))
        return false;
    if (earlier && !reader->problem && !string_equal(earlier, *value))
        reader->problem = string_format(reader->arena, "%s is given twice: '%s' and '%s'", option, earlier, *value);
    return true;
}

static const char *check_architecture(Arena *arena, const char *name)
{
    const size_t digits = string_starts_with(name, "sm_") ? strspn(name + 3, "0123456789") : 0;
    const char *suffix = digits == 2 || digits == 3 ? name + 3 + digits : NULL;
    if (!string_equal(suffix, "") && !string_equal(suffix, "a") && !string_equal(suffix, "f"))
        return string_format(arena, "--arch takes names such as sm_80 or sm_90a, not '%s'", name);
    if (strtol(name + 3, NULL, 10) < OLDEST_ARCHITECTURE)
        return string_format(arena, "--arch %s is too old: b2cu needs sm_%d or later", name, OLDEST_ARCHITECTURE);
    return NULL;
}

static void add_architectures(Reader *reader, const char *list, StringList *architectures)
{
    while (!reader->problem) {
        const size_t length = strcspn(list, ",");
        const char *name = string_copy(reader->arena, list, length);
        reader->problem = check_architecture(reader->arena, name);
        PUSH(reader->arena, *architectures, name);
        if (!list[length])
            break;
        list += length + 1;
    }
}

static bool read_file_option(Reader *reader, Arguments *arguments)
{
    Request *request = &arguments->request;
    const char *value = NULL;
    if (read_flag(reader, "--help") || read_flag(reader, "-h"))
        arguments->action = ACTION_HELP;
    else if (read_flag(reader, "--version"))
        arguments->action = ACTION_VERSION;
    else if (read_flag(reader, "--cpu-flags"))
        arguments->action = ACTION_CPU_FLAGS;
    else if (read_flag(reader, "--plain"))
        request->plain = true;
    else if (read_flag(reader, "--list"))
        request->list = true;
    else if (read_flag(reader, "--debug"))
        request->front.debug = true;
    else if (read_flag(reader, "--autotune"))
        reader->problem = "--autotune is not supported; choose one config with --config N";
    else if (read_value(reader, "-I", &value))
        PUSH(reader->arena, request->front.include_directories, value);
    else if (read_value(reader, "--arch", &value))
        add_architectures(reader, value, &request->architectures);
    else
        return read_single_value(reader, "-k", &request->front.kernel) ||
               read_single_value(reader, "--kernel", &request->front.kernel) ||
               read_single_value(reader, "-o", &arguments->output) ||
               read_single_value(reader, "--header", &arguments->header) ||
               read_single_value(reader, "--depfile", &arguments->depfile) ||
               read_single_value(reader, "--dump-after", &request->dump_after);
    return true;
}

static void read_option(Reader *reader, Arguments *arguments)
{
    if (read_file_option(reader, arguments))
        return;
    InstanceOptions *options = &arguments->request.front.options;
    const int taken = read_instance_option(reader->arena, options, reader->words, reader->count, &reader->problem);
    if (taken > 0)
        advance(reader, taken);
    else if (taken == 0)
        reader->problem = string_format(reader->arena, "unknown option '%s'", reader->words[0]);
}

static void read_input(Reader *reader, Arguments *arguments)
{
    if (arguments->input)
        reader->problem = string_format(reader->arena, "expected one input file, but found '%s' and '%s'",
                                        arguments->input, reader->words[0]);
    arguments->input = reader->words[0];
    advance(reader, 1);
}

static const char *list_passes(Arena *arena)
{
    Text text = {.arena = arena};
    for (int i = 0; pass_name(i); i++)
        text_format(&text, "%s%s", i ? ", " : "", pass_name(i));
    return text_string(&text);
}

static bool is_pass(const char *name)
{
    for (int i = 0; pass_name(i); i++)
        if (string_equal(pass_name(i), name))
            return true;
    return false;
}

static bool names_file(const char *path)
{
    return path && !string_equal(path, "-");
}

static const char *check_translation(Arena *arena, const Arguments *arguments)
{
    const Request *request = &arguments->request;
    if (request->dump_after && !is_pass(request->dump_after))
        return string_format(arena, "there is no pass '%s'; the passes are %s", request->dump_after,
                             list_passes(arena));
    if (!arguments->input)
        return "no input file; name one, or '-' for standard input";
    if (request->list && request->dump_after)
        return "--list and --dump-after exclude each other";
    if (arguments->header && (request->list || request->dump_after))
        return "--header cannot be used with --list or --dump-after, which make no code";
    if (arguments->depfile && !names_file(arguments->output))
        return "--depfile needs -o FILE, which is the target of its rule";
    return NULL;
}

const char *read_arguments(Arena *arena, Arguments *arguments, const char *const *words, int count)
{
    Reader reader = {.arena = arena, .words = words, .count = count};
    bool options_ended = false;
    while (reader.count > 0 && !reader.problem && arguments->action != ACTION_HELP) {
        if (options_ended || reader.words[0][0] != '-' || !names_file(reader.words[0]))
            read_input(&reader, arguments);
        else if (read_flag(&reader, "--"))
            options_ended = true;
        else
            read_option(&reader, arguments);
    }
    if (reader.problem || arguments->action != ACTION_TRANSLATE)
        return reader.problem;
    return check_translation(arena, arguments);
}

const char *help_text(Arena *arena)
{
    static const char options[] = "Usage: b2cu [OPTIONS] FILE\n"
                                  "\n"
                                  "Translates the Triton kernels in FILE (- for standard input) to CUDA C.\n"
                                  "\n"
                                  "  b2cu add.blk -D BLOCK=1024 --grid 'cdiv(n, BLOCK)' -o add.cu --header add.h\n"
                                  "\n"
                                  "Instance options, which also work in a '# b2cu:' comment above a kernel:\n"
                                  "  --name NAME        prefix of the C symbols (default: the kernel's name)\n"
                                  "  -D NAME=EXPR       fix a parameter or a module-level name to a Python constant\n"
                                  "  -T NAME=TYPE       a parameter's type: i32, fp32, *fp16; *fp16:16 if aligned\n"
                                  "  --dtype TYPE       element type of pointers that have none (default: fp32)\n"
                                  "  --signature LIST   all parameters in order: '*fp32:16, *fp32:16, i32, 1024'\n"
                                  "  --grid X[,Y[,Z]]   the grid, over parameters and constants; adds NAME_run\n"
                                  "  --num-warps N      warps in a program (default: 4)\n"
                                  "  --num-stages N     depth of the load pipeline (default: 3)\n"
                                  "  --config N         use config N of @triton.autotune\n"
                                  "\n"
                                  "File options:\n"
                                  "  -k, --kernel NAME  translate only this kernel\n"
                                  "  -o FILE            write the CUDA here, not to standard output\n"
                                  "  --header FILE      write the C header of the launchers\n"
                                  "  --depfile FILE     write a Makefile rule that names every file read\n"
                                  "  -I DIR             look for imports here, after the file's own folder\n"
                                  "  --arch LIST        target GPUs, such as sm_80,sm_90a (default: sm_75 and later)\n"
                                  "  --plain            one general variant: the shortest text, for reading\n"
                                  "  --debug            keep assert and tl.device_assert\n"
                                  "  --list             list the kernels, their parameters and their instances\n"
                                  "  --dump-after PASS  print the IR after a pass\n"
                                  "  --cpu-flags        print the flags that build a generated file for the CPU\n"
                                  "  -h, --help         print this text\n"
                                  "  --version          print the version\n"
                                  "\n"
                                  "Exit status: 0 done, 1 a fault in the input or in I/O, 2 wrong usage.\n";
    return string_format(arena, "%sPasses: %s.\n", options, list_passes(arena));
}
