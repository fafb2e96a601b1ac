#include "scanner/base/error.h"

#include <errno.h>
#include <stdarg.h>

#include "scanner/base/log.h"

#define LINE_MAX_BYTES 4096

/* A damaged store can raise an error for each version in it. */
#define LINES_MAX 100

static const char *const kind_names[] = {
	[ERROR_INVALID] = "request",
	[ERROR_MISSING] = "missing",
	[ERROR_FAULT] = "fault",
};

/* The pending error's lines, kept apart since one may quote a newline. */
static enum error_kind pending_kind;
static struct strings pending;

void error_release(struct error *e)
{
	free(e->message);
	*e = (struct error){ 0 };
}

/* Leaves errno alone. Once the list is full, a new line replaces the last. */
static int add_line(enum error_kind kind, const char *line)
{
	int saved = errno;

	pending_kind = MAX(pending_kind, kind);
	if (pending.n == LINES_MAX)
		free(pending.v[--pending.n]);
	strings_add_once(&pending, line);
	errno = saved;
	return -1;
}

PRINTF(3, 0)
static int raise_line(enum error_kind kind, const char *cause, const char *fmt,
		      va_list ap)
{
	char message[LINE_MAX_BYTES - 256], line[LINE_MAX_BYTES];

	vsnprintf(message, sizeof(message), fmt, ap);
	snprintf(line, sizeof(line), "%s%s%.200s", message, *cause ? ": " : "",
		 cause);
	return add_line(kind, line);
}

int error_invalid(const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	raise_line(ERROR_INVALID, "", fmt, ap);
	va_end(ap);
	return -1;
}

int error_missing(const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	raise_line(ERROR_MISSING, "", fmt, ap);
	va_end(ap);
	return -1;
}

int error_fault(const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	raise_line(ERROR_FAULT, "", fmt, ap);
	va_end(ap);
	return -1;
}

int error_errno(const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	raise_line(ERROR_FAULT, strerror(errno), fmt, ap);
	va_end(ap);
	return -1;
}

int error_raise(const struct error *e)
{
	return e->kind ? add_line(e->kind, e->message) : -1;
}

enum error_kind error_pending(void)
{
	return pending_kind;
}

struct error error_take(void)
{
	enum error_kind kind = pending_kind;
	struct buf text = { 0 };

	EACH (line, pending)
		buf_addf(&text, "%s%s", text.n ? "\n" : "", *line);
	error_clear();
	return (struct error){ kind, buf_detach(&text) };
}

char *error_take_message(void)
{
	return error_take().message;
}

void error_log(void)
{
	EACH (line, pending)
		log_note("%s", *line);
	error_clear();
}

void error_clear(void)
{
	strings_release(&pending);
	pending_kind = ERROR_NONE;
}

void error_encode(json_object *o, const struct error *e)
{
	json_set_str(o, "error", e->message);
	json_set_str(o, "kind", kind_names[e->kind ? e->kind : ERROR_FAULT]);
}

int error_raise_encoded(json_object *o)
{
	enum error_kind kind = ERROR_INVALID;

	if (!json_get(o, "error"))
		return 0;
	while (kind < ERROR_FAULT && !json_is(o, "kind", kind_names[kind]))
		kind++;
	return add_line(kind, json_text(o, "error").p);
}

/* Does not allocate: memory may be what ran out. */
void die(const char *fmt, ...)
{
	va_list ap;

	fputs("skilltrail: fatal: ", stderr);
	va_start(ap, fmt);
	vfprintf(stderr, fmt, ap);
	va_end(ap);
	fputc('\n', stderr);
	exit(2);
}
