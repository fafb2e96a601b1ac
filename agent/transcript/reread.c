#include "agent/transcript/reread.h"

#include <errno.h>

#include "agent/transcript/locate.h"
#include "scanner/base/table.h"
#include "scanner/source/answer.h"

struct rereader {
	struct cursor cursor;
	struct table calls; /* of struct pending_call, by call id */
	passage_fn *fn;
	void *context;
	bool stopped;
};

/* Where a call's result comes from. */
struct pending_call {
	struct inputs shown;
	struct sections sections;
};

static void pending_call_free(void *value)
{
	struct pending_call *call = value;

	inputs_release(&call->shown);
	sections_release(&call->sections);
	free(call);
}

static void pass_on(struct rereader *r, const struct passage *p)
{
	if (!r->stopped && (p->action || (p->count && span_trim(p->text).n)))
		r->stopped = !r->fn(r->context, p);
}

static void pass_on_result(struct rereader *r, const struct pending_call *call,
			   const struct event *e, struct passage p)
{
	const struct call_answer answer = { e->text, e->data, &call->sections,
					    NULL };
	struct answer_parts parts = { 0 };

	p.from = call->shown.v;
	p.count = call->shown.n;
	if (!answer_cut(&answer, &parts))
		pass_on(r, &p);
	EACH (part, parts) {
		struct inputs from = { 0 };

		inputs_add(&from, part->place.kind, part->place.locator);
		for (size_t i = part->first;
		     !part->place.locator && i < part->end; i++)
			inputs_add_all(&from, &call->sections.v[i].sources);
		p.text = buf_span(&part->text);
		p.from = from.v;
		p.count = from.n;
		p.through = answer_through(&answer, part);
		pass_on(r, &p);
		inputs_release(&from);
	}
	parts_release(&parts);
}

static void on_event(void *context, const struct event *e)
{
	struct rereader *r = context;
	struct passage p = { e->session, r->cursor.at, e->time,
			     .text = e->text };
	struct pending_call *call;

	if (e->type == EVENT_CALL) {
		call = table_get(&r->calls, span_of(e->call));
		if (!call) {
			call = xcalloc(1, sizeof(*call));
			table_put(&r->calls, span_of(e->call), call);
		}
		inputs_add_all(&call->shown, &e->action->sources);
		sections_release(&call->sections);
		sections_add_all(&call->sections, &e->action->sections);
		p.action = e->action;
	} else if (e->type == EVENT_SOURCE) {
		p.from = &e->source;
		p.count = 1;
	} else if (e->type == EVENT_RESULT && e->outcome != OUTCOME_REFUSED &&
		   (call = table_get(&r->calls, span_of(e->call)))) {
		pass_on_result(r, call, e, p);
	}
	pass_on(r, &p);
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
	table_release(&r.calls, pending_call_free);
	json_object_put(reading.state);
	free(moved);
	errno = error;
	return step == STEP_FAILED ? -1 : 0;
}
