/* ast.h: Python's syntax tree. Each kind lists the fields that it uses; the others are zero, and `?` marks a field that
 * may be NULL. A tree is at most MAX_SYNTAX_DEPTH nodes deep, so it is safe to walk by recursion. */
#ifndef B2CU_SYNTAX_AST_H
#define B2CU_SYNTAX_AST_H

#include <stdint.h>

#include "base/source.h"
#include "base/text.h"

enum { MAX_SYNTAX_DEPTH = 500 };

typedef struct Expression Expression;
typedef struct Statement Statement;
typedef VECTOR(Expression *) ExpressionList;
typedef VECTOR(Statement *) StatementList;

typedef enum Operator {
    /* Binary. */
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_MULTIPLY,
    OPERATOR_MATRIX_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_FLOOR_DIVIDE,
    OPERATOR_MODULO,
    OPERATOR_POWER,
    OPERATOR_SHIFT_LEFT,
    OPERATOR_SHIFT_RIGHT,
    OPERATOR_BIT_AND,
    OPERATOR_BIT_OR,
    OPERATOR_BIT_XOR,
    /* Comparisons. */
    OPERATOR_EQUAL,
    OPERATOR_NOT_EQUAL,
    OPERATOR_LESS,
    OPERATOR_LESS_EQUAL,
    OPERATOR_GREATER,
    OPERATOR_GREATER_EQUAL,
    OPERATOR_IS,
    OPERATOR_IS_NOT,
    OPERATOR_IN,
    OPERATOR_NOT_IN,
    /* Boolean. */
    OPERATOR_AND,
    OPERATOR_OR,
    /* Unary. */
    OPERATOR_NOT,
    OPERATOR_NEGATE,
    OPERATOR_PLUS,
    OPERATOR_INVERT,
} Operator;

typedef VECTOR(Operator) OperatorList;

typedef enum FormalKind {
    FORMAL_ORDINARY,
    FORMAL_POSITIONAL_ONLY, /* before a `/` */
    FORMAL_KEYWORD_ONLY,    /* after a `*` or `*args` */
    FORMAL_STAR,            /* *args */
    FORMAL_DOUBLE_STAR,     /* **kwargs */
} FormalKind;

/* A parameter of a def or a lambda. */
typedef struct Formal {
    FormalKind kind;
    const char *name;
    Span span;                              /* of the name */
    Expression *annotation, *default_value; /* either may be NULL */
} Formal;

typedef VECTOR(Formal) FormalList;

/* `for target in iterable if condition if condition ...` in a comprehension. */
typedef struct Clause {
    Expression *target, *iterable;
    ExpressionList conditions;
} Clause;

typedef VECTOR(Clause) ClauseList;

typedef enum ExpressionKind {
    EXPRESSION_NAME, /* name */
    EXPRESSION_NONE,
    EXPRESSION_ELLIPSIS,
    EXPRESSION_BOOLEAN, /* integer: 0 or 1 */
    EXPRESSION_INTEGER, /* integer, never negative; over 64 bits, is_too_large is set and real approximates it */
    EXPRESSION_FLOAT,   /* real */
    EXPRESSION_STRING,  /* text, length: escapes decoded and neighbours joined; UTF-8, NUL-terminated */
    EXPRESSION_FSTRING, /* items: each a STRING or a FIELD */
    EXPRESSION_FIELD,   /* {value!conversion:format}: conversion is 'r', 's', 'a' or 0; format? is an FSTRING.
                           `{x=}` arrives as the STRING "x=" and a FIELD */
    EXPRESSION_TUPLE,   /* items, which here and in lists and sets may be STARRED */
    EXPRESSION_LIST,    /* items */
    EXPRESSION_SET,     /* items */
    EXPRESSION_DICT,    /* items: each a PAIR or a DOUBLE_STARRED */
    EXPRESSION_PAIR,    /* left: right */
    EXPRESSION_LIST_COMPREHENSION, /* value, clauses */
    EXPRESSION_SET_COMPREHENSION,  /* value, clauses */
    EXPRESSION_DICT_COMPREHENSION, /* value, which is a PAIR; clauses */
    EXPRESSION_GENERATOR,          /* value, clauses */
    EXPRESSION_UNARY,              /* operation value */
    EXPRESSION_BINARY,             /* left operation right */
    EXPRESSION_LOGICAL,            /* left operation right, for `and` and `or`; a chain nests to the left */
    EXPRESSION_COMPARISON,         /* items[0] operators[0] items[1] operators[1] items[2] ... */
    EXPRESSION_CONDITIONAL,        /* left if condition else right */
    EXPRESSION_ATTRIBUTE,          /* value.name */
    EXPRESSION_SUBSCRIPT,          /* value[index]: `x[:, None]` has a TUPLE of a SLICE and a NONE */
    EXPRESSION_SLICE,              /* left?:right?:step? */
    EXPRESSION_CALL,               /* value(items): in source order; an item may be KEYWORD, STARRED, DOUBLE_STARRED */
    EXPRESSION_KEYWORD,            /* name=value */
    EXPRESSION_STARRED,            /* *value */
    EXPRESSION_DOUBLE_STARRED,     /* **value */
    EXPRESSION_LAMBDA,             /* lambda formals: value */
    EXPRESSION_NAMED,              /* name := value */
    EXPRESSION_OPAQUE,             /* name describes it: "'await'", "'yield'", "a bytes literal" and so on */
} ExpressionKind;

