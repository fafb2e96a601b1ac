/* Messages on standard error, escaped for a terminal. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "scanner/base/base.h"

void log_note(const char *fmt, ...) PRINTF(1, 2);

/*
 * Where there is no terminal to read them, adds the messages to a list instead,
 * unescaped. NULL goes back to standard error.
 */
struct strings;
void log_to_list(struct strings *list);

#endif
