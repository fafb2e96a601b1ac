/*
 * Codex. A tool is called directly, or from a script in code mode. Either way
 * an "item" follows with the facts decoded, so scripts are never parsed. A
 * direct call shares its id with its item, and the two make one call. A
 * subagent's rollout names the root thread, which is the session here.
 */
#include "scanner/base/path.h"
#include "scanner/base/percent.h"
#include "scanner/harness/reader.h"
#include "scanner/shell/shell.h"

#define INSTRUCTIONS "# AGENTS.md instructions for "

/* Tools whose results only acknowledge or repeat what the model said. */
static const char ignored_tools[] =
	"update_plan spawn_agent send_message followup_task close_agent "
	"list_agents view_image sleep";

/* Records, responses and items that hold no source, call or result. */
static const char ignored_records[] =
	"event_msg compacted token_usage_record world_state "
	"inter_agent_communication_metadata";
static const char ignored_responses[] =
	"reasoning additional_tools web_search_call ghost_snapshot compaction "
	"tool_search_call tool_search_output image_generation_call";
static const char ignored_items[] =
	"AgentMessage Reasoning Plan WebSearch ImageView ContextCompaction "
	"CollabAgentToolCall SubAgentActivity";

/* A fork either copies its parent's records, stamped anew, or refers to them.
 */
static void read_header(struct reading *r, json_object *header)
{
	const char *parent = json_str(header, "forked_from_id");

	/* A second header is the parent's, copied with its history. */
	if (json_str(r->state, "session"))
		return;
	reading_remember(r, "session", json_str(header, "id"));
	reading_remember(r, "session", json_str(header, "session_id"));
	reading_remember(r, "cwd", json_str(header, "cwd"));
	json_set_bool(r->state, "subagent",
		      json_get(header, "source.subagent") ||
			      json_is(header, "thread_source", "subagent"));
	json_set_int(r->state, "first",
		     json_int(header, "subagent_history_start_ordinal"));
	if (parent && json_is(r->state, "session", json_text(header, "id").p)) {
		reading_remember(r, "parent", parent);
		json_set_int(r->state, "forked", r->time);
	}
}

/* A subagent's prompt is its parent's words. */
static void read_prompt(struct reading *r, struct span text)
{
	if (!json_true(r->state, "subagent"))
		reading_prompt(r, text);
}

/*
 * Reads one part of a message. The harness also puts its own text in the user's
 * role, so a part is a prompt only if its `kind` says so. Otherwise the prompt
 * is read from the event that repeats it.
 */
static void read_message_part(struct reading *r, struct span text,
			      const char *kind)
{
	char *path = NULL;

	if (str_eq(kind, "user.text")) {
		read_prompt(r, text);
	} else if (str_eq(kind, "hooks.additional_context")) {
		reading_source(r, SOURCE_TOOL, span_of("hook"), text);
	} else if (span_starts(text, INSTRUCTIONS)) {
		struct span dir = span_between(text, INSTRUCTIONS, "\n");

		path = xformat("%.*s/AGENTS.md", (int)MIN(dir.n, 4096), dir.p);
		reading_source(r, SOURCE_FILE, span_of(path),
			       span_between(text, "<INSTRUCTIONS>",
					    "</INSTRUCTIONS>"));
	} else if (span_starts(text, "<skill>")) {
		reading_source(r, SOURCE_SKILL,
			       span_between(text, "<path>", "</path>"),
			       span_between(text, "</path>", "</skill>"));
	}
	free(path);
}

static void read_message(struct reading *r, json_object *message)
{
	json_object *kinds =
		json_get(message, "internal_chat_message_metadata_passthrough."
				  "content_item_kinds");

	if (json_is(message, "role", "assistant"))
		return;
	JSON_EACH (part, json_get(message, "content"))
		read_message_part(r, json_text(part.v, "text"),
				  json_str(json_at(kinds, part.i), ""));
}

