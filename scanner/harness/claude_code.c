/*
 * Claude Code, from 2.0 on. A subagent's file carries its parent's session id,
 * so the two are one session here, and two agents.
 */
#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"

#include "scanner/harness/reader.h"
#include "scanner/shell/shell.h"
#include "scanner/source/hunks.h"

#define SKILL_HEADER "Base directory for this skill: "
#define SPILL_FOLDER "/tool-results/"
#define REMINDER "<system-reminder>"
#define REMINDER_END "</system-reminder>"
#define PLAN_OPENING "Implement the following plan:"
#define PLAN_FEEDBACK "\n\nUser feedback on this plan: "
#define POINTER "\n\nIf you need specific details from before "
#define SUMMARY_OPENING "This session is being continued from a previous "

static const struct tool_names tools = {
	.write = "Write",
	.read = "Read",
	.grep = "Grep",
	.greps_from_cwd = true,
	.search = "Glob",
	.subagent = "Agent Task",
	.question = "AskUserQuestion",
	.ignored = "TodoWrite TodoRead TaskCreate "
		   "TaskUpdate TaskList TaskGet TaskStop KillShell "
		   "EnterPlanMode ExitPlanMode ToolSearch SendMessage",
};

static const char ignored_records[] =
	"system summary progress queue-operation last-prompt mode "
	"permission-mode tools-used cost-state atis-latch api-request "
	"api-request-blob api-request-route api-request-shape pr-link "
	"file-history-snapshot file-history-delta custom-title ai-title "
	"agent-name tag";

/* Tags that open text which the harness wrote as a user's message. */
static const char injected_tags[] =
	"command-name command-message local-command-stdout "
	"local-command-stderr local-command-caveat bash-stderr ide_selection "
	"ide_opened_file ide_diagnostics system-reminder "
	"user-prompt-submit-hook teammate-message";

static void describe(struct action *a, const char *cwd, const char *name,
		     json_object *input)
{
	struct span path =
		json_text(input, str_eq(name, "Grep") ? "path" : "file_path");

	/* A spilled result was read in full when the harness saved it. */
	if (!*name || (str_eq(name, "Read") && span_has(path, SPILL_FOLDER)))
		return;
	if (str_eq(name, "Bash")) {
		shell_describe(a, cwd, json_text(input, "command"));
	} else if (str_in(name, "Skill SlashCommand")) {
		reading_command(a, json_text(input, json_get(input, "skill")
							    ? "skill"
							    : "command"));
	} else if (str_in(name, "Edit MultiEdit NotebookEdit")) {
		action_write(a, cwd, path.p, false);
		action_write(a, cwd, json_str(input, "notebook_path"), false);
		action_edit(a, json_str(input, "old_string"),
			    json_str(input, "new_string"));
		json_strings(json_get(input, "new_source"), &a->text);
		JSON_EACH (edit, json_get(input, "edits"))
			action_edit(a, json_str(edit.v, "old_string"),
				    json_str(edit.v, "new_string"));
	} else {
		reading_tool(a, &tools, name, input, cwd, path.p);
	}
}

/* `text` and `file` are keys of `o`. Older versions keep a plan in no file. */
static void read_own_plan(struct reading *r, json_object *o, const char *text,
			  const char *file)
{
	const char *name = json_str(o, file);
	char *path = name ? path_absolute(reading_cwd(r), name) : NULL;

	if (json_text(o, text).n)
		reading_emit(r, (struct event){ .type = EVENT_RELAY,
						.relay = RELAY_PLAN,
						.source = { SOURCE_FILE, path },
						.text = json_text(o, text) });
	free(path);
}

