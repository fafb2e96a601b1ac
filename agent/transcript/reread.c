#include "agent/transcript/reread.h"

#include <errno.h>

#include "agent/transcript/locate.h"
#include "scanner/base/table.h"

struct rereader {
	struct cursor cursor;
	/* Of struct inputs, by call id: where its result comes from. */
	struct table calls;
	passage_fn *fn;
	void *context;
	bool stopped;
};

static void inputs_free(void *value)
{
	inputs_release(value);
	free(value);
}

static void on_event(void *context, const struct event *e)
{
	struct rereader *r = context;
	struct passage p = { e->session, r->cursor.at, e->time,
			     .text = e->text };
	struct inputs *shown;

	if (e->type == EVENT_CALL) {
		shown = table_get(&r->calls, span_of(e->call));
		if (!shown) {
			shown = xcalloc(1, sizeof(*shown));
			table_put(&r->calls, span_of(e->call), shown);
		}
		inputs_add_all(shown, &e->action->sources);
		p.action = e->action;
	} else if (e->type == EVENT_SOURCE) {
		p.from = &e->source;
		p.count = 1;
	} else if (e->type == EVENT_RESULT && e->outcome != OUTCOME_REFUSED &&
		   (shown = table_get(&r->calls, span_of(e->call)))) {
		p.from = shown->v;
		p.count = shown->n;
	}
	if (!r->stopped && (p.action || (p.count && span_trim(p.text).n)))
		r->stopped = !r->fn(r->context, &p);
}

static void add_text(void *context, const struct event *e)
{
	struct strings *texts = context;

	if (e->type != EVENT_CALL && e->text.n)
		PUSH(*texts, span_dup(e->text));
}

int reread_record(const struct profile *profile, const char *path,
		  int64_t position, struct strings *texts)
{
	char *moved = locate_moved(profile, path);
	struct reading reading = { .transcript = moved,
				   .state = json_object_new_object(),
				   .emit = add_text,
				   .context = texts };
	struct cursor c;
	int rc = cursor_open(&c, profile, moved), error;

	while (rc >= 0 && (rc = cursor_approach(&c, position)) > 0)
		;
	c.next = position;
	if (rc == 0 && cursor_step(&c, &reading) == STEP_FAILED)
		rc = -1;
	error = errno;
	cursor_close(&c);
	json_object_put(reading.state);
	free(moved);
	errno = error;
	return rc;
}

int reread(const struct profile *profile, const char *path, passage_fn *fn,
	   void *context)
{
	struct rereader r = { .fn = fn, .context = context };
	char *moved = locate_moved(profile, path);
	struct reading reading = { .transcript = moved,
				   .state = json_object_new_object(),
				   .emit = on_event,
				   .context = &r };
	enum cursor_result step = cursor_open(&r.cursor, profile, moved) < 0
					  ? STEP_FAILED
					  : STEP_NOTHING;
	int error;

	while (step != STEP_FAILED && step != STEP_END && !r.stopped)
		step = cursor_step(&r.cursor, &reading);
	error = errno;
	cursor_close(&r.cursor);
	table_release(&r.calls, inputs_free);
	json_object_put(reading.state);
	free(moved);
	errno = error;
	return step == STEP_FAILED ? -1 : 0;
}
