#include "scanner/base/log.h"

#include <errno.h>
#include <stdarg.h>

#include "scanner/base/progress.h"
#include "scanner/base/utf8.h"

#define MESSAGE_MAX 4096

static char last_error[MESSAGE_MAX];
static enum log_kind last_kind = LOG_FAULT;
static bool muted;
static log_fn *diverted;
static void *diverted_context;

static void say(enum log_kind kind, const char *message)
{
	struct buf line = { 0 };

	if (muted)
		return;
	if (diverted) {
		diverted(diverted_context, kind, message);
		return;
	}
	utf8_escape(&line, span_of(message));
	progress_clear();
	fprintf(stderr, "skilltrail: %s\n", buf_str(&line));
	buf_release(&line);
}

PRINTF(3, 0)
static int fail(enum log_kind kind, const char *cause, const char *fmt,
		va_list ap)
{
	char message[MESSAGE_MAX - 256];

	vsnprintf(message, sizeof(message), fmt, ap);
	snprintf(last_error, sizeof(last_error), "%s%s%.200s", message,
		 *cause ? ": " : "", cause);
	last_kind = kind;
	say(kind, last_error);
	return -1;
}

void log_note(const char *fmt, ...)
{
	char message[MESSAGE_MAX];
	va_list ap;

	va_start(ap, fmt);
	vsnprintf(message, sizeof(message), fmt, ap);
	va_end(ap);
	say(LOG_NOTE, message);
}

int log_error(const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	fail(LOG_ERROR, "", fmt, ap);
	va_end(ap);
	return -1;
}

int log_errno(const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	fail(LOG_FAULT, strerror(errno), fmt, ap);
	va_end(ap);
	return -1;
}

int log_missing(const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	fail(LOG_MISSING, "", fmt, ap);
	va_end(ap);
	return -1;
}

int log_fault(const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	fail(LOG_FAULT, "", fmt, ap);
	va_end(ap);
	return -1;
}

const char *log_last_error(void)
{
	return last_error;
}

const char *log_last_kind(void)
{
	if (last_kind == LOG_ERROR)
		return "request";
	return last_kind == LOG_MISSING ? "missing" : "fault";
}

int log_relay(const char *kind, const char *message)
{
	if (str_eq(kind, "request"))
		return log_error("%s", message);
	if (str_eq(kind, "missing"))
		return log_missing("%s", message);
	return log_fault("%s", message);
}

void log_mute(bool mute)
{
	muted = mute;
}

void log_divert(log_fn *fn, void *context)
{
	diverted = fn;
	diverted_context = context;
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
