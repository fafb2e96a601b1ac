/*
 * Gemini CLI. A message is appended again whenever its calls move on, and each
 * copy is read, since an event that comes twice changes nothing. Patches and
 * rewinds only change what the model is sent next, so they are passed over. A
 * subagent's file lies in a folder named after its parent, whose session it is.
 */
#include "scanner/harness/gemini.h"

#include <limits.h>

#include "scanner/base/clock.h"
#include "scanner/base/digest.h"
#include "scanner/base/document.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"

#define CONTEXT "--- Context from: "
#define CONTEXT_END "\n--- End of Context from: "
#define MEMORIES "## Gemini Added Memories\n"
#define HOOK "<hook_context>"
#define HOOK_END "</hook_context>"
#define MENTION "\nContent from "
#define TYPED_RUN "I ran the following shell command:\n```sh\n"
#define TYPED_RESULT "\n```\n\nThis produced the following result:\n```\n"

/* read_result() takes apart the results of the last two ignored tools. */
static const struct tool_names tools = {
	.write = "write_file",
	.read = "read_file",
	.grep = "grep_search search_file_content",
	.search = "glob list_directory",
	.subagent = "invoke_agent delegate_to_agent codebase_investigator "
		    "generalist cli_help browser_agent",
	.question = "ask_user",
	.ignored =
		"write_todos update_topic complete_task "
		"enter_plan_mode exit_plan_mode activate_skill read_many_files",
};

/* The value of an argument, by its present name or else its old one. */
static const char *argument(json_object *args, const char *now, const char *old)
{
	return json_text(args, json_get(args, now) ? now : old).p;
}

/* Older versions kept only the project's hash: try each folder above `path`. */
static void recognise_project(struct reading *r, const char *path)
{
	char *dir = span_dup(span_take(span_of(path), PATH_MAX));

	while (*dir == '/' && !reading_cwd(r) && path_up(dir)) {
		struct digest d = digest_of(span_of(dir));

		if (json_is(r->state, "project", digest_hex(&d).s))
			reading_remember(r, "cwd", dir);
	}
	free(dir);
}

static void read_header(struct reading *r, json_object *header)
{
	bool subagent = json_is(header, "kind", "subagent");
	size_t n = span_find_last(span_of(r->transcript), "/chats/");
	char *file = xformat("%.*s/.project_root", (int)n, r->transcript);
	char *dir = xstrdup(r->transcript), *root;
	struct buf text = { 0 };

	path_up(dir);
	reading_remember(r, "session",
			 subagent && !str_eq(path_base(dir), "chats")
				 ? path_base(dir)
				 : json_str(header, "sessionId"));
	reading_remember(r, "project", json_str(header, "projectHash"));
	reading_delegate(r, subagent, json_str(header, "sessionId"));
	/* The project's path is kept beside the folder of chats. */
	file_read(file, &text, PATH_MAX);
	root = span_dup(span_trim(buf_span(&text)));
	if (*root == '/')
		reading_remember(r, "cwd", root);
	buf_release(&text);
	free(root);
	free(file);
	free(dir);
}

/* The pages are named in the prose of the prompt. */
static void describe_fetch(struct action *a, struct span text)
{
	size_t at;

	while ((at = span_find(text, "http")) < text.n) {
		struct span url = { text.p + at, 0 };

		url.n = strcspn(url.p, " \t\r\n\"<>`");
		text = span_skip(text, at + url.n);
		while (is_one_of(url.p[url.n - 1], ".,;:!?']") ||
		       (url.p[url.n - 1] == ')' && !span_has(url, "(")))
			url.n--;
		if (span_starts(url, "http://") ||
		    span_starts(url, "https://")) {
			char *page = span_dup(url);

			inputs_add(&a->sources, SOURCE_WEB, page);
			free(page);
		}
	}
	if (!a->sources.n)
		inputs_add(&a->sources, SOURCE_TOOL, "web_fetch");
}

/* The user's instructions have the first name that the settings give. */
static char *instructions_file(const char *home)
{
	char *file = path_join(home, "settings.json");
	json_object *settings = document_read(file).root;
	json_object *names = json_get(settings, "context.fileName");
	const char *name;

	if (!names)
		names = json_get(settings, "contextFileName");
	name = json_text(json_count(names) ? json_at(names, 0) : names, "").p;
	free(file);
	file = path_join(home, *name ? name : "GEMINI.md");
	json_object_put(settings);
	return file;
}

