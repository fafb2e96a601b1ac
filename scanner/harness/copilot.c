/*
 * GitHub Copilot CLI. Events are flushed in batches, so a file may be written
 * before its call is, but each keeps the time at which it happened. Subagents
 * write to their parent's file, and are one session with it.
 */
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/harness/reader.h"
#include "scanner/shell/shell.h"

#define INSTRUCTION "<custom_instruction>"
#define INSTRUCTION_END "</custom_instruction>"
#define SHELL_ID "shellId: "

/* How many instructions are read, and how many files each is compared with. */
#define INSTRUCTION_TEXTS_MAX 32
#define INSTRUCTION_FILES_MAX 256

static const struct tool_names tools = {
	.read = "view",
	.grep = "grep rg",
	.greps_from_cwd = true,
	.search = "glob read_bash",
	.subagent = "task read_agent",
	.question = "ask_user",
	.ignored = "skill report_intent update_todo sql store_memory "
		   "task_complete exit_plan_mode list_bash stop_bash "
		   "list_agents write_agent",
};

/* Families of events, by their first word, that hold nothing else of use. */
static const char ignored_families[] =
	"session hook permission subagent mcp model sandbox workflow abort "
	"tool_search external_tool human_response";
static const char ignored_events[] =
	"assistant.turn_start assistant.turn_end assistant.reasoning "
	"assistant.fusion_phase_completed assistant.fusion_phase_failed "
	"system.notification skill.context_delivered "
	"skill.context_delivered_ref";

/* The editor also comes as one tool, whose "command" says what to do. */
static const char *editor_command(const char *name, json_object *arguments)
{
	const char *command = json_text(arguments, "command").p;

	if (!str_eq(name, "str_replace_editor"))
		return name;
	return str_in(command, "view create") ? command : "edit";
}

static void describe(struct action *a, const char *cwd, const char *name,
		     json_object *arguments)
{
	const char *path = json_str(arguments, "path");

	name = editor_command(name, arguments);
	if (str_eq(name, "bash")) {
		shell_describe(a, cwd, json_text(arguments, "command"));
	} else if (str_in(name, "create edit")) {
		action_write(a, cwd, path, str_eq(name, "create"));
		json_strings(json_get(arguments, "file_text"), &a->text);
		action_edit(a, json_str(arguments, "old_str"),
			    json_str(arguments, "new_str"));
	} else if (str_eq(name, "apply_patch")) {
		action_patch(a, cwd, json_text(arguments, ""));
		action_patch(a, cwd, json_text(arguments, "input"));
	} else if (*name) {
		reading_tool(a, &tools, name, arguments, cwd,
			     path ? path : json_text(arguments, "paths").p);
	}
}

/* `name` is the key of the tool's name. */
static void read_call(struct reading *r, json_object *call, const char *name,
		      bool approved)
{
	const char *tool = json_text(call, name).p;
	char *id = reading_call_id(r, json_text(call, "toolCallId"));
	struct action a = { 0 };

	describe(&a, reading_cwd(r), tool, json_get(call, "arguments"));
	/* A result does not name its tool. */
	if (str_in(tool, "bash read_bash"))
		reading_note(r, id, tool);
	reading_emit(r, (struct event){ .type = EVENT_CALL,
					.call = id,
					.action = &a,
					.approved = approved });
	action_release(&a);
	free(id);
}

/* The key of the note that says which call started a shell. */
static char *shell_key(struct span id)
{
	return xformat(SHELL_ID "%.*s", (int)MIN(id.n, 64), id.p);
}

/*
 * A shell's output ends with a line that has the shell's id, and says whether
 * it has ended. What read_bash shows is more of the result of the call that
 * started the shell.
 */
static void read_shell_result(struct reading *r, struct event e, bool starts)
{
	size_t end = span_has(e.text, "\n") ? span_find_last(e.text, "\n") : 0;
	struct span last = span_trim(span_skip(e.text, end));
	char *key =
		shell_key(span_word(span_between(last, SHELL_ID, ">"), "._-"));

	if (span_starts(last, "<") && span_has(last, SHELL_ID)) {
		e.text.n = end;
		if (!span_has(last, " exit code "))
			e.outcome = OUTCOME_RUNNING;
		if (starts)
			reading_note(r, key,
				     e.outcome == OUTCOME_RUNNING ? e.call
								  : NULL);
		else if (reading_noted(r, key))
			e.call = reading_noted(r, key);
	}
	reading_emit(r, e);
	free(key);
}

/* The file that holds all of a long result, or NULL. A page may name any. */
static char *saved_output(struct span text)
{
	char *path = span_dup(span_between(text, "Saved to: ", "\n"));

	if (!span_starts(text, "Output too large") ||
	    !strstr(path_base(path), "-copilot-tool-output-"))
		str_set(&path, NULL);
	return path;
}

static void read_result(struct reading *r, json_object *data)
{
	char *id = reading_call_id(r, json_text(data, "toolCallId"));
	struct event e = { .type = EVENT_RESULT,
			   .call = id,
			   .text = json_text(data, "result.content") };
	const char *shell = reading_noted(r, id);
	char *saved = saved_output(e.text);

	e.output = saved;
	if (!json_true(data, "success") && !json_get(data, "shellExecution"))
		e.outcome = OUTCOME_REFUSED;
	if (shell)
		read_shell_result(r, e, str_eq(shell, "bash"));
	else
		reading_emit(r, e);
	reading_note(r, id, NULL);
	free(saved);
	free(id);
}

