/* depth.h: keeps trees within MAX_SYNTAX_DEPTH. A long chain of `+` or `elif` is deep without any bracket. */
#ifndef B2CU_SYNTAX_DEPTH_H
#define B2CU_SYNTAX_DEPTH_H

#include "syntax/state.h"

/* Reports a problem if parser->statements or parser->expression is too deep. */
void check_depth(Parser *parser);

#endif
