#include "scanner/base/log.h"

#include <stdarg.h>

#include "scanner/base/progress.h"
#include "scanner/base/utf8.h"

#define MESSAGE_MAX 4096

static struct strings *collected;

void log_note(const char *fmt, ...)
{
	char message[MESSAGE_MAX];
	struct buf line = { 0 };
	va_list ap;

	va_start(ap, fmt);
	vsnprintf(message, sizeof(message), fmt, ap);
	va_end(ap);
	if (collected) {
		strings_add(collected, message);
		return;
	}
	utf8_escape(&line, span_of(message));
	progress_clear();
	fprintf(stderr, "skilltrail: %s\n", buf_str(&line));
	buf_release(&line);
}

void log_to_list(struct strings *list)
{
	collected = list;
}
