/*
 * OpenClaw. Its entries are Pi's, with other tools, and with messages that may
 * come from anyone on a chat channel. A record is a row from the profile's
 * query, which holds one entry, or an entry itself in an older version's file.
 */
#include <limits.h>

#include "scanner/base/clock.h"
#include "scanner/base/path.h"
#include "scanner/harness/pi.h"

#define WRAPPER "<<<EXTERNAL_UNTRUSTED_CONTENT"
#define WRAPPER_END "\n<<<END_EXTERNAL_UNTRUSTED_CONTENT"

/* Where an agent keeps the skills that it writes, in its own folder. */
#define WORKSHOP "agent/workshop-skills"

static const struct tool_names tools = {
	.search = "ls memory_search",
	.subagent = "sessions_spawn sessions_send sessions_history subagents",
	.question = "ask_user",
	.ignored = "message tts update_plan session_status sessions_yield "
		   "agents_list tool_search tool_describe",
};

/* What the harness or a hook adds to the conversation. */
static const char ignored_customs[] =
	"hook openclaw.runtime-context openclaw.system-note "
	"openclaw.sessions_yield openclaw.sessions_yield_interrupt "
	"openclaw:turn-aborted";

static bool is_file_name(struct span name)
{
	return name.n && name.n <= NAME_MAX && name.p[0] != '.' &&
	       span_word(name, "._-").n == name.n;
}

/* The folder two levels above the transcript. The caller frees it. */
static char *owner_of(const struct reading *r)
{
	char *dir = xstrdup(r->transcript);

	path_up(dir);
	path_up(dir);
	return dir;
}

/*
 * A proposal has a skill's text, which is written only once it is applied. So
 * it is a call that goes on running.
 */
static void describe_workshop(struct action *a, const struct reading *r,
			      json_object *args)
{
	struct span name = json_text(
		args, json_get(args, "skill_name") ? "skill_name" : "name");
	const char *action = json_text(args, "action").p;
	char *agent = owner_of(r);
	char *dir = is_file_name(name)
			    ? xformat("%s/" WORKSHOP "/%s", agent, name.p)
			    : NULL;

	if (str_eq(action, "read")) {
		action_show_file(a, dir, SKILL_FILE);
	} else if (dir && str_in(action, "create update revise patch")) {
		action_write(a, dir, SKILL_FILE, false);
		json_strings(json_get(args, "description"), &a->text);
		json_strings(json_get(args, "proposal_content"), &a->text);
		action_edit(a, json_str(args, "old_string"),
			    json_str(args, "new_string"));
		JSON_EACH (file, json_get(args, "support_files")) {
			action_write(a, dir, json_str(file.v, "path"), false);
			json_strings(json_get(file.v, "content"), &a->text);
		}
	} else if (str_eq(action, "inspect")) {
		inputs_add(&a->sources, SOURCE_TOOL, "skill_workshop");
	}
	free(dir);
	free(agent);
}

static void describe(struct action *a, const struct reading *r,
		     const char *tool, json_object *args)
{
	const char *cwd = reading_cwd(r);

	if (str_eq(tool, "exec"))
		reading_shell(a, cwd, json_str(args, "workdir"),
			      json_text(args, "command"));
	else if (str_eq(tool, "apply_patch"))
		action_patch(a, cwd, json_text(args, "input"));
	else if (str_eq(tool, "skill_workshop"))
		describe_workshop(a, r, args);
	else if (str_eq(tool, "memory_get"))
		action_show_file(a, cwd, json_str(args, "path"));
	else if (str_in(tool, "bash read write edit grep find"))
		pi_describe(a, cwd, tool, args);
	else if (*tool)
		reading_tool(a, &tools, tool, args, cwd, NULL);
}

/* A call's id is unique only within one answer of one session. */
static char *call_id(const struct reading *r, struct span given)
{
	const char *answer = reading_noted(r, json_text(r->state, "session").p);

	return xformat("%s %s", answer ? answer : "", given.p);
}

