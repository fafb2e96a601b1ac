#include "scanner/harness/reader.h"

#include "scanner/base/clock.h"
#include "scanner/base/path.h"
#include "scanner/shell/shell.h"

static const struct {
	const char *name;
	reader_fn *read;
} readers[] = {
	{ "claude-code", read_claude_code },
	{ "codex", read_codex },
	{ "gemini", read_gemini },
	{ "pi", read_pi },
	{ "hermes", read_hermes },
	{ "hermes-ledger", read_hermes_ledger },
	{ "opencode", read_opencode },
};

reader_fn *reader_named(const char *name)
{
	for (size_t i = 0; i < LEN(readers); i++)
		if (str_eq(name, readers[i].name))
			return readers[i].read;
	return NULL;
}

void reader_record(reader_fn *reader, struct reading *r, json_object *record)
{
	if (!clock_parse(json_text(record, "timestamp"), &r->time))
		r->time = 0;
	tally_record(&r->tally, reader(r, record));
	if (r->time)
		json_set_int(r->state, "previous", r->time);
}

/* The piece may start within a record, so it cannot be parsed. */
int64_t reader_last_time(struct span text)
{
	static const char key[] = "\"timestamp\":";
	int64_t last = 0, time;
	size_t at;

	while ((at = span_find(text, key)) < text.n) {
		text = span_skip(text, at + strlen(key));
		if (clock_parse(span_between(span_take(text, 64), "\"", "\""),
				&time))
			last = time;
	}
	return last;
}

void reading_remember(struct reading *r, const char *key, const char *value)
{
	if (value && *value && !json_is(r->state, key, value))
		json_set_str(r->state, key, value);
}

const char *reading_cwd(const struct reading *r)
{
	return json_str(r->state, "cwd");
}

void reading_enter(struct reading *r, json_object *row)
{
	json_set_str(r->state, "session", json_str(row, "session"));
	json_set_str(r->state, "parent", json_str(row, "parent"));
	json_set_str(r->state, "cwd", json_str(row, "cwd"));
	r->time = MAX(0, MIN(json_int(row, "time"), NEVER / 2));
}

void reading_emit(struct reading *r, struct event event)
{
	event.session = json_str(r->state, "session");
	if (!event.session)
		event.session = path_base(r->transcript);
	event.parent = json_str(r->state, "parent");
	event.cwd = reading_cwd(r);
	event.time = r->time;
	if (event.type != EVENT_SOURCE && !event.call)
		return;
	tally_event(&r->tally);
	r->emit(r->context, &event);
}

void reading_source(struct reading *r, enum source_kind kind,
		    const char *locator, struct span text)
{
	struct event event = { .type = EVENT_SOURCE, .text = text };

	if (!locator || !*locator || !text.n)
		return;
	event.source.kind = kind;
	event.source.locator = kind == SOURCE_FILE || kind == SOURCE_SKILL
				       ? path_absolute(reading_cwd(r), locator)
				       : xstrdup(locator);
	if (event.source.locator)
		reading_emit(r, event);
	free(event.source.locator);
}

void reading_call(struct reading *r, const char *call, const struct action *a)
{
	reading_emit(r, (struct event){ .type = EVENT_CALL,
					.call = call,
					.action = a });
}

void reading_result(struct reading *r, const char *call, enum outcome outcome,
		    struct span text)
{
	reading_emit(r, (struct event){ .type = EVENT_RESULT,
					.call = call,
					.outcome = outcome,
					.text = text });
}

void reading_shell(struct action *a, const char *cwd, const char *dir,
		   struct span command)
{
	char *there = dir ? path_absolute(cwd, dir) : NULL;

	shell_describe(a, dir ? there : cwd, command);
	free(there);
}

void reading_typed_command(struct reading *r, struct event call)
{
	reading_source(r, SOURCE_USER, LOCATOR_USER,
		       buf_span(&call.action->text));
	reading_emit(r, call);
}

/* It began at some time since the record before, and its time is its id. */
void reading_typed_run(struct reading *r, struct span command,
		       struct span output)
{
	struct clock_text id = clock_iso(r->time);
	int64_t previous = json_int(r->state, "previous");
	struct action a = { 0 };

	shell_describe(&a, reading_cwd(r), command);
	reading_typed_command(
		r, (struct event){ .type = EVENT_CALL,
				   .call = id.s,
				   .action = &a,
				   .started = MIN(previous, r->time) });
	reading_result(r, id.s, OUTCOME_DONE, output);
	action_release(&a);
}

void reading_text(json_object *content, struct buf *out)
{
	buf_add(out, json_text(content, ""));
	JSON_EACH (part, content) {
		if (out->n)
			buf_addc(out, '\n');
		buf_add(out, json_text(part.v, "text"));
		buf_add(out, json_text(part.v, "resource.text"));
	}
}

void reading_other_tool(struct action *a, const char *name,
			json_object *arguments)
{
	static const char *const path_keys[] = { "path", "file_path",
						 "destination" };
	struct span url = json_text(arguments, "url");
	bool web = span_starts(url, "http://") || span_starts(url, "https://");

	inputs_add(&a->shown, web ? SOURCE_WEB : SOURCE_TOOL,
		   web ? url.p : name);
	for (size_t i = 0; i < LEN(path_keys); i++)
		action_target(a, NULL, json_str(arguments, path_keys[i]),
			      SCOPE_NAMED);
	/* A question about a page has the page's words, and is no echo. */
	if (!web || a->targets.n)
		json_strings(arguments, &a->text);
}
