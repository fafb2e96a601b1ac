/* A trial's life and its forms. Its steps are in the other replay_*.c. */
#include "agent/replay/replay.h"

#include "agent/store/replay.h"
#include "scanner/base/actor.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"

static void trial_release(struct trial *t)
{
	EACH (line, t->lines)
		free(line->text);
	EACH (input, t->inputs) {
		free(input->locator);
		buf_release(&input->text);
	}
	EACH (f, t->base)
		buf_release(&f->content);
	free(t->lines.v);
	free(t->inputs.v);
	free(t->base.v);
	buf_release(&t->task);
	strings_release(&t->missing);
	free(t->address);
	free(t->cause);
	free(t->log);
}

void replay_release(struct replay *r)
{
	EACH (t, r->trials)
		trial_release(t);
	EACH (text, r->given.others)
		buf_release(text);
	free(r->trials.v);
	free(r->readings.v);
	free(r->given.others.v);
	buf_release(&r->given.task);
	buf_release(&r->given.source);
	text_context_close(&r->text_context);
	lineage_release(&r->lineage);
}

void trial_end(struct trial *t, enum evidence outcome, const char *cause)
{
	if (t->cause)
		return;
	t->outcome = outcome;
	t->cause = xstrdup(cause);
}

/* What the answer and the entry have in common. Returns the source. */
static json_object *describe(json_object *o, const struct trial *t)
{
	json_object *source = json_set_object(o, "source"), *list;

	json_set_str(source, "kind", source_kind_name(t->source.kind));
	json_set_str(source, "locator", t->source.locator);
	json_set_str(o, "cause", t->cause);
	json_set_int(o, "pairs", (int64_t)t->pairs);
	json_set_int(o, "present", (int64_t)t->present);
	json_set_int(o, "withheld", (int64_t)t->withheld);
	list = json_set_array(o, "missing");
	EACH (what, t->missing)
		json_add(list, json_string(span_of(*what)));
	return source;
}

void replay_answer(json_object *o, const struct trial *t, bool ran)
{
	bool replaces = ran && regrade_replaces(t->outcome, t->before);
	json_object *list;

	version_describe_name(o, &t->page->version);
	describe(o, t);
	json_set_str(o, "outcome", ran ? evidence_name(t->outcome) : NULL);
	json_set_str(o, "evidence",
		     evidence_name(replaces ? t->outcome : t->before));
	json_set_int(o, "inputs", (int64_t)t->inputs.n);
	json_set_str(o, "log", t->log);
	list = json_set_array(o, "lines");
	EACH (line, t->lines) {
		json_object *item = json_add_object(list);

		json_set_str(item, "file", view_file(t->page, line->file));
		json_set_int(item, "line", (int64_t)line->line + 1);
		json_set_int(item, "present", (int64_t)line->present);
		json_set_int(item, "withheld", (int64_t)line->withheld);
	}
}

/* The command may hold a key, so only its hash is kept. */
static void add_conditions(json_object *body, const struct replay *r)
{
	const struct runner *runner = &r->settings->runner;
	struct digest hash = digest_of(span_of(runner->command));
	json_object *given = json_set_array(body, "given");

	json_set_str(body, "runner",
		     runner->command ? digest_hex(&hash).s : NULL);
	json_set_bool(body, "network", runner->network);
	if (r->given.task.n)
		json_add(given, json_string(span_of("task")));
	if (r->given.source.n)
		json_add(given, json_string(span_of("source")));
	if (r->given.others.n)
		json_add(given, json_string(span_of("others")));
}

json_object *replay_request(const struct replay *r, const struct trial *t,
			    const char *why)
{
	json_object *request = json_object_new_object(), *list;
	json_object *body = json_set_object(request, "body");
	char *by = actor_name();

	json_set_int(request, "skill", t->page->version.skill);
	json_set_int(request, "version", t->page->version.number);
	json_set_str(body, "by", by);
	json_set_str(body, "why", why);
	json_set_int(body, "ended", clock_now());
	json_set_str(body, "evidence", evidence_name(t->outcome));
	json_set_str(describe(body, t), "address", t->address);
	add_conditions(body, r);
	list = json_set_array(body, "lines");
	EACH (line, t->lines) {
		const size_t cells[] = { line->file, line->line + 1,
					 line->present, line->withheld };
		json_object *row = json_add(list, json_object_new_array());

		for (size_t i = 0; i < LEN(cells); i++)
			json_add(row, json_object_new_int64((int64_t)cells[i]));
	}
	free(by);
	return request;
}
