#include "scanner/base/clock.h"

int64_t clock_ms(struct timespec t)
{
	return t.tv_sec * SECOND + t.tv_nsec / 1000000;
}

static int64_t read_clock(clockid_t id)
{
	struct timespec t = { 0 };

	clock_gettime(id, &t);
	return clock_ms(t);
}

int64_t clock_now(void)
{
	return read_clock(CLOCK_REALTIME);
}

int64_t clock_steady(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

struct clock_text clock_iso(int64_t time)
{
	struct clock_text text = { "" };
	int64_t ms = (time % SECOND + SECOND) % SECOND;
	time_t seconds = time / SECOND - (time % SECOND < 0);
	struct tm tm = { 0 };
	size_t n;

	gmtime_r(&seconds, &tm);
	/* %Y is not padded. */
	n = (size_t)snprintf(text.s, sizeof(text.s), "%04d", tm.tm_year + 1900);
	n += strftime(text.s + n, sizeof(text.s) - n, "-%m-%dT%H:%M:%S", &tm);
	snprintf(text.s + n, sizeof(text.s) - n, ".%03dZ", (int)ms);
	return text;
}

struct clock_text clock_local(int64_t time, const char *format)
{
	struct clock_text text = { "" };
	time_t seconds = time / SECOND;
	struct tm tm = { 0 };

	localtime_r(&seconds, &tm);
	strftime(text.s, sizeof(text.s), format, &tm);
	return text;
}

/*
 * Takes a separator, which is one of the characters in `before` unless that is
 * empty, and then a number of exactly `digits` digits.
 */
static bool take_number(struct span *s, const char *before, size_t digits,
			int max, int *out)
{
	size_t skip = *before ? 1 : 0;
	int64_t value;

	if (s->n < skip + digits || (skip && !is_one_of(s->p[0], before)) ||
	    !span_number(span_take(span_skip(*s, skip), digits), &value) ||
	    value > max)
		return false;
	*out = (int)value;
	*s = span_skip(*s, skip + digits);
	return true;
}

static bool parse_zone(struct span s, int64_t *offset)
{
	int sign = span_starts(s, "-") ? -1 : 1, hours = 0, minutes = 0;

	if (span_is(s, "Z") || span_is(s, "z"))
		s.n = 0;
	else if (take_number(&s, "+-", 2, 23, &hours) &&
		 !take_number(&s, ":", 2, 59, &minutes))
		take_number(&s, "", 2, 59, &minutes);
	*offset = sign * (hours * HOUR + minutes * MINUTE);
	return !s.n;
}

bool clock_parse(struct span s, int64_t *time)
{
	struct tm tm = { .tm_isdst = -1 };
	int64_t offset, seconds;
	int ms = 0, month;

	if (!take_number(&s, "", 4, 9999, &tm.tm_year) ||
	    !take_number(&s, "-", 2, 12, &month) ||
	    !take_number(&s, "-", 2, 31, &tm.tm_mday))
		return false;
	tm.tm_year -= 1900;
	tm.tm_mon = month - 1;
	if (s.n && (!take_number(&s, "Tt ", 2, 23, &tm.tm_hour) ||
		    !take_number(&s, ":", 2, 59, &tm.tm_min)))
		return false;
	if (take_number(&s, ":", 2, 60, &tm.tm_sec) && span_starts(s, ".")) {
		s = span_skip(s, 1);
		for (int scale = 100; s.n && is_digit(s.p[0]); scale /= 10) {
			ms += scale * (s.p[0] - '0');
			s = span_skip(s, 1);
		}
	}
	if (!parse_zone(s, &offset))
		return false;
	seconds = s.n ? timegm(&tm) : mktime(&tm);
	*time = seconds * SECOND + ms - offset;
	/* A day that the month lacks has rolled over into another month. */
	return tm.tm_mon == month - 1;
}

bool clock_parse_length(struct span s, int64_t *length)
{
	static const struct {
		const char *names;
		int64_t ms;
	} units[] = {
		{ "ms", 1 },
		{ "s sec second seconds", SECOND },
		{ "m min minute minutes", MINUTE },
		{ "h hour hours", HOUR },
		{ "d day days", DAY },
		{ "w week weeks", 7 * DAY },
	};
	size_t digits = 0;
	int64_t count;

	while (digits < s.n && is_digit(s.p[digits]))
		digits++;
	if (digits > 9 || !span_number(span_take(s, digits), &count))
		return false;
	for (size_t i = 0; i < LEN(units); i++)
		if (span_in(span_trim(span_skip(s, digits)), units[i].names)) {
			*length = count * units[i].ms;
			return true;
		}
	return false;
}