/* The tool of older versions adds a fact to a file that it does not name. */
static void describe_memory(const struct reading *r, struct action *a,
			    json_object *args)
{
	struct span chat = span_of(r->transcript);
	char *dir = span_dup(span_take(chat, span_find_last(chat, "/chats/")));
	char *file = NULL;

	if (json_is(args, "scope", "project"))
		file = path_join(dir, "memory/MEMORY.md");
	else if (path_up(dir) && path_up(dir))
		file = instructions_file(dir);
	action_write(a, NULL, file, false);
	buf_adds(&a->text, MEMORIES);
	json_strings(json_get(args, "fact"), &a->text);
	free(file);
	free(dir);
}

static void describe(struct reading *r, struct action *a, const char *name,
		     json_object *args)
{
	const char *file = argument(args, "file_path", "absolute_path");
	const char *dir = argument(args, "dir_path", "directory"), *cwd;

	recognise_project(r, file);
	cwd = reading_cwd(r);
	if (str_eq(name, "run_shell_command")) {
		reading_shell(a, cwd, *dir ? dir : ".",
			      json_text(args, "command"));
	} else if (str_eq(name, "replace")) {
		action_write(a, cwd, file, false);
		action_edit(a, json_str(args, "old_string"),
			    json_str(args, "new_string"));
	} else if (str_eq(name, "save_memory")) {
		describe_memory(r, a, args);
	} else if (str_eq(name, "web_fetch")) {
		describe_fetch(a, span_of(argument(args, "url", "prompt")));
	} else if (*name && !span_starts(span_of(name), "tracker_")) {
		reading_tool(a, &tools, name, args, cwd,
			     str_in(name, tools.grep) ? dir : file);
	}
}

static void read_file_named(struct reading *r, struct span name,
			    struct span text, const char *tool)
{
	char *path = span_dup(name);

	if (tool && span_starts(name, "/"))
		reading_emit(r, (struct event){ .type = EVENT_SOURCE,
						.source = { SOURCE_FILE, path },
						.through = { SOURCE_TOOL,
							     (char *)tool },
						.text = text });
	else
		reading_source(
			r, span_has(name, "://") ? SOURCE_TOOL : SOURCE_FILE,
			name, text);
	free(path);
}

/*
 * Reads files that are joined in one text. Each runs from `start` to `stop`,
 * and its first line is `header`, the file's name and " ---".
 */
static void read_files(struct reading *r, struct span text, const char *start,
		       const char *header, const char *stop, const char *tool)
{
	while ((text = span_skip(text, span_find(text, start))).n) {
		size_t end = span_find(text, stop);
		struct span block = span_take(text, end);

		read_file_named(r, span_between(block, header, " ---\n"),
				span_skip(block, span_find(block, "\n")), tool);
		text = span_skip(text, end);
	}
}

/* Reads GEMINI.md and other instruction files. */
static void read_contexts(struct reading *r, struct span text)
{
	read_files(r, text, CONTEXT, CONTEXT, CONTEXT_END, NULL);
}

/* A listing of the skill's folder follows the body, which may imitate one. */
static void read_skill(struct reading *r, struct span text)
{
	size_t end = span_find_last(text, "</instructions>");
	struct span dir = span_between(span_skip(text, end), "\n/", "\n");
	struct span body = span_take(text, end);

	/* The folder's name includes the slash that marked its start. */
	if (dir.n)
		reading_skill(r, (struct span){ dir.p - 1, dir.n + 1 },
			      span_skip(body, span_find(body, "\n    ")));
}

static struct span unwrapped(struct span text)
{
	if (!span_starts(text, "<untrusted_context"))
		return text;
	text = span_skip(text, span_find(text, "\n") + 1);
	return span_take(text, span_find_last(text, "\n</untrusted_context>"));
}