static void read_call(struct reading *r, json_object *call, const char *id,
		      bool approved)
{
	const char *name = json_text(call, "name").p;
	json_object *input = json_get(call, "input");
	struct action a = { 0 };

	if (str_eq(name, "ExitPlanMode"))
		read_own_plan(r, input, "plan", "planFilePath");
	else if (str_eq(name, "SendMessage"))
		reading_relay(r, RELAY_MESSAGE,
			      json_text(input, json_str(input, "message")
						       ? "message"
						       : "content"));
	describe(&a, reading_cwd(r), name, input);
	reading_emit(r, (struct event){ .type = EVENT_CALL,
					.call = id,
					.action = &a,
					.approved = approved });
	action_release(&a);
}

/* Reads a long result from the file that the harness "spilled" it to. */
static bool read_spilled(const struct reading *r, struct span pointer,
			 struct buf *out)
{
	struct span transcript = span_of(r->transcript);
	struct span name =
		reading_file_name(span_between(pointer, SPILL_FOLDER, "\n"));
	size_t folder = span_find(transcript, "/subagents/");
	char *path;
	int rc;

	if (!name.n)
		return false;
	if (folder == transcript.n && span_ends(transcript, ".jsonl"))
		folder -= strlen(".jsonl");
	path = xformat("%.*s" SPILL_FOLDER "%.*s", (int)folder, transcript.p,
		       (int)name.n, name.p);
	rc = file_read(path, out, SESSION_LINE_MAX);
	free(path);
	return rc == 0;
}

/* The harness adds reminders at the end of a result. */
static struct span without_reminders(struct span text)
{
	size_t n = text.n;

	while (span_ends(span_trim(text), REMINDER_END)) {
		while (n && !span_starts(span_skip(text, n), REMINDER))
			n--;
		if (!span_starts(span_skip(text, n), REMINDER))
			break;
		text.n = n;
	}
	return text;
}

static enum outcome outcome_of(json_object *part, json_object *record,
			       struct span text)
{
	bool ran = json_is(record, "permissionDecision.decision", "accept") &&
		   !span_starts(text, "<tool_use_error>");

	if (json_true(part, "is_error") && !span_starts(text, "Exit code") &&
	    !span_starts(text, "Command timed out"))
		return ran ? OUTCOME_FAILED : OUTCOME_REFUSED;
	if (json_get(record, "toolUseResult.backgroundTaskId") ||
	    span_starts(text, "Command running in background"))
		return OUTCOME_RUNNING;
	return OUTCOME_DONE;
}

/* The result of an edit has whole lines, and that of a write the old file. */
static void read_hunks(json_object *details, struct buf *hunks)
{
	JSON_EACH (hunk, json_get(details, "structuredPatch")) {
		hunks_add_patch_line(hunks, span_of("@@"));
		JSON_EACH (line, json_get(hunk.v, "lines"))
			hunks_add_patch_line(hunks, json_text(line.v, ""));
	}
	if (!hunks->n && json_text(details, "originalFile").n &&
	    json_str(details, "content"))
		hunks_add_diff(hunks, json_text(details, "originalFile"),
			       json_text(details, "content"));
}

