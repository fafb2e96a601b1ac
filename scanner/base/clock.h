/* Clocks and dates. Times are in milliseconds; stored ones count from 1970. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <time.h>

#include "scanner/base/span.h"

#define SECOND INT64_C(1000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
#define NEVER INT64_MAX

int64_t clock_now(void);

/* The monotonic clock, for delays. */
int64_t clock_steady(void);
int64_t clock_ms(struct timespec t);

struct clock_text {
	char s[40];
};

/* Formats a time in UTC, as in 2026-03-01T09:30:00.000Z. */
struct clock_text clock_iso(int64_t time);

/* Formats a time in the local zone, by a strftime(3) format. */
struct clock_text clock_local(int64_t time, const char *format);

/* Parses an ISO 8601 date and optional time. The default zone is local. */
bool clock_parse(struct span s, int64_t *time);

/* Parses a duration, such as 30ms, 2h or "3 days". */
bool clock_parse_length(struct span s, int64_t *length);

#endif
