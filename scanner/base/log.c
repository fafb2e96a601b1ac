#include "scanner/base/log.h"

#include <unistd.h>

#include "scanner/base/clock.h"
#include "scanner/base/utf8.h"

#define MESSAGE_MAX 4096

#define BAR_WIDTH 24
#define BAR_FIRST_DELAY 200
#define BAR_REDRAW_DELAY 100

static struct strings *collected;
static int64_t next_draw;
static bool drawn;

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

void progress_show(const char *label, int percent)
{
	int64_t now = clock_steady();
	char bar[BAR_WIDTH + 1] = { 0 };

	if (percent >= 100) {
		progress_clear();
		next_draw = 0;
		return;
	}
	if (!next_draw)
		next_draw = now + BAR_FIRST_DELAY;
	if (now < next_draw || !isatty(STDERR_FILENO) ||
	    str_eq(getenv("TERM"), "dumb"))
		return;
	for (int i = 0; i < BAR_WIDTH; i++)
		bar[i] = i < percent * BAR_WIDTH / 100 ? '#' : '.';
	fprintf(stderr, "\r%s [%s] %d%%\033[K", label, bar, percent);
	next_draw = now + BAR_REDRAW_DELAY;
	drawn = true;
}

void progress_clear(void)
{
	if (drawn)
		fputs("\r\033[K", stderr);
	drawn = false;
}