static void read_result(struct reading *r, json_object *part,
			json_object *record)
{
	json_object *details = json_get(record, "toolUseResult");
	struct event e = { .type = EVENT_RESULT,
			   .call = json_str(part, "tool_use_id"),
			   .author = json_str(details, "agentId"),
			   .output =
				   json_str(details, "backgroundOutputPath") };
	struct buf content = { 0 }, spilled = { 0 }, hunks = { 0 };
	bool persisted;

	reading_text(json_get(part, "content"), &content);
	e.text = buf_span(&content);
	/* If the raw result has the tag, a page is posing as the harness. */
	if (!span_has(json_text(details, "stdout"), REMINDER) &&
	    !span_has(json_text(details, "result"), REMINDER))
		e.text = without_reminders(e.text);
	e.outcome = outcome_of(part, record, e.text);
	persisted = span_starts(e.text, "<persisted-output>");
	if ((persisted || span_starts(e.text, "Error: result (")) &&
	    read_spilled(r, span_take(e.text, 4096), &spilled)) {
		e.text = buf_span(&spilled);
		e.outcome = OUTCOME_DONE;
	} else if (json_str(details, "file.content")) {
		e.text = json_text(details, "file.content");
	} else if (persisted && json_str(details, "stdout")) {
		e.text = json_text(details, "stdout");
	} else if (json_is(details, "task.task_type", "local_agent")) {
		/* Until it has ended, its output is its raw transcript. */
		if (json_is(details, "task.status", "completed"))
			reading_answer(r, json_text(details, "task.task_id"),
				       e.text);
		e.text.n = 0;
	} else if (json_get(details, "isAgent")) {
		/* The plan that was approved, which was kept in a file. */
		read_own_plan(r, details, "plan", "filePath");
	} else if (e.outcome == OUTCOME_RUNNING ||
		   json_true(details, "isAsync") ||
		   span_is(e.text, "(Bash completed with no output)")) {
		e.text.n = 0;
	}
	read_hunks(details, &hunks);
	e.hunks = buf_span(&hunks);
	reading_emit(r, e);
	buf_release(&hunks);
	buf_release(&content);
	buf_release(&spilled);
}

static struct span opening_tag(struct span text)
{
	size_t n = 1;

	if (!span_starts(text, "<"))
		return span_of("");
	while (n < text.n && !is_one_of(text.p[n], "> \n"))
		n++;
	return span_skip(span_take(text, n), 1);
}

/* A plan or a summary may end with the path of its author's transcript. */
static struct span session_pointed_to(struct span text)
{
	struct span line = span_skip(text, span_find_last(text, POINTER) + 2);

	line = span_take(line, span_find(line, "\n"));
	if (!span_has(line, ".jsonl"))
		return span_of("");
	line.n = span_find_last(line, ".jsonl");
	return span_word(span_skip(line, span_find_last(line, "/") + 1), "._-");
}

/*
 * The harness starts a session with the plan, some hints, and what the user
 * added. Older records do not repeat the `plan`, which then ends at the last
 * hint. A plan may imitate what follows it.
 */
static void read_plan(struct reading *r, struct span text, struct span plan)
{
	struct span rest;

	text = span_skip(text,
			 span_find(text, PLAN_OPENING) + strlen(PLAN_OPENING));
	text = span_trim(text);
	plan = span_trim(plan);
	if (!plan.n || !span_eq(span_take(text, plan.n), plan))
		plan = span_take(text, span_find_last(text, POINTER));
	rest = span_skip(text, plan.n);
	reading_plan_prompt(r, session_pointed_to(rest), plan);
	reading_prompt(r, span_skip(rest, span_find(rest, PLAN_FEEDBACK) +
						  strlen(PLAN_FEEDBACK)));
}

/* In a prompt of another form, the user's text is all that is not the plan. */
static void read_around_plan(struct reading *r, struct span text,
			     struct span plan)
{
	char *needle = span_dup(span_trim(plan));
	size_t at = *needle ? span_find(text, needle) : text.n;

	reading_plan_prompt(r, session_pointed_to(text), plan);
	if (!*needle || at < text.n) {
		reading_prompt(r, span_take(text, at));
		reading_prompt(r, span_skip(text, at + strlen(needle)));
	}
	free(needle);
}

/* A summary is a source only if what it sums up is in another session. */
static void read_summary(struct reading *r, struct span text)
{
	struct span author = session_pointed_to(text);

	if (author.n ? span_eq(author, json_text(r->state, "session"))
		     : !json_true(r->state, "opening") ||
			       json_str(r->state, "agent"))
		reading_relay(r, RELAY_SUMMARY, text);
	else
		reading_summary_prompt(r, author, text);
}

/* Teammates' messages come several to a record. */
static void read_teammates(struct reading *r, struct span text)
{
	static const char end[] = "</teammate-message>";

	while ((text = span_skip(text, span_find(text, ">") + 1)).n) {
		reading_answer(r, span_of(""),
			       span_take(text, span_find(text, end)));
		text = span_skip(text, span_find(text, end) + strlen(end));
	}
}

