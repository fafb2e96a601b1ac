/*
 * Errors. A function that fails raises one and returns -1, and prints nothing.
 * The error stays pending until a caller takes it or logs it: a command as it
 * ends, the watcher after each turn, the server to make a status code of it.
 */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "scanner/base/json.h"

/* From the least grave. */
enum error_kind {
	ERROR_NONE,
	ERROR_INVALID, /* the request is wrong, or cannot be granted */
	ERROR_MISSING, /* it names a thing that is not there */
	ERROR_FAULT,   /* the store, the settings or the system failed it */
};

/* Owns its message. All zeros is no error. */
struct error {
	enum error_kind kind;
	char *message; /* a line for each time that one was raised */
};

void error_release(struct error *e);

/*
 * Each raises an error and returns -1. error_errno() is a fault, with its
 * cause. One that is pending gains a line, and the graver kind of the two.
 */
int error_invalid(const char *fmt, ...) PRINTF(1, 2);
int error_missing(const char *fmt, ...) PRINTF(1, 2);
int error_fault(const char *fmt, ...) PRINTF(1, 2);
int error_errno(const char *fmt, ...) PRINTF(1, 2);

/* Raises a copy of one that was taken. */
int error_raise(const struct error *e);

/* Hands over the pending error. With none, its message is an empty string. */
struct error error_take(void);

/* The same, for a caller that wants only the message, and then frees it. */
char *error_take_message(void);

/* Ends the pending error, by writing it to the log or without a word. */
void error_log(void);
void error_clear(void);

/* To pass one to another process, in the fields "error" and "kind". */
void error_encode(json_object *o, const struct error *e);

/* Raises the one in such an object. Returns 0 if it has none. */
int error_raise_encoded(json_object *o);

/* For exhausted memory and broken invariants. Exits with status 2. */
_Noreturn void die(const char *fmt, ...) PRINTF(1, 2);

#endif
