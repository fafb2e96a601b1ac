/* Standard output, gathered so that it can go through a pager. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "scanner/base/clock.h"
#include "scanner/base/json.h"

/* The values are SGR codes. */
enum colour {
	PLAIN = 0,
	BOLD = 1,
	DIM = 2,
	RED = 31,
	GREEN,
	YELLOW,
	BLUE,
	MAGENTA,
	CYAN
};

struct output {
	struct buf text;
	bool terminal, colour, may_page;
};

void output_init(struct output *out);

/* Applies the value of --color, which may be NULL. */
int output_set_colour(struct output *out, const char *when);

/* Writes and empties the text. */
int output_flush(struct output *out);

/*
 * Writes as much as the reader takes without blocking, and keeps the rest for
 * the next call. A stopped terminal or a full pipe must not stop the recording.
 */
void output_offer(struct output *out);

/* Adds text without escaping it. The caller knows that it is safe. */
void output_paint(struct output *out, enum colour colour, struct span text);

/* Escapes the result, so the arguments may come from anywhere. */
void output_line(struct output *out, enum colour colour, const char *fmt, ...)
	PRINTF(3, 4);

/* Ends a list that was cut short. Prints nothing if all of it was shown. */
void output_more(struct output *out, size_t total, size_t shown);

/* A line of a file with its line end, escaped as far as the output needs. */
void output_file_line(struct output *out, enum colour colour, struct span line);
void output_patch(struct output *out, struct span patch);
void output_json(struct output *out, json_object *o);
void output_json_pretty(struct output *out, json_object *o);

/* "2026-03-01 09:30:00", and "3 hours ago". */
struct clock_text output_time(int64_t time);
struct clock_text output_age(int64_t time);

#endif
