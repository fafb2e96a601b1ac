/*
 * Claude Code, from 2.0 on. A subagent's file carries its parent's session id,
 * so the two are one session here.
 */
#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/harness/reader.h"
#include "scanner/shell/shell.h"

#define SKILL_HEADER "Base directory for this skill: "
#define SPILL_FOLDER "/tool-results/"
#define REMINDER "<system-reminder>"
#define REMINDER_END "</system-reminder>"

/* Tools whose results only acknowledge or repeat what the model said. */
static const char bookkeeping[] =
	"Skill SlashCommand TodoWrite TodoRead TaskCreate TaskUpdate TaskList "
	"TaskGet TaskStop KillShell EnterPlanMode ExitPlanMode ToolSearch "
	"SendMessage";

static const char idle_records[] =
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

static void describe_edit(struct action *a, const char *cwd, json_object *input)
{
	action_write(a, cwd, json_str(input, "file_path"), false);
	action_write(a, cwd, json_str(input, "notebook_path"), false);
	json_strings(json_get(input, "new_string"), &a->text);
	json_strings(json_get(input, "new_source"), &a->text);
	JSON_EACH (edit, json_get(input, "edits"))
		json_strings(json_get(edit.v, "new_string"), &a->text);
}

static void describe(struct action *a, const char *cwd, const char *name,
		     json_object *input)
{
	struct span file = json_text(input, "file_path");

	if (str_eq(name, "Bash")) {
		shell_describe(a, cwd, json_text(input, "command"));
	} else if (str_eq(name, "Write")) {
		action_write(a, cwd, file.p, true);
		buf_add(&a->text, json_text(input, "content"));
	} else if (str_in(name, "Edit MultiEdit NotebookEdit")) {
		describe_edit(a, cwd, input);
	} else if (str_eq(name, "Read")) {
		/* A spilled result was taken in whole when it was made. */
		if (!span_has(file, SPILL_FOLDER))
			action_show_file(a, cwd, file.p);
	} else if (str_eq(name, "Grep") &&
		   shell_names_file(json_text(input, "path").p)) {
		action_show_file(a, cwd, json_str(input, "path"));
	} else if (str_in(name, "Grep Glob")) {
		inputs_add(&a->shown, SOURCE_TOOL, name);
	} else if (str_in(name, "Agent Task")) {
		inputs_add(&a->shown, SOURCE_AGENT, LOCATOR_AGENT);
		json_strings(input, &a->text);
	} else if (str_eq(name, "AskUserQuestion")) {
		inputs_add(&a->shown, SOURCE_USER, LOCATOR_USER);
		json_strings(input, &a->text);
	} else if (*name && !str_in(name, bookkeeping)) {
		reading_other_tool(a, name, input);
	}
}

static void read_call(struct reading *r, json_object *call, const char *id,
		      bool approved)
{
	struct action a = { 0 };

	describe(&a, reading_cwd(r), json_text(call, "name").p,
		 json_get(call, "input"));
	reading_emit(r, (struct event){ .type = EVENT_CALL,
					.call = id,
					.action = &a,
					.approved = approved });
	action_release(&a);
}

/*
 * A long result lies in a file, which the result names. A page could name any
 * file, so only the last component is believed, and the folder is worked out.
 */
static bool read_spilled(const struct reading *r, struct span notice,
			 struct buf *out)
{
	struct span transcript = span_of(r->transcript), name;
	size_t folder = span_find(transcript, "/subagents/"), n = 0;
	char *path;
	int rc;

	name = span_between(notice, SPILL_FOLDER, "\n");
	while (n < name.n &&
	       (is_alnum(name.p[n]) || is_one_of(name.p[n], "._-")))
		n++;
	while (n && name.p[n - 1] == '.')
		n--;
	if (!n)
		return false;
	if (folder == transcript.n && span_ends(transcript, ".jsonl"))
		folder -= strlen(".jsonl");
	path = xformat("%.*s" SPILL_FOLDER "%.*s", (int)folder, transcript.p,
		       (int)n, name.p);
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
	if (json_true(part, "is_error") && !span_starts(text, "Exit code") &&
	    !span_starts(text, "Command timed out"))
		return json_is(record, "permissionDecision.decision",
			       "accept") &&
				       !span_starts(text, "<tool_use_error>")
			       ? OUTCOME_FAILED
			       : OUTCOME_REFUSED;
	if (json_get(record, "toolUseResult.backgroundTaskId") ||
	    span_starts(text, "Command running in background"))
		return OUTCOME_RUNNING;
	return OUTCOME_DONE;
}