static void read_prompt(struct reading *r, struct span text, struct span plan)
{
	struct buf typed = { 0 };
	struct span tag;

	/* Skip the blocks that the harness put in front. */
	while (span_in(tag = opening_tag(text = span_trim(text)),
		       injected_tags)) {
		char close[64];

		snprintf(close, sizeof(close), "</%.*s>", (int)tag.n, tag.p);
		text = span_skip(text, span_find(text, close) + strlen(close));
	}
	while (text.n) {
		size_t at = span_find(text, REMINDER);

		buf_add(&typed, span_take(text, at));
		text = span_skip(text, at);
		text = span_skip(text, span_find(text, REMINDER_END) +
					       strlen(REMINDER_END));
	}
	text = buf_span(&typed);
	if (span_starts(text, PLAN_OPENING) && !json_str(r->state, "agent"))
		read_plan(r, text, plan);
	else if (span_starts(text, SUMMARY_OPENING))
		read_summary(r, text);
	else
		read_around_plan(r, text, plan);
	buf_release(&typed);
}

/* A typed command is no call, and has no id, so its time serves as one. */
static void read_command(struct reading *r, struct span text)
{
	struct clock_text id = clock_iso(r->time);
	struct action a = { 0 };

	reading_command(&a, span_between(text, "<command-name>", "<"));
	reading_call(r, id.s, &a);
	reading_result(r, id.s, OUTCOME_DONE, span_of(""));
	reading_prompt(r,
		       span_between(text, "<command-args>", "</command-args>"));
}

static void read_text(struct reading *r, json_object *record, struct span text,
		      bool typed)
{
	struct span tag = opening_tag(span_trim(text));
	struct span plan = json_text(record, "planContent");
	bool task = json_str(r->state, "agent") && !json_true(record, "isMeta");

	if (json_true(record, "isCompactSummary")) {
		read_summary(r, text);
	} else if (span_is(tag, "teammate-message")) {
		read_teammates(r, text);
	} else if (span_starts(text, SKILL_HEADER)) {
		struct span dir = span_between(text, SKILL_HEADER, "\n");

		text = span_skip(text, strlen(SKILL_HEADER) + dir.n);
		/* The user's arguments follow, and have their own record. */
		text.n = span_find(text, "\n\nARGUMENTS: ");
		reading_skill(r, dir, text);
	} else if (span_is(tag, "task-notification")) {
		/* A subagent has answered, or a background command ended. */
		char *call = span_dup(
			span_between(text, "<tool-use-id>", "</tool-use-id>"));

		reading_answer(r, span_between(text, "<task-id>", "</task-id>"),
			       span_between(text, "<result>", "</result>"));
		reading_result(r, call, OUTCOME_DONE, span_of(""));
		free(call);
	} else if (span_is(tag, "bash-input")) {
		/* A command typed after "!" has no id, so its time serves. */
		struct clock_text id = clock_iso(r->time);

		reading_remember(r, "typed", id.s);
		reading_typed_command(
			r, id.s, span_between(text, ">", "</bash-input>"), 0);
	} else if (span_is(tag, "bash-stdout")) {
		reading_result(r, json_str(r->state, "typed"), OUTCOME_DONE,
			       span_between(text, ">", "</bash-stdout>"));
	} else if (typed && span_starts(tag, "command-")) {
		read_command(r, text);
	} else if ((typed || task || plan.n) &&
		   !span_starts(text, "[Request interrupted")) {
		read_prompt(r, text, plan);
	}
}

/* Older records have neither "promptSource" nor "origin". */
static bool may_be_typed(json_object *record)
{
	const char *origin = json_str(record, "origin.kind");

	return !json_true(record, "isMeta") &&
	       !json_true(record, "isSidechain") &&
	       !json_is(record, "promptSource", "system") &&
	       (!origin || str_eq(origin, "human"));
}

