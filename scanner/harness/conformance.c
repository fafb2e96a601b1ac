#include "scanner/harness/conformance.h"

#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/table.h"
#include "scanner/harness/feed.h"

static const char *const names[GRADES] = { "none", "capture", "lineage",
					   "replayable" };

/*
 * The times of a session's first source and first prompt, or NEVER. A line
 * without a time counts as 0.
 */
struct session {
	int64_t source, task;
	bool textless; /* it has read a skill whose text the feed omits */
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

static void add_shortfall(struct conformance *c, enum grade grade, int64_t line,
			  const char *reason)
{
	if (c->missed[grade]++ < SHORTFALLS_LISTED)
		PUSH(c->shortfalls,
		     (struct shortfall){ grade, line, xstrdup(reason) });
}

static struct session *session_of(struct table *sessions,
				  const struct feed_line *f)
{
	struct buf key = { 0 };
	struct session *s;

	buf_addf(&key, "%s%c%s", f->harness, '\0', f->session);
	s = table_get(sessions, buf_span(&key));
	if (!s) {
		s = xmalloc(sizeof(*s));
		*s = (struct session){ .source = NEVER, .task = NEVER };
		table_put(sessions, buf_span(&key), s);
	}
	buf_release(&key);
	return s;
}

static void take_source(struct conformance *c, struct session *s,
			const struct feed_line *f)
{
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

static void take_write(struct conformance *c, const struct session *s,
		       const struct feed_line *f)
{
	c->writes++;
	if (!is_one_of(f->locator[0], "/~") &&
	    !(f->cwd && is_one_of(f->cwd[0], "/~")))
		add_shortfall(
			c, GRADE_CAPTURE, c->lines,
			"the path is relative, and the line has no absolute "
			"\"cwd\"");
	if (!precedes(s->source, f))
		add_shortfall(
			c, GRADE_LINEAGE, c->lines,
			"the session reports no text that it read before this "
			"write");
	else if (!precedes(s->task, f))
		add_shortfall(
			c, GRADE_REPLAYABLE, c->lines,
			"the session reports no task, as a \"user\" source, "
			"before this write");
	else if (s->textless)
		add_shortfall(c, GRADE_REPLAYABLE, c->lines,
			      "a skill that the session read before this write "
			      "has no "
			      "\"text\"");
}

void conformance_judge(struct conformance *c, struct span feed)
{
	struct table sessions = { 0 };
	struct span line;

	*c = (struct conformance){ 0 };
	while (span_line(&feed, &line)) {
		struct feed_line f;

		c->lines++;
		if (!span_trim(line).n)
			continue;
		if (feed_line_parse(&f, line) < 0) {
			char *reason = error_take_message();

			add_shortfall(c, GRADE_CAPTURE, c->lines, reason);
			free(reason);
		} else if (f.is_write) {
			take_write(c, session_of(&sessions, &f), &f);
		} else {
			take_source(c, session_of(&sessions, &f), &f);
		}
		json_object_put(f.record);
	}
	c->sessions = (int64_t)sessions.n;
	c->empty = !c->sessions && !c->shortfalls.n;
	if (!c->writes)
		add_shortfall(c, GRADE_CAPTURE, 0, "the feed has no write");
	while (c->reached < GRADE_REPLAYABLE && !c->missed[c->reached + 1])
		c->reached++;
	table_release(&sessions, free);
}

void conformance_release(struct conformance *c)
{

	EACH (s, c->shortfalls)
		free(s->reason);
	free(c->shortfalls.v);
}