static void read_result(struct reading *r, json_object *part,
			json_object *record)
{
	json_object *details = json_get(record, "toolUseResult");
	struct buf content = { 0 }, spilled = { 0 };
	struct span text;
	enum outcome outcome;

	reading_text(json_get(part, "content"), &content);
	text = buf_span(&content);
	/* If the raw result has the tag, a page is posing as the harness. */
	if (!span_has(json_text(details, "stdout"), REMINDER) &&
	    !span_has(json_text(details, "result"), REMINDER))
		text = without_reminders(text);
	outcome = outcome_of(part, record, text);
	if ((span_starts(text, "<persisted-output>") ||
	     span_starts(text, "Error: result (")) &&
	    read_spilled(r, span_take(text, 4096), &spilled)) {
		text = buf_span(&spilled);
		outcome = OUTCOME_DONE;
	} else if (json_str(details, "file.content")) {
		text = json_text(details, "file.content");
	} else if (span_starts(text, "<persisted-output>") &&
		   json_str(details, "stdout")) {
		text = json_text(details, "stdout");
	} else if (outcome == OUTCOME_RUNNING ||
		   json_true(details, "isAsync") ||
		   span_is(text, "(Bash completed with no output)")) {
		text.n = 0;
	}
	reading_emit(
		r, (struct event){ .type = EVENT_RESULT,
				   .call = json_str(part, "tool_use_id"),
				   .outcome = outcome,
				   .text = text,
				   .output = json_str(
					   details, "backgroundOutputPath") });
	buf_release(&content);
	buf_release(&spilled);
}

static void read_skill_body(struct reading *r, struct span text)
{
	struct span dir = span_between(text, SKILL_HEADER, "\n");
	char *path = xformat("%.*s/" SKILL_FILE, (int)MIN(dir.n, 4096), dir.p);

	text = span_skip(text, strlen(SKILL_HEADER) + dir.n);
	/* The user's arguments follow, and have a record of their own. */
	reading_source(r, SOURCE_SKILL, path,
		       span_take(text, span_find(text, "\n\nARGUMENTS: ")));
	free(path);
}

