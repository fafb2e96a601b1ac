#include "scanner/session/reader.h"

#include "scanner/base/clock.h"
#include "scanner/base/path.h"

static const struct {
	const char *name;
	reader_fn *read;
} readers[] = {
	{ "claude-code", read_claude_code },
	{ "codex", read_codex },
};

reader_fn *reader_named(const char *name)
{
	for (size_t i = 0; i < LEN(readers); i++)
		if (str_eq(name, readers[i].name))
			return readers[i].read;
	return NULL;
}

bool reader_line(reader_fn *reader, struct reading *r, struct span line)
{
	json_object *record;

	if (span_starts(line, "\xef\xbb\xbf"))
		line = span_skip(line, 3);
	record = json_parse(line, NULL);
	if (!record)
		return false;
	if (!clock_parse(json_text(record, "timestamp"), &r->time))
		r->time = 0;
	reader(r, record);
	json_object_put(record);
	return true;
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

void reading_emit(struct reading *r, struct event event)
{
	event.session = json_str(r->state, "session");
	if (!event.session)
		event.session = path_base(r->transcript);
	event.cwd = reading_cwd(r);
	event.time = r->time;
	if (event.type == EVENT_SOURCE || event.call)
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

void reading_result(struct reading *r, const char *call, enum outcome outcome,
		    struct span text)
{
	reading_emit(r, (struct event){ .type = EVENT_RESULT,
					.call = call,
					.outcome = outcome,
					.text = text });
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

	if (span_starts(url, "http://") || span_starts(url, "https://"))
		inputs_add(&a->shown, SOURCE_WEB, url.p);
	else
		inputs_add(&a->shown, SOURCE_TOOL, name);
	for (size_t i = 0; i < LEN(path_keys); i++)
		action_target(a, NULL, json_str(arguments, path_keys[i]),
			      SCOPE_NAMED);
	json_strings(arguments, &a->text);
}
