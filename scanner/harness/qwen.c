/*
 * Qwen Code, a fork of Gemini CLI that keeps Gemini's parts in records of its
 * own. A subagent's file carries its parent's session id, so the two are one
 * session here.
 */
#include "scanner/harness/gemini.h"

#define SKILL_HEADER "Base directory for this skill: "
#define SKILL_ARGUMENTS "\n\nYour invocation arguments have been written "

static const struct tool_names tools = {
	.write = "write_file",
	.read = "read_file",
	.grep = "grep_search search_file_content",
	.search = "glob list_directory",
	.subagent = "agent task",
	.question = "ask_user_question",
	.ignored = "skill tool_search todo_write save_memory enter_plan_mode "
		   "exit_plan_mode task_create task_update task_list task_stop "
		   "send_message list_agents structured_output",
};

/* Tags that open a part which the harness or a hook added to a prompt. */
static const char *const injected_tags[] = {
	"<system-reminder>",
	"<qwen:user-prompt-submit-context>",
};

static void describe(struct action *a, const char *cwd, const char *name,
		     json_object *args)
{
	const char *file;

	/* Most tools are reached through this one. */
	if (str_eq(name, "tool_call")) {
		name = json_text(args, "name").p;
		args = json_get(args, "arguments");
	}
	file = json_str(args, "file_path");
	if (str_in(name, "run_shell_command monitor")) {
		struct span dir = json_text(args, "directory");

		reading_shell(a, cwd, dir.n ? dir.p : NULL,
			      json_text(args, "command"));
	} else if (str_in(name, "edit replace")) {
		action_write(a, cwd, file, false);
		action_edit(a, json_str(args, "old_string"),
			    json_str(args, "new_string"));
	} else if (*name) {
		if (!file)
			file = json_str(args, "absolute_path");
		reading_tool(a, &tools, name, args, cwd,
			     file ? file : json_text(args, "path").p);
	}
}

static void read_call(struct reading *r, json_object *call)
{
	char *id = reading_call_id(r, json_text(call, "id"));
	struct action a = { 0 };

	describe(&a, reading_cwd(r), json_text(call, "name").p,
		 json_get(call, "args"));
	reading_call(r, id, &a);
	free(id);
}

/* A paragraph that names the skill's folder comes before its body. */
static void read_skill(struct reading *r, struct span text)
{
	if (span_starts(text, SKILL_HEADER))
		reading_skill(r, span_between(text, SKILL_HEADER, "\n"),
			      span_skip(text, span_find(text, "\n\n")));
}

/*
 * Leaves the head and tail of a long result. Returns the file that holds all of
 * it, or NULL: a page may imitate the note, and name any file.
 */
static char *trim_long_output(struct span *text)
{
	static const char start[] = "Truncated part of the output:\n";
	char *path;

	if (!span_starts(*text, "Tool output was too large") ||
	    !span_has(*text, start))
		return NULL;
	path = span_dup(span_between(*text, "saved to: ", "\n"));
	*text = span_skip(*text, span_find(*text, start) + strlen(start));
	if (!span_ends(span_of(path), ".output"))
		str_set(&path, NULL);
	return path;
}

static void read_result(struct reading *r, json_object *record,
			json_object *result)
{
	char *id = reading_call_id(r, json_text(result, "id")), *saved;
	struct event e = { .type = EVENT_RESULT, .call = id };
	json_object *display = json_get(record, "toolCallResult.resultDisplay");
	bool shell = json_is(result, "name", "run_shell_command") ||
		     json_is(display, "type", "shell_result");
	struct buf text = { 0 };

	json_strings(json_get(result, "response"), &text);
	e.text = span_trim(buf_span(&text));
	e.output = saved = trim_long_output(&e.text);
	/* A command that ran and failed may have written. */
	if (json_get(result, "response.error") &&
	    !(shell && (span_starts(e.text, "Command: ") ||
			json_is(display, "type", "shell_result")))) {
		e.outcome = OUTCOME_REFUSED;
	} else if (shell && !saved && span_starts(e.text, "Background shell")) {
		e.outcome = OUTCOME_RUNNING;
		e.output = saved =
			span_dup(span_between(e.text, "\noutput file: ", "\n"));
		e.text.n = 0;
	} else if (shell) {
		gemini_trim_shell_output(&e);
	} else if (json_is(result, "name", "skill")) {
		read_skill(r, e.text);
	}
	reading_emit(r, e);
	buf_release(&text);
	free(saved);
	free(id);
}

/*
 * "/name" puts the skill first, and then any arguments. A body could imitate
 * those, but not the name of their file, which has the session's id.
 */
