/*
 * Errors. A function that fails raises an error and returns -1, and prints
 * nothing. The error stays pending until a caller takes it or logs it: a
 * command as it ends, the watcher after each turn, the server to make a status
 * code of it.
 */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "scanner/base/json.h"

/* In ascending order of severity. */
enum error_kind {
	ERROR_NONE,
	ERROR_INVALID, /* the request is wrong, or cannot be granted */
	ERROR_MISSING, /* the request names something that is not there */
	ERROR_FAULT,   /* the store, the settings or the system failed */
};

/* Owns its message. All zeros is no error. */
struct error {
	enum error_kind kind;
	char *message; /* one line for each error that was raised */
};

void error_release(struct error *e);

/*
 * Each raises an error and returns -1. error_errno() raises ERROR_FAULT and
 * appends strerror(errno). If an error is already pending, it gains a line and
 * keeps the more severe of the two kinds.
 */
int error_invalid(const char *fmt, ...) PRINTF(1, 2);
int error_missing(const char *fmt, ...) PRINTF(1, 2);
int error_fault(const char *fmt, ...) PRINTF(1, 2);
int error_errno(const char *fmt, ...) PRINTF(1, 2);

/* Raises again an error from error_take(), which the caller still owns. */
int error_raise(const struct error *e);

/* The kind of the pending error, which stays pending. */
enum error_kind error_pending(void);

/* Removes and returns the pending error. With none, the message is "". */
struct error error_take(void);

/* As error_take(), but returns only the message. The caller frees it. */
char *error_take_message(void);

/* Both remove the pending error. error_log() writes it to the log first. */
void error_log(void);
void error_clear(void);

/* Sets the fields "error" and "kind", to pass an error to another process. */
void error_encode(json_object *o, const struct error *e);

/* Raises the error that error_encode() put in `o`, or else returns 0. */
int error_raise_encoded(json_object *o);

/* For exhausted memory and broken invariants. Exits with status 2. */
_Noreturn void die(const char *fmt, ...) PRINTF(1, 2);

#endif