/* Most tools are reached through tool_call, by a name or by "FROM:NAME". */
static void read_call(struct reading *r, json_object *call)
{
	char *id = call_id(r, json_text(call, "id"));
	const char *tool = json_text(call, "name").p;
	json_object *args = json_get(call, "arguments");
	struct action a = { 0 };

	if (str_eq(tool, "tool_call")) {
		tool = json_text(args, "id").p;
		tool = strchr(tool, ':') ? strrchr(tool, ':') + 1 : tool;
		args = json_get(args, "args");
		reading_note(r, id, tool);
	}
	describe(&a, r, tool, args);
	reading_call(r, id, &a);
	free(id);
}

static void read_answer(struct reading *r, json_object *message)
{
	if (!pi_makes_calls(message))
		return;
	reading_note(r, json_text(r->state, "session").p, clock_iso(r->time).s);
	JSON_EACH (part, json_get(message, "content"))
		if (json_is(part.v, "type", "toolCall"))
			read_call(r, part.v);
}

/* Text from outside follows a warning and a few lines about its source. */
static struct span unwrap(struct span text)
{
	if (!span_has(text, WRAPPER))
		return text;
	text = span_skip(text, span_find(text, WRAPPER));
	text = span_take(text, span_find_last(text, WRAPPER_END));
	return span_skip(text, span_has(text, "\n---\n")
				       ? span_find(text, "\n---\n") + 5
				       : span_find(text, "\n"));
}

/* Only the result says which file a proposal was applied to. */
static void read_applied(struct reading *r, const char *call,
			 json_object *details, int64_t started)
{
	char *id = xformat("%s applied", call);
	char *dir = span_dup(json_text(details, "targetSkillFile"));
	struct action a = { 0 };
	struct target *t = action_target(&a, NULL, dir, SCOPE_PATH);

	if (t) {
		t->replaces = json_is(details, "kind", "create");
		path_up(dir);
		action_target(&a, NULL, dir, SCOPE_TREE);
	}
	reading_emit(r, (struct event){ .type = EVENT_CALL,
					.call = id,
					.action = &a,
					.started = started });
	reading_result(r, id, OUTCOME_DONE, span_of(""));
	action_release(&a);
	free(dir);
	free(id);
}

static enum outcome outcome_of(const char *tool, json_object *details,
			       struct span text, bool failed)
{
	struct span status = json_text(details, "status");

	if (str_in(tool, "exec bash")) {
		if (span_in(status, "running approval-pending"))
			return OUTCOME_RUNNING;
		/* A command that ran and failed may have written. */
		if (span_in(status, "completed failed") ||
		    span_has(text, "Command exited with code "))
			return OUTCOME_DONE;
	}
	if (failed || span_in(status, "error blocked"))
		return OUTCOME_REFUSED;
	return str_eq(tool, "skill_workshop") && span_is(status, "pending") &&
			       !json_get(details, "inspect")
		       ? OUTCOME_RUNNING
		       : OUTCOME_DONE;
}

/* `result` has "content" and "details". Many tools print a JSON object. */
static void read_outcome(struct reading *r, const char *id, const char *tool,
			 json_object *result, bool failed, int64_t started)
{
	json_object *details = json_get(result, "details"), *printed = NULL;
	struct event e = { .type = EVENT_RESULT, .call = id };
	struct buf text = { 0 }, strings = { 0 };

	reading_text(json_get(result, "content"), &text);
	e.text = buf_span(&text);
	e.outcome = outcome_of(tool, details, e.text, failed);
	e.output = json_str(details, "fullOutputPath");
	if (!str_in(tool, "exec bash process read grep"))
		printed = json_parse(e.text, NULL);
	if (str_eq(tool, "web_fetch") && json_str(printed, "text")) {
		e.text = unwrap(json_text(printed, "text"));
		e.output = json_str(printed, "spill.path");
	} else if (printed) {
		json_strings(printed, &strings);
		e.text = buf_span(&strings);
		e.data = printed;
	} else if (span_is(e.text, "(no output)") ||
		   e.outcome == OUTCOME_RUNNING) {
		e.text.n = 0;
	}
	reading_emit(r, e);
	if (str_eq(tool, "skill_workshop") && e.outcome == OUTCOME_DONE &&
	    json_is(details, "status", "applied") &&
	    !json_get(details, "inspect"))
		read_applied(r, id, details, started);
	json_object_put(printed);
	buf_release(&strings);
	buf_release(&text);
}

