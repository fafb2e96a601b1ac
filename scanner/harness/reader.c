#include "scanner/harness/reader.h"

#include <limits.h>

#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/shell/shell.h"
#include "scanner/source/section.h"

#define NOTES_MAX 128
#define NOTE_LENGTH_MAX 1024
#define AUTHOR_MAX 256

static const struct {
	const char *name;
	reader_fn *read;
} readers[] = {
	{ "claude-code", read_claude_code },
	{ "codex", read_codex },
	{ "codex-memory", read_codex_memory },
	{ "gemini", read_gemini },
	{ "pi", read_pi },
	{ "hermes", read_hermes },
	{ "hermes-ledger", read_hermes_ledger },
	{ "opencode", read_opencode },
	{ "copilot", read_copilot },
	{ "qwen", read_qwen },
	{ "openclaw", read_openclaw },
	{ "openclaw-audit", read_openclaw_audit },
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
	r->record = json_str(record, "uuid");
	r->copied = r->time < json_int(r->state, "copies_before");
	if (!r->copied)
		json_object_object_del(r->state, "copies_before");
	tally_record(&r->tally, reader(r, record));
	r->record = NULL;
	if (r->time)
		json_set_int(r->state, "previous", r->time);
}

/* The text may start within a record, so it cannot be parsed as JSON. */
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

void reading_note(struct reading *r, const char *key, const char *value)
{
	json_object *notes = json_get(r->state, "notes");

	if (!notes)
		notes = json_set_object(r->state, "notes");
	/* Fields stay in the order in which they were added. */
	json_object_object_del(notes, key);
	if (value && strlen(key) + strlen(value) <= NOTE_LENGTH_MAX)
		json_set_str(notes, key, value);
	if (json_object_object_length(notes) > NOTES_MAX)
		json_object_object_del(notes, json_first_field(notes).key);
}

const char *reading_noted(const struct reading *r, const char *key)
{
	return json_str(
		json_object_object_get(json_get(r->state, "notes"), key), "");
}

void reading_renumber_calls(struct reading *r)
{
	json_set_int(r->state, "answered", r->time);
}

char *reading_call_id(const struct reading *r, struct span given)
{
	return xformat("%lld %s", (long long)json_int(r->state, "answered"),
		       given.p);
}

void reading_enter(struct reading *r, json_object *row)
{
	json_set_str(r->state, "session", json_str(row, "session"));
	json_set_str(r->state, "parent", json_str(row, "parent"));
	json_set_int(r->state, "forked", json_int(row, "forked"));
	json_set_str(r->state, "cwd", json_str(row, "cwd"));
	r->time = MAX(0, MIN(json_int(row, "time"), NEVER / 2));
}

void reading_delegate(struct reading *r, bool subagent, const char *id)
{
	if (subagent)
		reading_remember(r, "agent", id && *id ? id : LOCATOR_AGENT);
	else
		json_object_object_del(r->state, "agent");
}

void reading_copies_follow(struct reading *r)
{
	json_set_int(r->state, "copies_before", r->time);
}

void reading_emit(struct reading *r, struct event event)
{
	event.session = json_str(r->state, "session");
	if (!event.session)
		event.session = path_base(r->transcript);
	event.agent = json_str(r->state, "agent");
	event.parent = json_str(r->state, "parent");
	event.forked = json_int(r->state, "forked");
	event.copied = r->copied;
	event.record = r->record;
	event.cwd = reading_cwd(r);
	event.time = r->time;
	if (event.type != EVENT_SOURCE && event.type != EVENT_RELAY &&
	    !event.call)
		return;
	tally_event(&r->tally);
	r->emit(r->context, &event);
}

void reading_source(struct reading *r, enum source_kind kind,
		    struct span locator, struct span text)
{
	struct event event = { .type = EVENT_SOURCE, .text = text };
	char *name = span_dup(locator), *path = NULL;

	event.source = (struct input){ kind, name };
	if (*name && text.n) {
		if (kind == SOURCE_FILE || kind == SOURCE_SKILL)
			event.source.locator = path =
				path_absolute(reading_cwd(r), name);
		if (event.source.locator)
			reading_emit(r, event);
	}
	free(path);
	free(name);
}

void reading_prompt(struct reading *r, struct span text)
{
	if (json_str(r->state, "agent"))
		reading_relay(r, RELAY_TASK, text);
	else
		reading_source(r, SOURCE_USER, span_of(LOCATOR_USER), text);
}

