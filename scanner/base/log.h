/* Messages on standard error, escaped for a terminal. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "scanner/base/base.h"

void log_note(const char *fmt, ...) PRINTF(1, 2);

/* Both return -1, for use in a return statement. */
int log_error(const char *fmt, ...) PRINTF(1, 2);
int log_errno(const char *fmt, ...) PRINTF(1, 2);

/* As log_error(): for a thing that is not there, and for a fault of ours. */
int log_missing(const char *fmt, ...) PRINTF(1, 2);
int log_fault(const char *fmt, ...) PRINTF(1, 2);

/* The latest error, so that a server can pass it on to its client. */
const char *log_last_error(void);

/* While muted, only log_last_error() tells of anything. */
void log_mute(bool mute);

/* From the least grave. A fault is also what log_errno() tells of. */
enum log_kind { LOG_NOTE, LOG_ERROR, LOG_MISSING, LOG_FAULT };

/* Hands each message to `fn`, unescaped, until it is called with NULL. */
typedef void log_fn(void *context, enum log_kind kind, const char *message);
void log_divert(log_fn *fn, void *context);

/* For exhausted memory and broken invariants. Exits with status 2. */
_Noreturn void die(const char *fmt, ...) PRINTF(1, 2);

#endif