/* tool_call prints the result of the tool that it called, as JSON. */
static void read_result(struct reading *r, json_object *message)
{
	char *id = call_id(r, json_text(message, "toolCallId"));
	const char *inner = reading_noted(r, id);
	json_object *printed = NULL, *result;
	int64_t started;

	if (!clock_parse(span_take(span_of(id), strcspn(id, " ")), &started))
		started = 0;
	if (inner)
		printed = json_parse(
			json_text(json_at(json_get(message, "content"), 0),
				  "text"),
			NULL);
	result = json_get(printed, "result");
	read_outcome(r, id, inner ? inner : json_text(message, "toolName").p,
		     result ? result : message, json_true(message, "isError"),
		     started);
	reading_note(r, id, NULL);
	json_object_put(printed);
	free(id);
}

/*
 * A tool that another called. This record leaves out a long input or result, so
 * it is read only for a script's calls, which have no other.
 */
static void read_nested(struct reading *r, json_object *nested)
{
	char *parent = call_id(r, json_text(nested, "parentToolCallId"));
	char *id = call_id(r, json_text(nested, "toolCallId"));
	const char *tool = json_text(nested, "toolName").p;
	int64_t started = MAX(0, MIN(json_int(nested, "startedAt"), r->time));
	struct action a = { 0 };

	if (!reading_noted(r, parent)) {
		describe(&a, r, tool, json_get(nested, "input"));
		reading_emit(r, (struct event){ .type = EVENT_CALL,
						.call = id,
						.action = &a,
						.started = started });
		read_outcome(r, id, tool, json_get(nested, "result"),
			     json_true(nested, "isError"), started);
	}
	action_release(&a);
	free(parent);
	free(id);
}

/* Older versions do not say whether the owner sent a message. */
static bool is_owners(json_object *row, json_object *message, struct span text)
{
	if (json_str(row, "hook_external_content_source") ||
	    span_has(text, WRAPPER))
		return false;
	if (json_get(message, "__openclaw.senderIsOwner"))
		return json_true(message, "__openclaw.senderIsOwner");
	return !json_get(message, "__openclaw.senderId") &&
	       !span_in(json_text(row, "chat_type"), "group channel") &&
	       !span_has(text, " (untrusted metadata):");
}

/* What another person sent is named "message:CHANNEL:SENDER", if known. */
static void read_outsider(struct reading *r, json_object *row,
			  json_object *message, struct span text)
{
	const char *parts[] = { json_str(row, "hook_external_content_source"),
				json_str(row, "channel"),
				json_str(message, "__openclaw.senderId") };
	struct buf name = { 0 };

	buf_adds(&name, "message");
	for (size_t i = 0; i < LEN(parts); i++)
		if (parts[i] && *parts[i])
			buf_addf(&name, ":%s", parts[i]);
	reading_source(r, SOURCE_TOOL, buf_span(&name), text);
	buf_release(&name);
}