struct Expression {
    ExpressionKind kind;
    Operator operation;
    Span span; /* without parentheses around it, but for a tuple's or a generator's own */
    const char *name;
    Expression *value, *left, *right;
    union {
        Expression *condition, *index, *step, *format;
    };
    ExpressionList items;
    OperatorList operators;
    ClauseList clauses;
    FormalList formals;
    const char *text;
    uint64_t integer;
    double real;
    int length;
    char conversion;
    bool is_too_large, is_parenthesised;
};

/* `name as alias` in an import. After plain `import`, the name may be dotted. `from m import *` has the name "*". */
typedef struct Alias {
    const char *name, *alias; /* alias? */
    Span span;
} Alias;

typedef VECTOR(Alias) AliasList;

/* `except type as name: body`. */
typedef struct Handler {
    Expression *type; /* ? */
    const char *name; /* ? */
    StatementList body;
} Handler;

typedef VECTOR(Handler) HandlerList;
typedef VECTOR(Span) SpanList;

/* A target is a NAME, ATTRIBUTE, SUBSCRIPT, or a TUPLE or LIST of targets, which may be STARRED. */
typedef enum StatementKind {
    STATEMENT_EXPRESSION, /* value */
    STATEMENT_ASSIGN,     /* targets[0] = targets[1] = ... = value */
    STATEMENT_ANNOTATED,  /* target: annotation = value? */
    STATEMENT_AUGMENTED,  /* target operation= value */
    STATEMENT_RETURN,     /* value? */
    STATEMENT_PASS,
    STATEMENT_BREAK,
    STATEMENT_CONTINUE,
    STATEMENT_ASSERT,      /* value, message? */
    STATEMENT_RAISE,       /* value? */
    STATEMENT_DELETE,      /* targets */
    STATEMENT_GLOBAL,      /* names */
    STATEMENT_NONLOCAL,    /* names */
    STATEMENT_IMPORT,      /* import aliases */
    STATEMENT_IMPORT_FROM, /* from name? import aliases, with `level` dots before the name */
    STATEMENT_IF,          /* value, body, otherwise; an `elif` is an IF alone in `otherwise` */
    STATEMENT_WHILE,       /* value, body, otherwise */
    STATEMENT_FOR,         /* for target in value: body, otherwise */
    STATEMENT_TRY,         /* body, handlers, otherwise, finally */
    STATEMENT_WITH,        /* with items[i] as targets[i]?: body */
    STATEMENT_DEF,         /* decorators, name, name_span, formals, annotation? (of the result), body, directives */
    STATEMENT_CLASS,       /* decorators, name, name_span, items (the bases, as in a CALL), body */
    STATEMENT_OPAQUE,      /* name describes it: "'match'", "'async def'", "'async for'", "'async with'", "'type'";
                              names holds what it binds */
    STATEMENT_ERROR,       /* only at top level: problem, is_jit; name? is what it probably defines, and names holds
                              that and whatever else it seems to bind */
} StatementKind;

typedef struct SyntaxError {
    Span span;
    const char *message;
    const char *note; /* the way out, for diag_note; may be NULL */
} SyntaxError;

struct Statement {
    StatementKind kind;
    Operator operation;
    Span span;   /* all of it, decorators and body included */
    Span header; /* `if x:` or `def f(x):` through the colon; of a simple statement, all of it */
    const char *name;
    Span name_span;
    Expression *target, *value, *annotation, *message;
    ExpressionList targets, items, decorators; /* decorators in source order */
    StatementList body, otherwise, finally;
    HandlerList handlers;
    FormalList formals;
    AliasList aliases;
    StringList names;
    SpanList directives; /* the text after `# b2cu:` on each such line above or among the decorators, trimmed */
    SyntaxError problem;
    int level;
    bool is_jit;
};

typedef struct SyntaxTree {
    const Source *source;
    StatementList body;
    SpanList stray_directives; /* `# b2cu:` lines that stand above no def, and so deserve a warning */
    SyntaxError refusal;       /* if it has a message, the file was too large to parse, and the body is empty */
} SyntaxTree;

/* As in Python: "+", "not in". */
const char *operator_spelling(Operator operation);

/* Each adds the names that are bound in the enclosing scope, in source order and with repeats. They look into the
 * bodies of if, for, while, try and with, but not of def or class. Names bound by `:=` are not included. */
void collect_target_names(Arena *arena, const Expression *target, StringList *names);
void collect_bound_names(Arena *arena, const Statement *statement, StringList *names);

#endif
