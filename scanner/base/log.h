/* Messages on standard error, escaped for a terminal. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "scanner/base/base.h"

void log_note(const char *fmt, ...) PRINTF(1, 2);

/* Both return -1, for use in a return statement. */
int log_error(const char *fmt, ...) PRINTF(1, 2);
int log_errno(const char *fmt, ...) PRINTF(1, 2);

/* The latest error, so that a server can pass it on to its client. */
const char *log_last_error(void);

/* While muted, only log_last_error() tells of anything. */
void log_mute(bool mute);

/* For exhausted memory and broken invariants. Exits with status 2. */
_Noreturn void die(const char *fmt, ...) PRINTF(1, 2);

#endif