/* What the user types after "!" has no id, so its time serves as one. */
static void read_typed_command(struct reading *r, struct span command)
{
	struct clock_text id = clock_iso(r->time);
	struct action a = { 0 };

	reading_remember(r, "typed", id.s);
	shell_describe(&a, reading_cwd(r), command);
	reading_typed_command(r, (struct event){ .type = EVENT_CALL,
						 .call = id.s,
						 .action = &a });
	action_release(&a);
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

/* What is left after the blocks that the harness put in front. */
static struct span without_injected(struct span text)
{
	for (;;) {
		struct span tag = opening_tag(text = span_trim(text));
		char close[64];

		if (!span_in(tag, injected_tags))
			return text;
		snprintf(close, sizeof(close), "</%.*s>", (int)tag.n, tag.p);
		text = span_skip(text, span_find(text, close) + strlen(close));
	}
}

static void read_prompt(struct reading *r, struct span text)
{
	struct buf typed = { 0 };

	for (text = without_injected(text); text.n;) {
		size_t at = span_find(text, REMINDER);

		buf_add(&typed, span_take(text, at));
		text = span_skip(text, at);
		text = span_skip(text, span_find(text, REMINDER_END) +
					       strlen(REMINDER_END));
	}
	reading_source(r, SOURCE_USER, LOCATOR_USER, buf_span(&typed));
	buf_release(&typed);
}

/* A subagent has answered, or a command in the background has ended. */
static void read_notification(struct reading *r, struct span text)
{
	char *call =
		span_dup(span_between(text, "<tool-use-id>", "</tool-use-id>"));

	reading_source(r, SOURCE_AGENT, LOCATOR_AGENT,
		       span_between(text, "<result>", "</result>"));
	reading_result(r, call, OUTCOME_DONE, span_of(""));
	free(call);
}

static void read_text(struct reading *r, struct span text, bool typed)
{
	struct span tag = opening_tag(span_trim(text));

	if (span_starts(text, SKILL_HEADER))
		read_skill_body(r, text);
	else if (span_is(tag, "task-notification"))
		read_notification(r, text);
	else if (span_is(tag, "bash-input"))
		read_typed_command(r, span_between(text, ">", "</bash-input>"));
	else if (span_is(tag, "bash-stdout"))
		reading_result(r, json_str(r->state, "typed"), OUTCOME_DONE,
			       span_between(text, ">", "</bash-stdout>"));
	else if (typed && span_starts(tag, "command-"))
		reading_source(r, SOURCE_USER, LOCATOR_USER,
			       span_between(text, "<command-args>",
					    "</command-args>"));
	else if (typed && !span_starts(text, "[Request interrupted"))
		read_prompt(r, text);
}

/* Older records have none of the last two marks. */
static bool may_be_typed(json_object *record)
{
	const char *origin = json_str(record, "origin.kind");

	return !json_true(record, "isMeta") &&
	       !json_true(record, "isCompactSummary") &&
	       !json_true(record, "isSidechain") &&
	       !json_is(record, "promptSource", "system") &&
	       (!origin || str_eq(origin, "human"));
}

static void read_content(struct reading *r, json_object *record,
			 json_object *content, bool typed)
{
	if (json_str(content, ""))
		read_text(r, json_text(content, ""), typed);
	JSON_EACH (part, content) {
		if (json_is(part.v, "type", "text"))
			read_text(r, json_text(part.v, "text"), typed);
		else if (json_is(part.v, "type", "tool_result"))
			read_result(r, part.v,
				    json_count(content) == 1 ? record : NULL);
	}
}

static void read_attachment(struct reading *r, json_object *record)
{
	json_object *a = json_get(record, "attachment");
	const char *file = json_str(a, "filename");
	struct buf text = { 0 };

	if (json_is(a, "type", "queued_command")) {
		read_content(r, a, json_get(a, "prompt"),
			     may_be_typed(record) && may_be_typed(a));
	} else if (json_is(a, "type", "file")) {
		reading_source(r, SOURCE_FILE, file,
			       json_text(a, "content.file.content"));
	} else if (json_is(a, "type", "edited_text_file")) {
		reading_source(r, SOURCE_FILE, file, json_text(a, "snippet"));
	} else if (json_is(a, "type", "nested_memory")) {
		reading_source(r, SOURCE_FILE, json_str(a, "path"),
			       json_text(a, "content.content"));
	} else if (json_is(a, "type", "instructions")) {
		JSON_EACH (f, json_get(a, "files"))
			reading_source(r, SOURCE_FILE, json_str(f.v, "path"),
				       json_text(f.v, "content"));
	} else if (json_is(a, "type", "hook_additional_context")) {
		json_strings(json_get(a, "content"), &text);
		reading_source(r, SOURCE_TOOL, "hook", buf_span(&text));
	}
	buf_release(&text);
}

bool read_claude_code(struct reading *r, json_object *record)
{
	json_object *content = json_get(record, "message.content");
	const char *type = json_text(record, "type").p;

	reading_remember(r, "session", json_str(record, "sessionId"));
	reading_remember(r, "cwd", json_str(record, "cwd"));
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
		return str_in(type, idle_records);
	}
	return true;
}

static void add_install(struct plugin_installs *out, const char *id,
			json_object *o)
{
	struct plugin_install p = { .folder = json_str(o, "installPath"),
				    .project = json_str(o, "projectPath") };

	if (!p.folder || p.folder[0] != '/')
		return;
	p.name = xstrdup(id);
	p.market = p.name + strcspn(id, "@");
	if (*p.market)
		*p.market++ = '\0';
	PUSH(*out, p);
}

/* It is {"plugins": {"NAME@MARKET": INSTALL}}, or has a list of installs. */
void plugin_index_read(json_object *index, struct plugin_installs *out)
{
	JSON_FIELDS (plugin, json_get(index, "plugins")) {
		add_install(out, plugin.key, plugin.val);
		JSON_EACH (install, plugin.val)
			add_install(out, plugin.key, install.v);
	}
}