/* A subagent's task is its parent's words, and no source. */
static void read_user(struct reading *r, json_object *row, json_object *message)
{
	bool delegated = json_str(row, "spawned_by");
	struct buf content = { 0 };
	struct span text;

	reading_text(json_get(message, "content"), &content);
	text = buf_span(&content);
	if (json_is(message, "provenance.kind", "inter_session")) {
		if (!delegated ||
		    span_has(json_text(message, "provenance.sourceTool"),
			     "announce"))
			reading_answer(r, span_of(""), text);
		else
			reading_prompt(r, text);
	} else if (json_is(message, "provenance.kind", "internal_system")) {
		if (!delegated)
			reading_source(r, SOURCE_TOOL, span_of("system-event"),
				       text);
	} else if (!delegated || json_get(message, "__openclaw.senderId")) {
		if (is_owners(row, message, text))
			reading_source(r, SOURCE_USER, span_of(LOCATOR_USER),
				       text);
		else
			read_outsider(r, row, message, text);
	} else {
		reading_prompt(r, text);
	}
	buf_release(&content);
}

/* `row` is NULL for an entry in a file. */
static bool read_entry(struct reading *r, json_object *row, json_object *entry)
{
	json_object *message = json_is(entry, "type", "message")
				       ? json_get(entry, "message")
				       : NULL;
	const char *role = json_text(message, "role").p;
	bool has_content = json_get(message, "content");
	struct span custom = json_text(message ? message : entry, "customType");

	if (str_eq(role, "user") && has_content)
		read_user(r, row, message);
	else if (str_eq(role, "assistant") && has_content)
		read_answer(r, message);
	else if (str_eq(role, "toolResult") && has_content)
		read_result(r, message);
	else if (span_is(custom, "openclaw.nested-tool.v1"))
		read_nested(r, json_get(message, "details"));
	else
		/*
		 * A "trajectory" lies beside a session's file, and repeats it.
		 */
		return span_in(custom, ignored_customs) ||
		       span_in(json_text(entry, "type"), "reset leaf") ||
		       json_get(entry, "traceSchema") || read_pi(r, entry);
	return true;
}

bool read_openclaw(struct reading *r, json_object *record)
{
	const char *column =
		json_get(record, "event_json") ? "event_json" : "event_zstd";
	json_object *entry;
	int64_t time;
	bool known;

	if (!json_get(record, "position"))
		return read_entry(r, NULL, record);
	reading_enter(r, record);
	reading_delegate(r, json_str(record, "spawned_by"),
			 json_str(record, "session"));
	entry = json_parse(json_text(record, column), NULL);
	/* A row may have been imported or copied long after its entry. */
	if (clock_parse(json_text(entry, "timestamp"), &time))
		r->time = time;
	/* Each row has what a session's header says. */
	known = json_is(entry, "type", "session") ||
		read_entry(r, record, entry);
	json_object_put(entry);
	return known;
}

/*
 * The background review leaves only rows in the audit log, which tell when each
 * of its tools ran, but not on which file. It works in the agent's workshop.
 */

/* A command that ran for longer than this says too little about when. */
#define BRIEF_COMMAND (5 * SECOND)

bool read_openclaw_audit(struct reading *r, json_object *row)
{
	struct span agent = json_text(row, "agent_id");
	const char *tool = json_str(row, "tool_name");
	int64_t started = json_int(row, "started");
	bool command = str_eq(tool, "exec");
	struct action a = { 0 };
	struct target *t;
	char *home, *dir;

	if (!tool || !is_file_name(agent))
		return false;
	reading_enter(r, row);
	/* A run that broke off does not say which session it reviewed. */
	json_set_str(r->state, "session", json_text(row, "session").p);
	if (!json_is(row, "status", "succeeded") || started <= 0 ||
	    started > r->time ||
	    (command ? r->time - started > BRIEF_COMMAND
		     : !str_in(tool, "write edit apply_patch")))
		return true;
	home = owner_of(r);
	dir = xformat("%s/agents/%s/" WORKSHOP, home, agent.p);
	if ((t = action_target(&a, NULL, dir, SCOPE_TREE))) {
		t->replaces = str_eq(tool, "write");
		/* Most commands only look, so none is credited with text. */
		t->textless = command;
	}
	reading_background_call(r, json_str(row, "mark"), &a, started);
	free(dir);
	free(home);
	return true;
}