static void read_agent_message(struct reading *r, json_object *message)
{
	const char *author = json_text(message, "author").p;
	const char *recipient = json_str(message, "recipient");
	struct buf text = { 0 };

	/* Only a subagent's message to its parent is a source. */
	if (!recipient || !path_below(author, recipient))
		return;
	reading_text(json_get(message, "content"), &text);
	reading_source(r, SOURCE_AGENT, span_of(LOCATOR_AGENT),
		       buf_span(&text));
	buf_release(&text);
}

/* A command is a line for the shell, or an array of arguments. */
static void describe_command(struct action *a, const char *cwd,
			     json_object *command)
{
	struct buf line = { 0 };

	/*
	 * Unwrap "sh -c SCRIPT", so that the model's text is the script's
	 * words.
	 */
	if (json_count(command) == 3 &&
	    str_in(path_base(json_text(json_at(command, 0), "").p),
		   "sh bash dash zsh ksh") &&
	    span_in(json_text(json_at(command, 1), ""), "-c -lc"))
		command = json_at(command, 2);
	buf_add(&line, json_text(command, ""));
	JSON_EACH (word, command) {
		shell_quote(&line, json_text(word.v, ""));
		buf_addc(&line, ' ');
	}
	shell_describe(a, cwd, buf_span(&line));
	buf_release(&line);
}

static void read_call(struct reading *r, json_object *call)
{
	const char *name = json_text(call, "name").p;
	json_object *arguments = json_parse(json_text(call, "arguments"), NULL);
	const char *dir = json_str(arguments, "workdir");
	char *cwd = path_absolute(reading_cwd(r), dir ? dir : ".");
	struct action action = { 0 }, *a = &action;

	/* An item is stamped when it ends, so keep the time of its call. */
	if (!str_eq(name, "wait"))
		json_set_int(r->state, "called", r->time);
	json_set_bool(r->state, "itemised", false);
	if (str_in(name, "exec_command shell shell_command")) {
		json_object *cmd = json_get(arguments, "cmd");

		describe_command(a, cwd,
				 cmd ? cmd : json_get(arguments, "command"));
	} else if (json_is(call, "type", "local_shell_call")) {
		describe_command(a, cwd, json_get(call, "action.command"));
	} else if (str_eq(name, "apply_patch")) {
		action_patch(a, cwd,
			     json_text(arguments ? arguments : call, "input"));
	} else if (str_in(name, "exec wait")) {
		inputs_add(&a->sources, SOURCE_TOOL, "exec");
		buf_add(&a->text, json_text(call, "input"));
	} else if (str_eq(name, "wait_agent")) {
		inputs_add(&a->sources, SOURCE_AGENT, LOCATOR_AGENT);
	} else if (*name && !str_in(name, ignored_tools)) {
		reading_other_tool(a, name, arguments);
	}
	reading_call(r, json_str(call, "call_id"), a);
	json_object_put(arguments);
	free(cwd);
}

static void read_output(struct reading *r, json_object *result)
{
	struct buf output = { 0 };
	enum outcome outcome = OUTCOME_DONE;
	struct span text, header;
	json_object *wrapped;

	reading_text(json_get(result, "output"), &output);
	text = buf_span(&output);
	header = span_take(text, span_find(span_take(text, 512), "Output:\n"));
	wrapped = json_parse(text, NULL);
	if (json_get(wrapped, "metadata.exit_code"))
		text = json_text(wrapped, "output");
	else if (span_has(header, "Wall time"))
		text = span_skip(text, header.n + strlen("Output:\n"));
	if (span_has(header, "Process running"))
		outcome = OUTCOME_RUNNING;
	else if (span_has(span_take(header, 40), " rejected") ||
		 span_starts(header, "apply_patch verification failed") ||
		 span_starts(header, "Command blocked"))
		outcome = OUTCOME_REFUSED;
	/* What a script prints is a second copy of its items. */
	if (json_true(r->state, "itemised") && span_starts(header, "Script "))
		text.n = 0;
	reading_result(r, json_str(result, "call_id"), outcome, text);
	json_object_put(wrapped);
	buf_release(&output);
}

