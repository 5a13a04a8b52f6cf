/* names.c: give each variable a C name. The source's names come first; ours step aside for them. */
#include <ctype.h>
#include <string.h>

#include "thread/tidy.h"

/* Keywords, and the macros, types and built-in variables that a generated file sees. */
static const char TAKEN[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class"
    " compl concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype"
    " default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int"
    " long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch"
    " template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void"
    " volatile wchar_t while xor xor_eq main errno linux unix i386 stdin stdout stderr assert offsetof complex"
    " imaginary noreturn math_errhandling NULL NAN INFINITY EOF BUFSIZ MAXFLOAT NZERO NDEBUG BIG_ENDIAN LITTLE_ENDIAN"
    " PDP_ENDIAN BYTE_ORDER NFDBITS CLOCKS_PER_SEC MAX_INPUT MAX_CANON PIPE_BUF CHAR_BIT WORD_BIT LONG_BIT L_tmpnam"
    " L_ctermid L_cuserid P_tmpdir WNOHANG WUNTRACED WSTOPPED WEXITED WCONTINUED WNOWAIT M_E M_LOG2E M_LOG10E M_LN2"
    " M_LN10 M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2 M_SQRT1_2 SNAN SNANF SNANL threadIdx blockIdx"
    " blockDim gridDim warpSize dim3 shared_memory int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t"
    " uintptr_t size_t ";

/* The families of the C library's and CUDA's macros. */
static const char *const TAKEN_PREFIXES[] = {
    "cuda",  "CUDA",   "CU_",  "FP_",  "FLT_", "DBL_",    "LDBL_", "HUGE_", "EXIT_", "SEEK_", "CLOCK_",
    "TIME_", "TIMER_", "STA_", "ADJ_", "MOD_", "RENAME_", "FD_",   "BC_",   "NL_",   "MATH_", "PTHREAD_"};
static const char *const LIMITS[] = {"_MAX", "_MIN", "_WIDTH"};
static const char LIMITED[] =
    " INT UINT INT8 INT16 INT32 INT64 UINT8 UINT16 UINT32 UINT64 INTMAX UINTMAX INTPTR UINTPTR LONG ULONG LLONG ULLONG"
    " LONG_LONG ULONG_LONG SHRT USHRT CHAR SCHAR UCHAR WCHAR WINT SIZE SSIZE PTRDIFF RAND TMP FILENAME FOPEN NAME PATH"
    " LINE IOV BOOL MB_CUR MB_LEN NGROUPS RTSIG SEM_VALUE RE_DUP ";

static bool is_listed(const char *list, const char *word, size_t length)
{
    for (const char *at = length ? strchr(list, word[0]) : NULL; at; at = strchr(at + 1, word[0]))
        if (at > list && at[-1] == ' ' && strncmp(at, word, length) == 0 && at[length] == ' ')
            return true;
    return false;
}

static bool is_taken(const char *name, const Map *reserved)
{
    for (int i = 0; i < COUNT_OF(TAKEN_PREFIXES); i++)
        if (string_starts_with(name, TAKEN_PREFIXES[i]))
            return true;
    for (int i = 0; i < COUNT_OF(LIMITS); i++)
        if (string_ends_with(name, LIMITS[i]) && is_listed(LIMITED, name, strlen(name) - strlen(LIMITS[i])))
            return true;
    return is_listed(TAKEN, name, strlen(name)) || map_get(reserved, name);
}

const char *safe_name(Arena *arena, const char *wanted, const Map *reserved)
{
    /* Leading underscores are the implementation's, and older compilers take only ASCII. */
    Text name = {.arena = arena};
    for (const char *at = wanted + strspn(wanted, "_"); *at; at++) {
        if ((unsigned char)*at < 0x80)
            text_append_char(&name, *at);
        else if ((*at & 0xC0) != 0x80)
            text_append_char(&name, 'u');
    }
    const char *base = text_string(&name);
    if (!isalpha((unsigned char)base[0]))
        base = string_format(arena, "unnamed%s", base);
    return is_taken(base, reserved) ? string_format(arena, "%s_", base) : base;
}

typedef struct Namer {
    Arena *arena;
    Map reserved;     /* helpers, and the functions that this kernel calls */
    Map source_names; /* that some variable wants */
    Map visible;
    Map numbers; /* the last suffix given to each name, so that long runs of one name stay cheap */
} Namer;

static void reserve_function(void *context, Expression *expression)
{
    Namer *namer = context;
    if (expression->kind == EXPRESSION_CALL)
        map_put(namer->arena, &namer->reserved, expression->text, expression);
}

static bool has_source_name(const Variable *variable)
{
    return variable->is_from_source && !variable->is_renamed;
}

static void collect_names(Namer *namer, Body *body)
{
    FOR_EACH_STATEMENT (statement, body) {
        if (statement->variable && has_source_name(statement->variable))
            map_put(namer->arena, &namer->source_names, statement->variable->wanted, statement->variable);
        visit_expressions(statement, reserve_function, namer);
        collect_names(namer, &statement->body);
        collect_names(namer, &statement->otherwise);
    }
}

static bool is_free(const Namer *namer, const Variable *variable, const char *name)
{
    const bool is_its_own = has_source_name(variable) && string_equal(name, variable->wanted);
    return !map_get(&namer->visible, name) && (is_its_own || !map_get(&namer->source_names, name));
}

static const char *numbered_name(Namer *namer, const Variable *variable, const char *base)
{
    int *last = map_get(&namer->numbers, base);
    if (!last)
        map_put(namer->arena, &namer->numbers, base, last = NEW(namer->arena, int));
    const char *separator = string_ends_with(base, "_") ? "" : "_";
    const char *name = NULL;
    for (*last = *last < 16 ? 1 : *last; !name || !is_free(namer, variable, name);)
        name = string_format(namer->arena, "%s%s%d", base, separator, ++*last);
    return name;
}

static void try_name(const Namer *namer, Variable *variable, const char *name)
{
    if (!variable->name && is_free(namer, variable, name) && !is_taken(name, &namer->reserved))
        variable->name = name;
}

static void try_longer_names(const Namer *namer, Variable *variable, const char *name)
{
    /* What is loaded or stored is known by its array, whose name the source may use too. */
    if (!variable->is_from_source && !strchr(variable->wanted, '|') && map_get(&namer->source_names, name)) {
        const char *kind = variable->length ? "values" : string_ends_with(variable->type, "*") ? "ptr" : "value";
        try_name(namer, variable,
                 string_format(namer->arena, "%s%s%s", name, string_ends_with(name, "_") ? "" : "_", kind));
    }
    try_name(namer, variable, string_format(namer->arena, "other_%s", name));
}

static void name_variable(Namer *namer, Variable *variable)
{
    Arena *arena = namer->arena;
    const char *first = safe_name(arena, first_choice(arena, variable), &namer->reserved);
    for (const char *at = variable->wanted; *at && !variable->name; at += *at == '|') {
        const size_t length = strcspn(at, "|");
        const char *name = safe_name(arena, string_copy(arena, at, length), &namer->reserved);
        variable->name = is_free(namer, variable, name) ? name : NULL;
        at += length;
    }
    if (!variable->name)
        try_longer_names(namer, variable, first);
    if (!variable->name)
        variable->name = numbered_name(namer, variable, first);
    map_put(namer->arena, &namer->visible, variable->name, variable);
}

static void name_body(Namer *namer, Body *body)
{
    FOR_EACH_STATEMENT (statement, body) {
        if (statement->variable)
            name_variable(namer, statement->variable);
        name_body(namer, &statement->body);
        name_body(namer, &statement->otherwise);
        if (statement->variable && statement->kind == STATEMENT_LOOP)
            map_put(namer->arena, &namer->visible, statement->variable->name, NULL);
    }
    FOR_EACH_STATEMENT (statement, body)
        if (statement->variable)
            map_put(namer->arena, &namer->visible, statement->variable->name, NULL);
}

void name_variables(ThreadKernel *kernel, const Map *reserved)
{
    enclose_namesakes(kernel, true);
    qualify_namesakes(kernel);
    enclose_namesakes(kernel, false);
    Namer namer = {.arena = kernel->arena, .reserved = map_copy(kernel->arena, reserved)};
    for (int i = 0; i < kernel->parameters.count; i++)
        map_put(namer.arena, &namer.source_names, kernel->parameters.items[i]->wanted, kernel);
    collect_names(&namer, &kernel->body);
    for (int i = 0; i < kernel->parameters.count; i++)
        name_variable(&namer, kernel->parameters.items[i]);
    if (kernel->aligned)
        name_variable(&namer, kernel->aligned);
    name_body(&namer, &kernel->body);
}
