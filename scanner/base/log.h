/* Standard error: messages, escaped for a terminal, and a progress bar. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "scanner/base/buf.h"

void log_note(const char *fmt, ...) PRINTF(1, 2);

/*
 * Sends later messages to `list`, unescaped, for a caller without a terminal.
 * NULL sends them to standard error again.
 */
void log_to_list(struct strings *list);

/*
 * Draws the bar, if standard error is a terminal and the work has lasted more
 * than a moment. At 100 percent the bar is removed.
 */
void progress_show(const char *label, int percent);

/* Erases the bar, so that other text can take its line. */
void progress_clear(void);

#endif