/* A message with a "source" is a subagent's task, or the harness's own. */
static void read_user(struct reading *r, json_object *event, json_object *data)
{
	struct span text = json_text(data, "content");
	struct span source = json_text(data, "source");

	JSON_EACH (a, json_get(data, "attachments"))
		reading_source(r, SOURCE_FILE, json_text(a.v, "filePath"),
			       json_text(a.v, "text"));
	if ((!source.n || span_is(source, "user") ||
	     (json_get(event, "agentId") && span_starts(source, "agent-"))) &&
	    !json_true(data, "isAutopilotContinuation"))
		reading_prompt(
			r, span_take(text, span_find(text, "<skill-context")));
}

/* Adds the Markdown files in a folder, which may be NULL, or one below it. */
static void add_markdown(struct strings *files, const char *dir,
			 const char *below)
{
	char *pattern = dir ? xformat("%s%s/*.md", dir, below) : NULL;

	if (pattern)
		path_glob_last(pattern, files);
	free(pattern);
}

struct instruction {
	struct span text;
	bool named; /* some file has this text */
};

/* Emits each text as that of each file that has it now, or else as a tool's. */
static void emit_instructions(struct reading *r, struct instruction *list,
			      size_t n, const struct strings *files)
{
	size_t longest = 0;

	for (size_t i = 0; i < n; i++)
		longest = MAX(longest, list[i].text.n);
	for (size_t f = 0; f < MIN(files->n, INSTRUCTION_FILES_MAX); f++) {
		struct buf content = { 0 };
		bool read = file_read(files->v[f], &content, longest + 64) == 0;
		struct span text = span_trim(buf_span(&content));

		for (size_t i = 0; read && i < n; i++)
			if (span_eq(text, list[i].text)) {
				reading_source(r, SOURCE_FILE,
					       span_of(files->v[f]), text);
				list[i].named = true;
			}
		buf_release(&content);
	}
	for (size_t i = 0; i < n; i++)
		if (!list[i].named)
			reading_source(r, SOURCE_TOOL, span_of("instructions"),
				       list[i].text);
}

/* The system prompt has the text of instruction files, but not their names. */
static void read_instructions(struct reading *r, struct span text)
{
	const char *cwd = reading_cwd(r), *top = json_str(r->state, "top");
	struct span path = span_of(r->transcript);
	struct instruction list[INSTRUCTION_TEXTS_MAX] = { 0 };
	struct strings files = { 0 };
	size_t n = 0;
	char *home;

	if (!span_has(text, INSTRUCTION))
		return;
	home = span_dup(
		span_take(path, span_find_last(path, "/session-state/")));
	add_markdown(&files, home, "");
	add_markdown(&files, cwd, "/.github");
	add_markdown(&files, cwd, "");
	if (!str_eq(top, cwd)) {
		add_markdown(&files, top, "/.github");
		add_markdown(&files, top, "");
	}
	while (n < LEN(list) && text.n) {
		list[n++].text = span_trim(
			span_between(text, INSTRUCTION, INSTRUCTION_END));
		text = span_skip(text, span_find(text, INSTRUCTION_END));
		text = span_skip(text, span_find(text, INSTRUCTION));
	}
	emit_instructions(r, list, n, &files);
	strings_release(&files);
	free(home);
}

static void read_context(struct reading *r, json_object *context)
{
	reading_remember(r, "cwd", json_str(context, "cwd"));
	reading_remember(r, "top", json_str(context, "gitRoot"));
}

/* Every transcript has the same name, in a folder that has its session's. */
static void name_by_folder(struct reading *r)
{
	char *folder = xstrdup(r->transcript);

	if (path_up(folder))
		reading_remember(r, "session", path_base(folder));
	free(folder);
}

bool read_copilot(struct reading *r, json_object *event)
{
	struct span type = json_text(event, "type");
	json_object *data = json_get(event, "data");

	if (!json_str(r->state, "session"))
		name_by_folder(r);
	reading_delegate(r, json_get(event, "agentId"),
			 json_str(event, "agentId"));
	if (span_in(type, "session.start session.resume")) {
		reading_remember(r, "session", json_str(data, "sessionId"));
		read_context(r, json_get(data, "context"));
		reading_renumber_calls(r);
	} else if (span_is(type, "session.context_changed")) {
		read_context(r, data);
	} else if (span_is(type, "session.compaction_complete")) {
		reading_relay(r, RELAY_SUMMARY,
			      json_text(data, "summaryContent"));
	} else if (span_is(type, "user.message") && json_get(data, "content")) {
		read_user(r, event, data);
	} else if (span_is(type, "system.message")) {
		read_instructions(r, json_text(data, "content"));
	} else if (span_is(type, "assistant.message") && data) {
		JSON_EACH (call, json_get(data, "toolRequests"))
			read_call(r, call.v, "name", false);
	} else if (span_is(type, "tool.execution_start") && data) {
		read_call(r, data, "toolName", true);
	} else if (span_is(type, "tool.user_requested") && data) {
		char *id = reading_call_id(r, json_text(data, "toolCallId"));

		reading_note(r, id, "bash");
		reading_typed_command(r, id,
				      json_text(data, "arguments.command"), 0);
		free(id);
	} else if (span_is(type, "tool.execution_complete") && data) {
		read_result(r, data);
	} else if (span_is(type, "skill.invoked")) {
		reading_source(r, SOURCE_SKILL, json_text(data, "path"),
			       json_text(data, "content"));
	} else if (span_is(type, "skill.invoked_ref")) {
		reading_skill_again(r, json_str(data, "path"));
	} else {
		return span_in(type, ignored_events) ||
		       span_in(span_word(type, "_"), ignored_families);
	}
	return true;
}
