#include "syntax/problem.h"

enum { MAX_LISTED = 3, MAX_QUOTED_BYTES = 40 };

typedef struct Surprise {
    Parser *parser;
    const Token *token, *previous;
    const StringList *expected;
} Surprise;

void report_problem(Parser *parser, Span span, const char *message, const char *note)
{
    if (!parser->problem.message)
        parser->problem = (SyntaxError){span, message, note};
}

void report_too_deep(Parser *parser, Span span)
{
    report_problem(parser, span, "this is nested too deeply", "split it into several statements");
}

static bool expects(const Surprise *surprise, const char *name)
{
    for (int i = 0; i < surprise->expected->count; i++)
        if (string_equal(surprise->expected->items[i], name))
            return true;
    return false;
}

static bool say(const Surprise *surprise, const char *message, const char *note)
{
    report_problem(surprise->parser, token_span(surprise->parser, surprise->token), message, note);
    return true;
}

static bool is_end(const Token *token)
{
    return token->kind == TOKEN_NEWLINE || token->kind == TOKEN_DEDENT || token->kind == TOKEN_END;
}

static bool starts_operand(const Token *token)
{
    return token->kind == TOKEN_NAME || token->kind == TOKEN_INTEGER || token->kind == TOKEN_FLOAT ||
           token->kind == TOKEN_STRING || token->kind == TOKEN_FSTRING_START || token->kind == TOKEN_TRUE ||
           token->kind == TOKEN_FALSE || token->kind == TOKEN_NONE;
}

static const char *describe(const Parser *parser, const Token *token)
{
    if (is_end(token))
        return token->kind == TOKEN_DEDENT ? "the end of the block" : "the end of the line";
    if (token->kind == TOKEN_STRING || token->kind == TOKEN_FSTRING_START)
        return "a string";
    if (token->end - token->begin > MAX_QUOTED_BYTES)
        return token->kind == TOKEN_NAME ? "a name" : "a number";
    return string_format(parser->arena, "'%s'", span_text(parser->arena, token_span(parser, token)));
}

static bool explain_block(const Surprise *surprise)
{
    const Token *token = surprise->token;
    if (token->kind == TOKEN_INDENT)
        return say(surprise, "this line is indented more than the statement above it",
                   "line the two up; only a line that ends in ':' starts a block");
    if (expects(surprise, "an indented block"))
        return say(surprise, "expected an indented block after the ':'", "indent its statements, or write 'pass'");
    if (expects(surprise, "'except'") && !expects(surprise, "'else'"))
        return say(surprise, "expected 'except' or 'finally' after the block of a 'try'", NULL);
    if (expects(surprise, "'@'") && expects(surprise, "'def'") && !expects(surprise, "a name"))
        return say(surprise, "expected 'def' or 'class' after a decorator", NULL);
    if (is_continuation(token) && starts_line(token) && expects(surprise, "the end of the block"))
        return say(surprise,
                   string_format(surprise->parser->arena, "this %s belongs to no statement above it",
                                 describe(surprise->parser, token)),
                   "line it up with its 'if', 'for', 'while' or 'try'");
    return false;
}

/* Habits from C and from Python 2. */
static bool explain_habit(const Surprise *surprise)
{
    const Token *token = surprise->token, *previous = surprise->previous;
    const bool touches = previous->end == token->begin;
    if (touches && (previous->kind == TOKEN_INTEGER || previous->kind == TOKEN_FLOAT) && starts_operand(token))
        return say(surprise, "this number is malformed",
                   "a number takes no suffix, a name cannot start with a digit, and a product needs '*'");
    if (token->kind == '!')
        return say(surprise, "Python has no '!'", "write 'not', or '~' for a mask");
    if (expects(surprise, "an integer") &&
        (token->kind == TOKEN_FLOOR_DIVIDE || (token->kind == '/' && token[1].kind == '*')))
        return say(surprise, "expected an expression", "a comment starts with '#'");
    if (previous->kind == TOKEN_ELSE && token->kind == TOKEN_IF)
        return say(surprise, "Python has no 'else if'", "write 'elif'");
    if (is_end(token) && (previous->kind == '+' || previous->kind == '-') && previous[-1].kind == previous->kind)
        return say(surprise, "Python has no '++' or '--'", "write '+= 1' or '-= 1'");
    if (starts_operand(token) && token_is(surprise->parser, previous, "print"))
        return say(surprise, "print needs parentheses", "write print(...)");
    return false;
}

static bool explain_missing(const Surprise *surprise)
{
    Arena *arena = surprise->parser->arena;
    const Token *token = surprise->token;
    const char *found = describe(surprise->parser, token);
    const bool is_in_brackets = expects(surprise, "')'") || expects(surprise, "']'") || expects(surprise, "'}'");
    const bool may_end = is_in_brackets || expects(surprise, "the end of the line");
    if (token->kind == '=' && expects(surprise, "'=='") && !expects(surprise, "the end of the line"))
        return say(surprise, "'=' cannot assign here", "to compare, write '=='");
    if (is_end(token) && expects(surprise, "':'") && !may_end)
        return say(surprise, "expected ':' at the end of this line", NULL);
    if (expects(surprise, "'else'") && expects(surprise, "'or'"))
        return say(surprise, string_format(arena, "expected 'else', but found %s", found),
                   "a conditional expression is 'a if condition else b'");
    if (starts_operand(token) && is_in_brackets && expects(surprise, "','"))
        return say(surprise, string_format(arena, "expected ',' or an operator before %s", found), NULL);
    if (is_keyword(token) && expects(surprise, "a name") &&
        (!expects(surprise, "an integer") || token[1].kind == '=' || token[1].kind == ','))
        return say(surprise, string_format(arena, "%s is a keyword and cannot be a name", found),
                   "choose another name");
    if (is_keyword(surprise->previous) && token->kind == '=')
        return say(surprise,
                   string_format(arena, "%s is a keyword and cannot be a name",
                                 describe(surprise->parser, surprise->previous)),
                   "choose another name");
    if (expects(surprise, "an integer"))
        return say(surprise, string_format(arena, "expected an expression, but found %s", found),
                   token->kind == TOKEN_NEWLINE ? "to go on in the next line, put the expression in parentheses"
                                                : NULL);
    return false;
}

static void list_expected(const Surprise *surprise)
{
    const StringList *expected = surprise->expected;
    const char *found = describe(surprise->parser, surprise->token);
    Text text = {.arena = surprise->parser->arena};
    if (expected->count == 0 || expected->count > MAX_LISTED) {
        text_format(&text, is_end(surprise->token) ? "something is missing before %s" : "did not expect %s here",
                    found);
    } else {
        for (int i = 0; i < expected->count; i++)
            text_format(&text, "%s%s",
                        i == 0                    ? "expected "
                        : i + 1 < expected->count ? ", "
                                                  : " or ",
                        expected->items[i]);
        text_format(&text, ", but found %s", found);
    }
    say(surprise, text_string(&text), NULL);
}

void report_unexpected(Parser *parser, const Token *token, const StringList *expected)
{
    const Surprise surprise = {parser, token, token - 1, expected};
    if (!explain_block(&surprise) && !explain_habit(&surprise) && !explain_missing(&surprise))
        list_expected(&surprise);
}
