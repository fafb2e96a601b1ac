/* Messages on standard error, escaped for a terminal. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "scanner/base/base.h"

void log_note(const char *fmt, ...) PRINTF(1, 2);

/* From the least grave. The HTTP API makes a status code of it. */
enum log_kind {
	LOG_NOTE,
	LOG_ERROR,   /* the request is wrong, or cannot be granted */
	LOG_MISSING, /* it names a thing that is not there */
	LOG_FAULT,   /* the store, the settings or the system failed it */
};

/* Each logs its kind and returns -1. log_errno() is a fault, with its cause. */
int log_error(const char *fmt, ...) PRINTF(1, 2);
int log_missing(const char *fmt, ...) PRINTF(1, 2);
int log_fault(const char *fmt, ...) PRINTF(1, 2);
int log_errno(const char *fmt, ...) PRINTF(1, 2);

/* The latest error, so that a server can pass it on to its client. */
const char *log_last_error(void);
const char *log_last_kind(void);

/* Logs an error that was passed on so. A kind that is not known is a fault. */
int log_relay(const char *kind, const char *message);

/* While muted, only log_last_error() tells of anything. */
void log_mute(bool mute);

/* Hands each message to `fn`, unescaped, until it is called with NULL. */
typedef void log_fn(void *context, enum log_kind kind, const char *message);
void log_divert(log_fn *fn, void *context);

/* For exhausted memory and broken invariants. Exits with status 2. */
_Noreturn void die(const char *fmt, ...) PRINTF(1, 2);

#endif
