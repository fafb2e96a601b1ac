#include "scanner/harness/conformance.h"

#include "scanner/base/clock.h"
#include "scanner/harness/feed.h"

static const char *const names[GRADES] = { "none", "capture", "lineage",
					   "replayable" };

/* When it first had each, or NEVER. A line without a time has 0. */
struct session {
	int64_t source, task;
	bool textless; /* it has read a skill, and not said what was in it */
};

const char *grade_name(enum grade grade)
{
	return names[grade];
}

enum grade grade_named(const char *name)
{
	enum grade grade = GRADE_NONE;

	while (grade < GRADES && !str_eq(name, names[grade]))
		grade++;
	return grade;
}

static void miss(struct conformance *c, enum grade grade, int64_t line,
		 const char *reason)
{
	if (c->missed[grade]++ < SHORTFALLS_LISTED)
		PUSH(c->shortfalls,
		     (struct shortfall){ grade, line, xstrdup(reason) });
}

static struct session *session_of(struct conformance *c,
				  const struct feed_line *f)
{
	struct buf key = { 0 };
	struct session *s;

	buf_addf(&key, "%s%c%s", f->harness, '\0', f->session);
	s = table_get(&c->sessions, buf_span(&key));
	if (!s) {
		s = xmalloc(sizeof(*s));
		*s = (struct session){ .source = NEVER, .task = NEVER };
		table_put(&c->sessions, buf_span(&key), s);
	}
	buf_release(&key);
	return s;
}

static void take_source(struct conformance *c, const struct feed_line *f)
{
	struct session *s = session_of(c, f);

	c->sources++;
	if (f->has_text && !span_trim(f->text).n)
		return;
	s->textless |= !f->has_text;
	s->source = MIN(s->source, f->time);
	if (f->kind == SOURCE_USER)
		s->task = MIN(s->task, f->time);
}

static bool precedes(int64_t time, const struct feed_line *write)
{
	return time != NEVER && (!write->time || time <= write->time);
}

static void take_write(struct conformance *c, const struct feed_line *f)
{
	const struct session *s = session_of(c, f);

	c->writes++;
	if (!is_one_of(f->locator[0], "/~") &&
	    !(f->cwd && is_one_of(f->cwd[0], "/~")))
		miss(c, GRADE_CAPTURE, c->lines,
		     "the path is relative, and the line has no absolute "
		     "\"cwd\"");
	if (!precedes(s->source, f))
		miss(c, GRADE_LINEAGE, c->lines,
		     "the session reports no text that it read before this "
		     "write");
	else if (!precedes(s->task, f))
		miss(c, GRADE_REPLAYABLE, c->lines,
		     "the session reports no task, as a \"user\" source, "
		     "before this write");
	else if (s->textless)
		miss(c, GRADE_REPLAYABLE, c->lines,
		     "a skill that the session read before this write has no "
		     "\"text\"");
}

void conformance_take(struct conformance *c, struct span line)
{
	struct buf why = { 0 };
	struct feed_line f;

	c->lines++;
	if (!span_trim(line).n)
		return;
	if (feed_parse(&f, line, &why) < 0)
		miss(c, GRADE_CAPTURE, c->lines, buf_str(&why));
	else if (f.is_write)
		take_write(c, &f);
	else
		take_source(c, &f);
	json_object_put(f.record);
	buf_release(&why);
}

enum grade conformance_finish(struct conformance *c)
{
	enum grade grade = GRADE_NONE;

	if (!c->writes)
		miss(c, GRADE_CAPTURE, 0, "the feed has no write");
	while (grade < GRADE_REPLAYABLE && !c->missed[grade + 1])
		grade++;
	return grade;
}

void conformance_release(struct conformance *c)
{
	table_release(&c->sessions, free);
	EACH (s, c->shortfalls)
		free(s->reason);
	free(c->shortfalls.v);
}
