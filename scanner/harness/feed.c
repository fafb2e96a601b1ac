#include "scanner/harness/feed.h"

#include "scanner/base/clock.h"

#define ID_MAX 256
#define LOCATOR_MAX 8192

/* A number of seconds this large would be past the year 5000. */
#define MILLISECONDS_FROM 1e11

static int refuse(struct buf *why, const char *key, const char *problem)
{
	buf_addf(why, "\"%s\" %s", key, problem);
	return -1;
}

/* Leaves `value` alone if the field is absent, and fails if that is NULL. */
static int field(const struct feed_line *f, const char *key, size_t max,
		 const char **value, struct buf *why)
{
	struct span text = json_text(f->record, key);

	if (!json_get(f->record, key))
		return *value ? 0 : refuse(why, key, "is missing");
	if (!text.n || strlen(text.p) != text.n)
		return refuse(why, key, "must be a string that is not empty");
	if (text.n > max) {
		buf_addf(why, "\"%s\" is longer than %zu bytes", key, max);
		return -1;
	}
	*value = text.p;
	return 0;
}

static int read_time(struct feed_line *f, struct buf *why)
{
	json_object *time = json_get(f->record, "time");
	double number = json_object_get_double(time);

	if (!time ||
	    (clock_parse(json_text(time, ""), &f->time) && f->time >= 0))
		return 0;
	if (json_str(time, "") || !(number > 1 && number < 1e15))
		return refuse(why, "time",
			      "must be like 2026-03-01T09:30:00Z, or seconds "
			      "since 1970");
	f->time = (int64_t)(number < MILLISECONDS_FROM ? number * 1e3 : number);
	return 0;
}

static int read_source(struct feed_line *f, struct buf *why)
{
	const char *kind = NULL;

	if (field(f, "kind", ID_MAX, &kind, why) < 0)
		return -1;
	f->kind = source_kind_named(kind);
	if (f->kind == SOURCE_KINDS)
		return refuse(why, "kind",
			      "must be user, web, file, skill, tool or agent");
	f->has_text = json_str(f->record, "text");
	f->text = json_text(f->record, "text");
	if (!f->has_text && json_get(f->record, "text"))
		return refuse(why, "text", "must be a string");
	if (!f->has_text && f->kind != SOURCE_SKILL)
		return refuse(why, "text", "is missing");
	if (f->kind == SOURCE_USER || f->kind == SOURCE_AGENT) {
		f->locator =
			f->kind == SOURCE_USER ? LOCATOR_USER : LOCATOR_AGENT;
		/* More than a word would be some of the text itself. */
		if (json_is(f->record, "locator", "") ||
		    span_has(json_text(f->record, "locator"), " "))
			return 0;
	}
	return field(f,
		     json_get(f->record, "locator") ||
				     !json_get(f->record, "path")
			     ? "locator"
			     : "path",
		     LOCATOR_MAX, &f->locator, why);
}

int feed_parse(struct feed_line *f, struct span line, struct buf *why)
{
	const char *cause = NULL, *type = NULL;

	*f = (struct feed_line){ .harness = "feed", .cwd = "" };
	f->record = json_parse(line, &cause);
	if (!f->record) {
		buf_addf(why, "not a JSON object on one line: %s", cause);
		return -1;
	}
	if (field(f, "type", ID_MAX, &type, why) < 0)
		return -1;
	if (!str_in(type, "source write"))
		return refuse(why, "type", "must be source or write");
	if (field(f, "session", ID_MAX, &f->session, why) < 0 ||
	    field(f, "harness", ID_MAX, &f->harness, why) < 0 ||
	    field(f, "cwd", LOCATOR_MAX, &f->cwd, why) < 0 ||
	    read_time(f, why) < 0)
		return -1;
	if (!*f->cwd)
		f->cwd = NULL;
	f->is_write = str_eq(type, "write");
	return f->is_write ? field(f, "path", LOCATOR_MAX, &f->locator, why)
			   : read_source(f, why);
}