/* Older versions put the command before the output. */
void gemini_trim_shell_output(struct event *result)
{
	static const char *const trailers[] = {
		"\nProcess Group PGID: ", "\nBackground PIDs: ", "\nSignal: ",
		"\nExit Code: ",	  "\nError: (none)",
	};
	struct span text = unwrapped(result->text);

	if (span_starts(text, "Command: "))
		text = span_skip(text, span_find(text, "\nOutput: ") + 1);
	if (span_starts(text, "Output: "))
		text = span_skip(text, strlen("Output: "));
	else if (span_has(span_take(text, 40), " background"))
		result->outcome = OUTCOME_RUNNING;
	for (size_t i = 0; i < LEN(trailers); i++) {
		size_t last = span_find_last(text, "\n");

		if (span_starts(span_skip(text, last), trailers[i]))
			text.n = last;
	}
	result->text = span_is(text, "(empty)") ? span_of("") : text;
}

/*
 * Adds a call's result to `out`. After a resume, a call's parts include those
 * of the other calls in its message.
 */
static enum outcome collect_result(json_object *call, struct buf *out)
{
	enum outcome outcome = OUTCOME_REFUSED;

	JSON_EACH (part, json_get(call, "result")) {
		json_object *response =
			json_get(part.v, "functionResponse.response");
		const char *id = json_str(part.v, "functionResponse.id");

		if (id && !json_is(call, "id", id))
			continue;
		if (json_get(response, "output"))
			outcome = OUTCOME_DONE;
		json_strings(response, out);
		json_strings(json_get(part.v, "text"), out);
	}
	if (json_is(call, "status", "success"))
		return OUTCOME_DONE;
	return span_starts(buf_span(out), "MCP tool") ? OUTCOME_FAILED
						      : outcome;
}

static void read_result(struct reading *r, json_object *call)
{
	const char *name = json_text(call, "name").p;
	struct event e = { .type = EVENT_RESULT, .call = json_str(call, "id") };
	struct buf text = { 0 };
	char *saved = NULL;

	e.outcome = collect_result(call, &text);
	e.text = span_trim(buf_span(&text));
	if (str_eq(name, "run_shell_command")) {
		if (span_starts(e.text, "Output too large."))
			e.output = saved =
				span_dup(span_between(e.text, "see: ", "\n"));
		gemini_trim_shell_output(&e);
	} else if (str_eq(name, "activate_skill")) {
		read_skill(r, e.text);
	} else if (str_eq(name, "read_many_files")) {
		read_files(r, e.text, "--- /", "--- ", "\n--- /", name);
	} else {
		e.text = unwrapped(e.text);
	}
	/* Instructions stay in the result too: a file may pose as them. */
	if (str_in(name, "read_file write_file replace list_directory") &&
	    span_ends(e.text, "\n--- End Project Context ---"))
		read_contexts(r, e.text);
	reading_emit(r, e);
	buf_release(&text);
	free(saved);
}

/* The message is stamped before its calls, and a finished call at its end. */
static void read_calls(struct reading *r, json_object *calls)
{
	JSON_EACH (call, calls) {
		struct action a = { 0 };

		describe(r, &a, json_text(call.v, "name").p,
			 json_get(call.v, "args"));
		reading_call(r, json_str(call.v, "id"), &a);
	}
	JSON_EACH (call, calls) {
		int64_t ended;

		if (!span_in(json_text(call.v, "status"),
			     "success error cancelled"))
			continue;
		if (clock_parse(json_text(call.v, "timestamp"), &ended))
			r->time = ended;
		read_result(r, call.v);
	}
}

/*
 * A saved chat is resumed by appending its history as the model is sent it: a
 * call is a part of one message, and its result a part of the next.
 */
static void read_restored_calls(struct reading *r, json_object *message)
{
	r->copied = true;
	JSON_EACH (part, json_get(message, "content")) {
		json_object *call = json_get(part.v, "functionCall");
		const char *id = json_text(call, "id").p;
		struct action a = { 0 };

		if (!*id)
			continue;
		describe(r, &a, json_text(call, "name").p,
			 json_get(call, "args"));
		reading_call(r, id, &a);
		reading_note(r, id, "restored");
	}
}

