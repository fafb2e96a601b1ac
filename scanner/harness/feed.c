#include "scanner/harness/feed.h"

#include "scanner/base/clock.h"
#include "scanner/base/error.h"

#define ID_MAX 256
#define LOCATOR_MAX 8192

/* A number of seconds this large would be past the year 5000. */
#define MILLISECONDS_FROM 1e11

/* An absent field is an error, unless *value already holds a default. */
static int read_field(const struct feed_line *f, const char *key, size_t max,
		      const char **value)
{
	struct span text = json_text(f->record, key);

	if (!json_get(f->record, key))
		return *value ? 0 : error_invalid("\"%s\" is missing", key);
	if (!text.n || strlen(text.p) != text.n)
		return error_invalid(
			"\"%s\" must be a string that is not empty", key);
	if (text.n > max)
		return error_invalid("\"%s\" is longer than %zu bytes", key,
				     max);
	*value = text.p;
	return 0;
}

static int read_time(struct feed_line *f)
{
	json_object *time = json_get(f->record, "time");
	double number = json_object_get_double(time);

	if (!time ||
	    (clock_parse(json_text(time, ""), &f->time) && f->time >= 0))
		return 0;
	if (json_str(time, "") || !(number > 1 && number < 1e15))
		return error_invalid(
			"\"time\" must be like "
			"2026-03-01T09:30:00Z, or seconds since 1970");
	f->time = (int64_t)(number < MILLISECONDS_FROM ? number * 1e3 : number);
	return 0;
}

static int read_through(struct feed_line *f)
{
	struct feed_line inner = { .record = json_get(f->record, "through") };
	enum source_kind kind =
		source_kind_named(json_str(inner.record, "kind"));

	if (!inner.record)
		return 0;
	if (f->kind == SOURCE_USER)
		return error_invalid("what the user typed has no \"through\"");
	if (kind == SOURCE_KINDS || kind == SOURCE_USER ||
	    kind == SOURCE_SKILL || !json_get(inner.record, "locator"))
		return error_invalid(
			"\"through\" must have a \"locator\", and a "
			"\"kind\" of tool, agent, web or file");
	if (read_field(&inner, "locator", LOCATOR_MAX, &inner.locator) < 0)
		return -1;
	/* As for a source, a locator of several words may quote the text. */
	if (kind == SOURCE_AGENT && span_has(span_of(inner.locator), " "))
		inner.locator = LOCATOR_AGENT;
	f->through = (struct input){ kind, (char *)inner.locator };
	return 0;
}

static int read_source(struct feed_line *f)
{
	bool by_path =
		!json_get(f->record, "locator") && json_get(f->record, "path");
	const char *kind = NULL;

	if (read_field(f, "kind", ID_MAX, &kind) < 0)
		return -1;
	f->kind = source_kind_named(kind);
	if (f->kind == SOURCE_KINDS)
		return error_invalid("\"kind\" must be user, web, file, skill, "
				     "tool or agent");
	if (read_through(f) < 0)
		return -1;
	f->has_text = json_str(f->record, "text");
	f->text = json_text(f->record, "text");
	if (!f->has_text && json_get(f->record, "text"))
		return error_invalid("\"text\" must be a string");
	if (!f->has_text && f->kind != SOURCE_SKILL)
		return error_invalid("\"text\" is missing");
	if (f->kind == SOURCE_USER || f->kind == SOURCE_AGENT) {
		f->locator =
			f->kind == SOURCE_USER ? LOCATOR_USER : LOCATOR_AGENT;
		/* A locator of several words may quote the text: drop it. */
		if (json_is(f->record, "locator", "") ||
		    span_has(json_text(f->record, "locator"), " "))
			return 0;
	}
	return read_field(f, by_path ? "path" : "locator", LOCATOR_MAX,
			  &f->locator);
}

int feed_line_parse(struct feed_line *f, struct span line)
{
	const char *cause = NULL, *type = NULL;

	*f = (struct feed_line){ .harness = "feed", .cwd = "" };
	f->record = json_parse(line, &cause);
	if (!f->record)
		return error_invalid("not a JSON object on one line: %s",
				     cause);
	if (read_field(f, "type", ID_MAX, &type) < 0)
		return -1;
	if (!str_in(type, "source write"))
		return error_invalid("\"type\" must be source or write");
	if (read_field(f, "session", ID_MAX, &f->session) < 0 ||
	    read_field(f, "harness", ID_MAX, &f->harness) < 0 ||
	    read_field(f, "cwd", LOCATOR_MAX, &f->cwd) < 0 || read_time(f) < 0)
		return -1;
	if (!*f->cwd)
		f->cwd = NULL;
	f->is_write = str_eq(type, "write");
	return f->is_write ? read_field(f, "path", LOCATOR_MAX, &f->locator)
			   : read_source(f);
}