static void read_invocation(struct reading *r, struct span text)
{
	size_t at = span_find_last(text, SKILL_ARGUMENTS);
	struct span rest = span_skip(text, at);
	const char *session = json_str(r->state, "session");

	if (session &&
	    span_has(span_between(rest, "<skill-args-file>", "<"), session)) {
		text.n = span_find_last(span_take(text, at), "\n\n/");
		reading_prompt(
			r, span_between(rest, "<skill-args>", "</skill-args>"));
	}
	read_skill(r, text);
}

static bool is_injected(struct span text)
{
	for (size_t i = 0; i < LEN(injected_tags); i++)
		if (span_starts(span_trim(text), injected_tags[i]))
			return true;
	return false;
}

/* Older records have no "provenance". */
static bool may_be_typed(json_object *record)
{
	const char *provenance = json_str(record, "provenance");
	const char *subtype = json_str(record, "subtype");

	return !json_true(record, "isSidechain") &&
	       (provenance
			? str_eq(provenance, "real_user")
			: !subtype || str_eq(subtype, "mid_turn_user_message"));
}

static void read_user(struct reading *r, json_object *record)
{
	struct span shown = json_text(record, "systemPayload.displayText");
	struct gemini_attached attached = { 0 };
	bool typed = may_be_typed(record);
	bool expanded = typed && span_starts(shown, "/");

	if (typed && !json_get(record, "subtype"))
		reading_renumber_calls(r);
	if (expanded)
		reading_prompt(r, shown);
	JSON_EACH (part, json_get(record, "message.parts")) {
		struct span text = json_text(part.v, "text");

		if (gemini_read_attached(r, &attached, text) ||
		    is_injected(text))
			continue;
		if (span_starts(text, SKILL_HEADER))
			read_invocation(r, text);
		else if (!typed && span_has(text, "<task-notification>"))
			reading_answer(
				r, span_of(""),
				span_between(text, "<result>", "</result>"));
		else if (expanded && !span_eq(text, shown))
			reading_source(r, SOURCE_TOOL, span_of("slash-command"),
				       text);
		else if (typed ? !expanded : json_true(record, "isSidechain"))
			reading_prompt(r, text);
	}
}

/*
 * The agents that extract memories and skills from a conversation have no
 * transcript. Their calls show only in the session's telemetry, once each has
 * ended, and without its result.
 */
static void read_telemetry(struct reading *r, json_object *event)
{
	struct span prompt = json_text(event, "prompt_id");
	int64_t took = MAX(0, MIN(json_int(event, "duration_ms"), r->time));
	struct action a = { 0 };
	char *id;

	if (!span_has(prompt, "#managed-") || !json_true(event, "success") ||
	    !json_str(event, "function_name"))
		return;
	id = xformat("%s %s", prompt.p, json_text(event, "call_id").p);
	describe(&a, reading_cwd(r), json_str(event, "function_name"),
		 json_get(event, "function_args"));
	reading_background_call(r, id, &a, r->time - took);
	free(id);
}

/* The history that is left after a compression starts with the summary. */
static void read_compression(struct reading *r, json_object *payload)
{
	json_object *first = json_at(json_get(payload, "compressedHistory"), 0);

	reading_relay(r, RELAY_SUMMARY,
		      json_text(json_at(json_get(first, "parts"), 0), "text"));
}

bool read_qwen(struct reading *r, json_object *record)
{
	json_object *parts = json_get(record, "message.parts");
	const char *type = json_text(record, "type").p;

	/* The daemon keeps a ledger of prompts beside a session's file. */
	if (span_ends(span_of(r->transcript), ".ledger.jsonl"))
		return true;
	reading_remember(r, "session", json_str(record, "sessionId"));
	reading_remember(r, "cwd", json_str(record, "cwd"));
	reading_delegate(r, json_true(record, "isSidechain"),
			 json_str(record, "agentId"));
	r->copied = json_get(record, "forkedFrom");
	if (str_eq(type, "user") && parts) {
		read_user(r, record);
	} else if (str_eq(type, "assistant") && parts) {
		JSON_EACH (part, parts)
			if (json_get(part.v, "functionCall"))
				read_call(r, json_get(part.v, "functionCall"));
	} else if (str_eq(type, "tool_result") && parts) {
		JSON_EACH (part, parts)
			if (json_get(part.v, "functionResponse"))
				read_result(
					r, record,
					json_get(part.v, "functionResponse"));
	} else if (str_eq(type, "system")) {
		read_telemetry(r, json_get(record, "systemPayload.uiEvent"));
		read_compression(r, json_get(record, "systemPayload"));
	} else {
		return false;
	}
	return true;
}
