#include "scanner/base/progress.h"

#include <unistd.h>

#include "scanner/base/clock.h"

#define FIRST_DELAY 200
#define REDRAW 100
#define WIDTH 24

static int64_t next_draw;
static bool drawn;

static bool is_visible(void)
{
	return isatty(STDERR_FILENO) && !str_eq(getenv("TERM"), "dumb");
}

void progress_show(const char *label, int percent)
{
	int64_t now = clock_steady();
	char bar[WIDTH + 1] = { 0 };

	if (percent >= 100) {
		progress_clear();
		next_draw = 0;
		return;
	}
	if (!next_draw)
		next_draw = now + FIRST_DELAY;
	if (now < next_draw || !is_visible())
		return;
	for (int i = 0; i < WIDTH; i++)
		bar[i] = i < percent * WIDTH / 100 ? '#' : '.';
	fprintf(stderr, "\r%s [%s] %d%%\033[K", label, bar, percent);
	next_draw = now + REDRAW;
	drawn = true;
}

void progress_clear(void)
{
	if (drawn)
		fputs("\r\033[K", stderr);
	drawn = false;
}