static void emit_by(struct reading *r, struct event event, struct span author)
{
	char *name = span_dup(span_take(author, AUTHOR_MAX));

	event.author = *name ? name : NULL;
	if (event.text.n)
		reading_emit(r, event);
	free(name);
}

void reading_answer(struct reading *r, struct span author, struct span text)
{
	emit_by(r,
		(struct event){
			.type = EVENT_SOURCE,
			.source = { SOURCE_AGENT, (char *)LOCATOR_AGENT },
			.text = text },
		author);
}

void reading_plan_prompt(struct reading *r, struct span author,
			 struct span text)
{
	emit_by(r,
		(struct event){
			.type = EVENT_SOURCE,
			.source = { SOURCE_AGENT, (char *)LOCATOR_PLAN },
			.through = { SOURCE_USER, (char *)LOCATOR_USER },
			.text = text },
		author);
}

void reading_summary_prompt(struct reading *r, struct span author,
			    struct span text)
{
	emit_by(r,
		(struct event){
			.type = EVENT_SOURCE,
			.source = { SOURCE_AGENT, (char *)LOCATOR_SUMMARY },
			.text = text },
		author);
}

void reading_relay(struct reading *r, enum relay_kind kind, struct span text)
{
	if (text.n)
		reading_emit(r, (struct event){ .type = EVENT_RELAY,
						.relay = kind,
						.text = text });
}

void reading_skill(struct reading *r, struct span dir, struct span text)
{
	char *path =
		xformat("%.*s/" SKILL_FILE, (int)MIN(dir.n, PATH_MAX), dir.p);

	reading_source(r, SOURCE_SKILL, span_of(path), text);
	free(path);
}

void reading_skill_again(struct reading *r, const char *file)
{
	char *path = file ? path_absolute(reading_cwd(r), file) : NULL;

	if (path)
		reading_emit(r,
			     (struct event){ .type = EVENT_SOURCE,
					     .source = { SOURCE_SKILL, path },
					     .text = span_of("") });
	free(path);
}

void reading_command(struct action *a, struct span command)
{
	command = span_trim(command);
	command = span_skip(command, span_starts(command, "/"));
	free(a->command);
	a->command = span_dup(span_word(command, "._-:"));
}

void reading_subagent(struct action *a, json_object *arguments)
{
	static const char *const keys[] = { "subagent_type", "agent_type",
					    "agent_name", "agent" };

	for (size_t i = 0; i < LEN(keys) && !a->subagent; i++)
		str_set(&a->subagent, json_str(arguments, keys[i]));
}

void reading_call(struct reading *r, const char *call, struct action *a)
{
	reading_emit(r, (struct event){ .type = EVENT_CALL,
					.call = call,
					.action = a });
	action_release(a);
}

void reading_result(struct reading *r, const char *call, enum outcome outcome,
		    struct span text)
{
	reading_emit(r, (struct event){ .type = EVENT_RESULT,
					.call = call,
					.outcome = outcome,
					.text = text });
}

void reading_background_call(struct reading *r, const char *call,
			     struct action *a, int64_t started)
{
	reading_emit(r, (struct event){ .type = EVENT_CALL,
					.call = call,
					.action = a,
					.started = started,
					.background = true });
	reading_result(r, call, OUTCOME_DONE, span_of(""));
	action_release(a);
}

void reading_shell(struct action *a, const char *cwd, const char *dir,
		   struct span command)
{
	char *absolute = dir ? path_absolute(cwd, dir) : NULL;

	shell_describe(a, dir ? absolute : cwd, command);
	free(absolute);
}

void reading_typed_command(struct reading *r, const char *call,
			   struct span command, int64_t started)
{
	struct action a = { 0 };

	shell_describe(&a, reading_cwd(r), command);
	reading_prompt(r, buf_span(&a.text));
	reading_emit(r, (struct event){ .type = EVENT_CALL,
					.call = call,
					.action = &a,
					.started = started });
	action_release(&a);
}

/* The command began after the previous record. Its time serves as its id. */
void reading_typed_run(struct reading *r, struct span command,
		       struct span output)
{
	struct clock_text id = clock_iso(r->time);
	int64_t previous = json_int(r->state, "previous");

	reading_typed_command(r, id.s, command, MIN(previous, r->time));
	reading_result(r, id.s, OUTCOME_DONE, output);
}