static bool describe_item(struct reading *r, struct action *a,
			  json_object *item, struct buf *output)
{
	const char *cwd = reading_cwd(r);

	if (json_is(item, "type", "CommandExecution")) {
		struct span url = json_text(item, "cwd");
		struct buf dir = { 0 };

		if (span_starts(url, "file://"))
			percent_decode(&dir, span_skip(url, strlen("file://")));
		else
			buf_add(&dir, url);
		describe_command(a, *buf_str(&dir) ? dir.p : cwd,
				 json_get(item, "command"));
		buf_add(output, json_text(item, "aggregated_output"));
		buf_release(&dir);
	} else if (json_is(item, "type", "FileChange")) {
		JSON_FIELDS (it, json_get(item, "changes")) {
			bool added = json_is(it.val, "type", "add");

			action_write(a, cwd, it.key, added);
			action_write(a, cwd, json_str(it.val, "move_path"),
				     false);
			if (added)
				json_strings(json_get(it.val, "content"),
					     &a->text);
			action_patch(a, NULL,
				     json_text(it.val, "unified_diff"));
		}
	} else if (json_is(item, "type", "McpToolCall")) {
		char *name = xformat("mcp__%s__%s", json_text(item, "server").p,
				     json_text(item, "tool").p);

		reading_other_tool(a, name, json_get(item, "arguments"));
		reading_text(json_get(item, "result.content"), output);
		free(name);
	} else {
		return false;
	}
	return true;
}

/* A command may fail after it has written. */
static enum outcome outcome_of(json_object *item)
{
	if (json_is(item, "status", "declined"))
		return OUTCOME_REFUSED;
	if (json_is(item, "status", "failed") &&
	    !json_is(item, "type", "CommandExecution"))
		return OUTCOME_FAILED;
	return OUTCOME_DONE;
}

static bool read_item(struct reading *r, json_object *payload)
{
	json_object *item = json_get(payload, "item");
	struct event call = { .type = EVENT_CALL,
			      .call = json_str(item, "id") };
	int64_t called = json_int(r->state, "called");
	bool typed = json_is(item, "source", "user_shell");
	bool known = true;
	struct action a = { 0 };
	struct buf text = { 0 };

	call.started = json_int(payload, "started_at_ms");
	if (called && !typed)
		call.started =
			call.started ? MIN(call.started, called) : called;
	if (json_is(item, "type", "UserMessage")) {
		reading_text(json_get(item, "content"), &text);
		read_prompt(r, buf_span(&text));
	} else if (describe_item(r, &a, item, &text)) {
		json_set_bool(r->state, "itemised", true);
		call.action = &a;
		if (typed)
			reading_prompt(r, buf_span(&a.text));
		reading_emit(r, call);
		reading_result(r, call.call, outcome_of(item), buf_span(&text));
	} else {
		known = span_in(json_text(item, "type"), ignored_items);
	}
	action_release(&a);
	buf_release(&text);
	return known;
}

static bool read_response(struct reading *r, json_object *payload)
{
	const char *type = json_text(payload, "type").p;

	if (str_eq(type, "message"))
		read_message(r, payload);
	else if (str_eq(type, "agent_message"))
		read_agent_message(r, payload);
	else if (str_in(type,
			"function_call custom_tool_call local_shell_call"))
		read_call(r, payload);
	else if (str_in(type, "function_call_output custom_tool_call_output"))
		read_output(r, payload);
	else
		return str_in(type, ignored_responses);
	return true;
}

bool read_codex(struct reading *r, json_object *record)
{
	json_object *payload = json_get(record, "payload");

	if (json_is(record, "type", "session_meta"))
		read_header(r, payload);
	else if (json_int(record, "ordinal") < json_int(r->state, "first"))
		return true;
	else if (json_is(record, "type", "turn_context"))
		reading_remember(r, "cwd", json_str(payload, "cwd"));
	else if (json_is(record, "type", "response_item"))
		return read_response(r, payload);
	else if (json_is(payload, "type", "item_completed"))
		return read_item(r, payload);
	else if (json_is(payload, "type", "user_message"))
		read_prompt(r, json_text(payload, "message"));
	else
		return span_in(json_text(record, "type"), ignored_records);
	return true;
}