static void read_restored_result(struct reading *r, json_object *part)
{
	json_object *response = json_get(part, "functionResponse"), *call;
	const char *id = json_text(response, "id").p;

	if (!reading_noted(r, id))
		return;
	reading_note(r, id, NULL);
	call = json_object_new_object();
	json_set_str(call, "id", id);
	json_set_str(call, "name", json_str(response, "name"));
	json_add(json_set_array(call, "result"), json_object_get(part));
	read_result(r, call);
	json_object_put(call);
}

static struct span unescaped(struct span text, struct buf *out)
{
	for (size_t i = 0; i < text.n; i++) {
		i += text.p[i] == '\\' && i + 1 < text.n;
		buf_addc(out, text.p[i]);
	}
	return buf_span(out);
}

/* The harness also writes in the user's role, as does a subagent's parent. */
static void read_prompt(struct reading *r, struct span text)
{
	struct span hook = span_between(text, HOOK, HOOK_END);
	struct buf command = { 0 }, output = { 0 };

	if (span_starts(span_trim(text), HOOK)) {
		reading_source(r, SOURCE_TOOL, span_of("hook"), hook);
		text = span_skip(text,
				 span_find(text, HOOK_END) + strlen(HOOK_END));
	}
	text = span_trim(text);
	if (span_starts(text, "<session_context>"))
		read_contexts(r, text);
	else if (span_starts(text, TYPED_RUN))
		reading_typed_run(
			r,
			unescaped(span_between(text, TYPED_RUN, TYPED_RESULT),
				  &command),
			unescaped(span_between(text, TYPED_RESULT, "\n```"),
				  &output));
	else if (span_has(text, "</state_snapshot>"))
		reading_relay(r, RELAY_SUMMARY, text);
	else if (!json_true(r->state, "subagent") &&
		 !span_starts(text, "System: ") &&
		 !span_starts(text, "[System: "))
		reading_prompt(r, text);
	buf_release(&command);
	buf_release(&output);
}

bool gemini_read_attached(struct reading *r, struct gemini_attached *at,
			  struct span text)
{
	if (span_starts(text, "\n--- Content from referenced ")) {
		at->open = true;
	} else if (!at->open) {
		return false;
	} else if (span_starts(text, "\n--- End of content")) {
		at->open = false;
	} else if (span_starts(text, MENTION) && span_ends(text, ":\n")) {
		at->name = span_between(text, MENTION, ":\n");
		at->name = span_skip(at->name, span_starts(at->name, "@"));
	} else {
		read_file_named(r, at->name, text, NULL);
	}
	return true;
}

/* What a slash command expands to was not typed, and may hold any output. */
static void read_user(struct reading *r, json_object *message)
{
	json_object *content = json_get(message, "content");
	struct gemini_attached attached = { 0 };
	struct buf shown = { 0 };
	bool expanded, answers = false;

	JSON_EACH (part, content)
		if (json_get(part.v, "functionResponse")) {
			read_restored_result(r, part.v);
			answers = true;
		}
	if (answers)
		return;
	reading_text(json_get(message, "displayContent"), &shown);
	expanded = span_starts(buf_span(&shown), "/");
	read_prompt(r, expanded ? buf_span(&shown) : json_text(content, ""));
	JSON_EACH (part, content) {
		struct span text = json_text(part.v, "text");

		if (gemini_read_attached(r, &attached, text))
			continue;
		if (expanded)
			reading_source(r, SOURCE_TOOL, span_of("slash-command"),
				       text);
		else
			read_prompt(r, text);
	}
	buf_release(&shown);
}

bool read_gemini(struct reading *r, json_object *record)
{
	const char *type = json_text(record, "type").p;

	if (str_eq(type, "user") && json_get(record, "content"))
		read_user(r, record);
	else if (str_eq(type, "gemini") && json_get(record, "toolCalls"))
		read_calls(r, json_get(record, "toolCalls"));
	else if (str_eq(type, "gemini"))
		read_restored_calls(r, record);
	else if (!*type && json_str(record, "sessionId"))
		read_header(r, record);
	else if (str_eq(type, "info") &&
		 span_starts(json_text(record, "id"), "import-"))
		reading_copies_follow(r);
	else
		return str_in(type, "info warning error") ||
		       json_get(record, "$set") || json_get(record, "$patch") ||
		       json_get(record, "$rewindTo");
	return true;
}