static bool is_web(struct span url)
{
	return span_starts(url, "http://") || span_starts(url, "https://");
}

void reading_text(json_object *content, struct buf *out)
{
	buf_add(out, json_text(content, ""));
	JSON_EACH (part, content) {
		struct span uri = json_text(part.v, "resource.uri");

		/* Each block is a paragraph, which may be another page's. */
		if (out->n)
			buf_adds(out, "\n\n");
		if (is_web(uri))
			buf_addf(out, "Source URL: %s\n", uri.p);
		buf_add(out, json_text(part.v, "text"));
		buf_add(out, json_text(part.v, "resource.text"));
	}
}

struct span reading_file_name(struct span text)
{
	size_t n = span_word(text, "._-").n;

	while (n && text.p[n - 1] == '.')
		n--;
	return span_take(text, n);
}

static void add_tool(struct action *a, enum section_form form, const char *name,
		     const char *dir)
{
	inputs_add(&a->sources, SOURCE_TOOL, name);
	inputs_add(&sections_add(&a->sections, form, name, dir)->sources,
		   SOURCE_TOOL, name);
}

void reading_pages(struct action *a, const char *name)
{
	add_tool(a, SECTION_PAGES, name, NULL);
}

/* Given one file, a tool may not name it, and its lines could name another. */
static void describe_grep(struct action *a, const struct tool_names *tools,
			  const char *name, const char *cwd, const char *path)
{
	char *dir = path_absolute(cwd, path && *path ? path : ".");
	struct stat st;

	if (dir && file_stat(dir, &st) == 0 ? !S_ISDIR(st.st_mode)
					    : path && shell_names_file(path))
		action_show_file(a, cwd, path);
	else
		add_tool(a, SECTION_GREP, name,
			 tools->greps_from_cwd ? cwd : dir);
	free(dir);
}

void reading_tool(struct action *a, const struct tool_names *tools,
		  const char *name, json_object *arguments, const char *cwd,
		  const char *path)
{
	if (str_in(name, tools->write)) {
		action_write(a, cwd, path, true);
		buf_add(&a->text, json_text(arguments, "content"));
	} else if (str_in(name, tools->read)) {
		action_show_file(a, cwd, path);
	} else if (str_in(name, tools->grep)) {
		describe_grep(a, tools, name, cwd, path);
	} else if (str_in(name, tools->search)) {
		inputs_add(&a->sources, SOURCE_TOOL, name);
	} else if (str_in(name, tools->subagent)) {
		inputs_add(&a->sources, SOURCE_AGENT, LOCATOR_AGENT);
		reading_subagent(a, arguments);
		json_strings(arguments, &a->text);
	} else if (str_in(name, tools->question)) {
		inputs_add(&a->sources, SOURCE_USER, LOCATOR_USER);
		json_strings(arguments, &a->text);
	} else if (!str_in(name, tools->ignored)) {
		reading_other_tool(a, name, arguments);
	}
}

/* The one page that the arguments ask for. Empty if there is none. */
static struct span page_asked_for(json_object *arguments)
{
	static const char *const keys[] = { "url", "uri", "urls" };

	for (size_t i = 0; i < LEN(keys); i++) {
		json_object *value = json_get(arguments, keys[i]);

		if (json_count(value) == 1)
			value = json_at(value, 0);
		if (is_web(json_text(value, "")))
			return json_text(value, "");
	}
	return span_of("");
}

/* Is it a harness's own tool for getting a page? */
static bool is_fetcher(const char *name)
{
	return span_in_any_case(span_of(name),
				"webfetch web_fetch fetch browser") ||
	       span_starts(span_of(name), "browser_");
}

void reading_other_tool(struct action *a, const char *name,
			json_object *arguments)
{
	static const char *const path_keys[] = { "path", "file_path",
						 "destination" };
	struct span url = page_asked_for(arguments);
	bool web = url.n;

	if (web)
		inputs_add(&a->sources, SOURCE_WEB, url.p);
	else
		reading_pages(a, name);
	if (web && !is_fetcher(name))
		str_set(&a->through, name);
	for (size_t i = 0; i < LEN(path_keys); i++)
		action_target(a, NULL, json_str(arguments, path_keys[i]),
			      SCOPE_NAMED);
	/*
	 * Arguments that only ask about a page quote it, and are not the
	 * model's own text.
	 */
	if (!web || a->targets.n)
		json_strings(arguments, &a->text);
}