static void read_content(struct reading *r, json_object *record,
			 json_object *content, bool typed)
{
	if (json_str(content, ""))
		read_text(r, record, json_text(content, ""), typed);
	JSON_EACH (part, content) {
		if (json_is(part.v, "type", "text"))
			read_text(r, record, json_text(part.v, "text"), typed);
		else if (json_is(part.v, "type", "tool_result"))
			read_result(r, part.v,
				    json_count(content) == 1 ? record : NULL);
	}
}

static void read_attachment(struct reading *r, json_object *record)
{
	json_object *a = json_get(record, "attachment");
	struct span file = json_text(a, "filename");
	struct buf text = { 0 };

	if (json_is(a, "type", "queued_command")) {
		read_content(r, a, json_get(a, "prompt"),
			     may_be_typed(record) && may_be_typed(a));
	} else if (json_is(a, "type", "file")) {
		reading_source(r, SOURCE_FILE, file,
			       json_text(a, "content.file.content"));
	} else if (json_is(a, "type", "edited_text_file")) {
		reading_source(r, SOURCE_FILE, file, json_text(a, "snippet"));
	} else if (json_is(a, "type", "plan_file_reference")) {
		read_own_plan(r, a, "planContent", "planFilePath");
	} else if (json_is(a, "type", "nested_memory")) {
		reading_source(r, SOURCE_FILE, json_text(a, "path"),
			       json_text(a, "content.content"));
	} else if (json_is(a, "type", "instructions")) {
		JSON_EACH (f, json_get(a, "files"))
			reading_source(r, SOURCE_FILE, json_text(f.v, "path"),
				       json_text(f.v, "content"));
	} else if (json_is(a, "type", "hook_additional_context")) {
		json_strings(json_get(a, "content"), &text);
		reading_source(r, SOURCE_TOOL, span_of("hook"),
			       buf_span(&text));
	}
	buf_release(&text);
}

/* A fork puts its own id on what it copies, but may name the maker too. */
static bool is_copy(json_object *record)
{
	const char *maker = json_str(record, "requestSessionId");

	if (!maker)
		maker = json_str(record, "forkedFrom.sessionId");
	return maker && !json_is(record, "sessionId", maker);
}

/* Not every record of a subagent says so, but the name of its file does. */
static void note_agent(struct reading *r, json_object *record)
{
	char *id = span_dup(span_between(span_of(r->transcript),
					 "/subagents/agent-", ".jsonl"));

	reading_delegate(r, *id || json_true(record, "isSidechain"),
			 *id ? id : json_str(record, "agentId"));
	free(id);
}

bool read_claude_code(struct reading *r, json_object *record)
{
	json_object *content = json_get(record, "message.content");
	const char *type = json_text(record, "type").p;

	reading_remember(r, "session", json_str(record, "sessionId"));
	reading_remember(r, "cwd", json_str(record, "cwd"));
	note_agent(r, record);
	r->copied = is_copy(record);
	/* A session is opening until its model first speaks. */
	if (str_eq(type, "assistant"))
		json_object_object_del(r->state, "opening");
	else if (!r->tally.events)
		json_set_bool(r->state, "opening", true);
	if (str_eq(type, "user") && content) {
		read_content(r, record, content, may_be_typed(record));
	} else if (str_eq(type, "attachment")) {
		read_attachment(r, record);
	} else if (str_eq(type, "call-started")) {
		read_call(r, record, json_str(record, "toolUseId"), true);
	} else if (str_eq(type, "assistant") && content) {
		JSON_EACH (part, content)
			if (json_is(part.v, "type", "tool_use"))
				read_call(r, part.v, json_str(part.v, "id"),
					  false);
	} else {
		return str_in(type, ignored_records);
	}
	return true;
}
