/*
 * Codex. A tool is called directly, or from a script in code mode. Either way
 * an "item" follows with the facts decoded. A direct call shares its id with
 * its item, and the two make one call. A rollout in the legacy mode has events
 * in place of items, and none for commands, which are taken from the scripts. A
 * subagent's rollout names the root thread, which is the session here.
 */
#include "scanner/base/path.h"
#include "scanner/base/percent.h"
#include "scanner/harness/reader.h"
#include "scanner/harness/script.h"
#include "scanner/shell/shell.h"
#include "scanner/source/section.h"
#include "scanner/text/url.h"

#define INSTRUCTIONS "# AGENTS.md instructions for "
#define WEB_TOOL "web_search"
#define NOTE_TOOL "add_ad_hoc_note"
#define NOTIFICATION "<subagent_notification>"
#define HANDOVER "A previous agent produced the plan below "
#define SUMMARY_OPENING "Another language model started to solve this problem"
#define HANDOVER_OF_APP "PLEASE IMPLEMENT THIS PLAN:"

/* The most results of one search, or calls of one script, that are read. */
#define LISTED_MAX 256

/* Tools whose results only acknowledge or repeat what the model said. */
static const char ignored_tools[] =
	"update_plan send_message followup_task close_agent "
	"list_agents view_image sleep send_input resume_agent interrupt_agent "
	"list_agent_models send_message_to_user_async request_user_input_async";

/* Records, responses and items that hold no source, call or result. */
static const char ignored_records[] =
	"event_msg token_usage_record world_state "
	"inter_agent_communication_metadata dynamic_tools_updated "
	"security_risk_score realtime_item";
static const char ignored_responses[] =
	"reasoning additional_tools ghost_snapshot compaction "
	"tool_search_call tool_search_output image_generation_call "
	"context_compaction compaction_trigger configuration_update";
static const char ignored_items[] =
	"AgentMessage Reasoning ImageView ContextCompaction "
	"CollabAgentToolCall SubAgentActivity Extension ImageGeneration "
	"EnteredReviewMode ExitedReviewMode FunctionCallOutput";

/* A fork copies its parent's records, stamped anew, or refers to them. */
static void read_header(struct reading *r, json_object *header)
{
	const char *parent = json_str(header, "forked_from_id");
	json_object *spawn = json_get(header, "source.subagent.thread_spawn");
	const char *agent = json_str(spawn, "agent_path");

	/* A second header is the parent's, copied with its history. */
	if (json_str(r->state, "session"))
		return;
	reading_remember(r, "session", json_str(header, "id"));
	reading_remember(r, "session", json_str(header, "session_id"));
	reading_remember(r, "cwd", json_str(header, "cwd"));
	reading_delegate(r,
			 json_get(header, "source.subagent") ||
				 json_is(header, "thread_source", "subagent"),
			 agent ? agent : json_str(header, "id"));
	json_set_bool(r->state, "legacy",
		      json_is(header, "history_mode", "legacy"));
	json_set_int(r->state, "first",
		     json_int(header, "subagent_history_start_ordinal"));
	if (!json_is(r->state, "session", json_text(header, "id").p))
		return;
	/* An older subagent names no root thread, and is a child session. */
	reading_remember(r, "parent", json_str(spawn, "parent_thread_id"));
	reading_remember(r, "parent", parent);
	if (parent)
		json_set_int(r->state, "forked", r->time);
}

/* A summary is a source only if what it sums up is in another session. */
static void read_summary(struct reading *r, struct span text)
{
	if (r->tally.events || json_str(r->state, "agent"))
		reading_relay(r, RELAY_SUMMARY, text);
	else
		reading_summary_prompt(r, span_of(""), text);
}

/* A plan that was accepted comes back as a prompt, after a set phrase. */
static void read_prompt(struct reading *r, struct span text)
{
	/* The state of a rollout that was begun in format 1 has no "agent". */
	if (json_true(r->state, "subagent"))
		reading_delegate(r, true, NULL);
	if (span_starts(text, HANDOVER))
		reading_plan_prompt(r, span_of(""),
				    span_skip(text, span_find(text, "\n")));
	else if (span_starts(text, HANDOVER_OF_APP))
		reading_plan_prompt(r, span_of(""),
				    span_skip(text, strlen(HANDOVER_OF_APP)));
	else if (span_starts(text, SUMMARY_OPENING))
		read_summary(r, text);
	else
		reading_prompt(r, text);
}

static void read_notification(struct reading *r, struct span text)
{
	json_object *o = json_parse(
		span_between(text, NOTIFICATION, "</subagent_notification>"),
		NULL);

	reading_answer(r, span_of(""), json_text(o, "status.completed"));
	json_object_put(o);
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

	if (span_starts(text, NOTIFICATION)) {
		read_notification(r, text);
	} else if (str_eq(kind, "user.text")) {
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

	JSON_EACH (part, json_get(message, "content")) {
		struct span text = json_text(part.v, "text");

		if (json_is(message, "role", "assistant"))
			reading_relay(r, RELAY_PLAN,
				      span_between(text, "<proposed_plan>",
						   "</proposed_plan>"));
		else
			read_message_part(r, text,
					  json_str(json_at(kinds, part.i), ""));
	}
}

static void read_agent_message(struct reading *r, json_object *message)
{
	const char *author = json_text(message, "author").p;
	const char *recipient = json_str(message, "recipient");
	struct buf text = { 0 };

	if (!recipient)
		return;
	reading_text(json_get(message, "content"), &text);
	if (path_below(recipient, author))
		reading_relay(r, RELAY_TASK, buf_span(&text));
	else
		reading_answer(r, span_of(author), buf_span(&text));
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

static void describe_run(struct action *a, const char *cwd,
			 json_object *arguments)
{
	const char *dir = json_str(arguments, "workdir");
	char *absolute = path_absolute(cwd, dir ? dir : ".");
	json_object *cmd = json_get(arguments, "cmd");

	describe_command(a, absolute,
			 cmd ? cmd : json_get(arguments, "command"));
	free(absolute);
}

/* The folder above those of the rollouts. */
static struct span home_of(const struct reading *r)
{
	struct span path = span_of(r->transcript);

	if (span_ends(span_take(path, span_find_last(path, "/")),
		      "/archived_sessions"))
		return span_take(path, span_find_last(path, "/archived_"));
	return span_take(path, span_find_last(path, "/sessions/"));
}

/* The rollout does not say which version of the memory is in use. */
static void describe_note(struct action *a, const struct reading *r,
			  json_object *arguments)
{
	static const char *const roots[] = { "memories", "memories_v2" };
	struct span home = home_of(r);
	const char *name = path_base(json_text(arguments, "filename").p);

	for (size_t i = 0; i < LEN(roots) && *name; i++) {
		char *path = xformat("%.*s/%s/extensions/ad_hoc/notes/%s",
				     (int)home.n, home.p, roots[i], name);

		action_write(a, NULL, path, true);
		free(path);
	}
	json_strings(json_get(arguments, "note"), &a->text);
}

/* Describes the calls of a script that will have no item or event. */
static void describe_script(struct action *a, struct reading *r,
			    struct span script)
{
	bool legacy = json_true(r->state, "legacy"), ran = false, other = false;
	struct span rest = script, name;
	json_object *arguments;
	size_t calls = 0, commands = 0;

	while ((legacy || span_has(script, NOTE_TOOL)) &&
	       calls++ < LISTED_MAX &&
	       script_next_call(&rest, &name, &arguments)) {
		if (legacy && arguments &&
		    span_in(name, "exec_command shell_command")) {
			describe_run(a, reading_cwd(r), arguments);
			ran = true;
			commands++;
		} else if (span_is(name, "memories__" NOTE_TOOL)) {
			describe_note(a, r, arguments);
		} else {
			other |= !span_in(name, "apply_patch update_plan");
		}
		json_object_put(arguments);
	}
	a->truncated |= calls > LISTED_MAX;
	json_set_bool(r->state, "ran", ran);
	if (!ran || other)
		inputs_add(&a->sources, SOURCE_TOOL, "exec");
	if (!ran)
		buf_add(&a->text, script);
	/* A script prints what it likes, and in any order. */
	if (other || commands > 1)
		sections_release(&a->sections);
}

/* A page is opened by its URL, or by the id of an earlier result. */
static void describe_web(struct action *a, json_object *arguments)
{
	bool other = false;

	JSON_FIELDS (command, arguments)
		JSON_EACH (op, command.val) {
			const char *page = json_text(op.v, "ref_id").p;

			if (url_is(page))
				inputs_add(&a->sources, SOURCE_WEB, page);
			else
				other = true;
		}
	if (!a->sources.n)
		reading_pages(a, WEB_TOOL);
	else if (other)
		inputs_add(&a->sources, SOURCE_TOOL, WEB_TOOL);
	json_strings(json_get(arguments, "search_query"), &a->text);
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
		describe_run(a, reading_cwd(r), arguments);
	} else if (json_is(call, "type", "local_shell_call")) {
		describe_command(a, cwd, json_get(call, "action.command"));
	} else if (str_eq(name, "apply_patch")) {
		action_patch(a, cwd,
			     json_text(arguments ? arguments : call, "input"));
	} else if (str_in(name, "exec wait")) {
		describe_script(a, r, json_text(call, "input"));
		json_set_str(r->state, "script", json_str(call, "call_id"));
		json_set_int(r->state, "searches", 0);
	} else if (str_eq(name, "run") && json_is(call, "namespace", "web")) {
		describe_web(a, arguments);
	} else if (str_eq(name, NOTE_TOOL)) {
		describe_note(a, r, arguments);
	} else if (str_eq(name, "request_user_input")) {
		inputs_add(&a->sources, SOURCE_USER, LOCATOR_USER);
		json_strings(arguments, &a->text);
	} else if (str_eq(name, "spawn_agent")) {
		reading_subagent(a, arguments);
	} else if (str_eq(name, "wait_agent")) {
		inputs_add(&a->sources, SOURCE_AGENT, LOCATOR_AGENT);
	} else if (*name && !str_in(name, ignored_tools)) {
		reading_other_tool(a, name, arguments);
	}
	reading_call(r, json_str(call, "call_id"), a);
	json_object_put(arguments);
	free(cwd);
}

/* A script may print a command's whole result, which is a line of JSON. */
static struct span decode_results(struct span text, struct buf *out)
{
	struct span line;

	while (span_line(&text, &line)) {
		json_object *result = span_starts(line, "{\"chunk_id\"")
					      ? json_parse(line, NULL)
					      : NULL;

		if (result)
			json_strings(json_get(result, "output"), out);
		else
			buf_add(out, line);
		json_object_put(result);
	}
	return buf_span(out);
}

/* A wait for subagents gives {"status": {ID: {"completed": TEXT}}}. */
static bool has_answers(json_object *output)
{
	JSON_FIELDS (agent, json_get(output, "status"))
		if (json_str(agent.val, "completed"))
			return true;
	return false;
}

static struct span decode_answers(json_object *output, struct buf *out)
{
	json_strings(output, out);
	return buf_span(out);
}

static void read_output(struct reading *r, json_object *result)
{
	struct buf output = { 0 }, decoded = { 0 };
	enum outcome outcome = OUTCOME_DONE;
	struct span text, header;
	json_object *wrapped;

	reading_text(json_get(result, "output"), &output);
	text = buf_span(&output);
	header = span_take(text, span_find(span_take(text, 512), "Output:\n"));
	wrapped = json_parse(text, NULL);
	if (json_get(wrapped, "metadata.exit_code"))
		text = json_text(wrapped, "output");
	else if (has_answers(wrapped))
		text = decode_answers(wrapped, &decoded);
	else if (span_has(header, "Wall time"))
		text = span_skip(text, header.n + strlen("Output:\n"));
	if (span_has(header, "Process running"))
		outcome = OUTCOME_RUNNING;
	else if (span_has(span_take(header, 40), " rejected") ||
		 span_starts(header, "apply_patch verification failed") ||
		 span_starts(header, "Command blocked"))
		outcome = OUTCOME_REFUSED;
	/* What a script prints is a second copy of its items. */
	if (span_starts(header, "Script "))
		text = json_true(r->state, "itemised") &&
				       !json_true(r->state, "ran")
			       ? span_of("")
			       : decode_results(text, &decoded);
	reading_result(r, json_str(result, "call_id"), outcome, text);
	json_object_put(wrapped);
	buf_release(&decoded);
	buf_release(&output);
}

/* What a script prints is a page's, if all that it did was to open that. */
static void amend_script(struct reading *r, const char *page)
{
	int64_t earlier = json_int(r->state, "searches");
	struct action a = { 0 };

	if (json_true(r->state, "ran"))
		return;
	json_set_int(r->state, "searches", earlier + 1);
	if (page && !earlier)
		inputs_add(&a.sources, SOURCE_WEB, page);
	else
		inputs_add(&a.sources, SOURCE_TOOL, WEB_TOOL);
	reading_call(r, json_str(r->state, "script"), &a);
}

static void read_found_page(struct reading *r, struct span url,
			    struct span text, bool claimed)
{
	if (url_is(url.p) && text.n)
		reading_emit(
			r, (struct event){
				   .type = EVENT_SOURCE,
				   .source = { SOURCE_WEB, (char *)url.p },
				   .through = { SOURCE_TOOL, (char *)WEB_TOOL },
				   .claimed = claimed,
				   .text = text });
}

/*
 * Of a search that the provider runs, the rollout has none of the text. A page
 * is then a source with only its URL, which at least says that it was read.
 */
static void read_search(struct reading *r, json_object *search, const char *id)
{
	struct span page = json_text(search, "action.url");
	json_object *results = json_get(search, "results");
	struct buf text = { 0 };

	if (!results)
		results = json_get(search, "action.sources");
	if (url_is(page.p))
		read_found_page(r, page, page, false);
	else
		reading_source(r, SOURCE_TOOL, span_of(WEB_TOOL),
			       span_of(WEB_TOOL));
	for (size_t i = 0; i < MIN(json_count(results), LISTED_MAX); i++) {
		json_object *result = json_at(results, i);

		buf_resize(&text, 0);
		json_strings(json_get(result, "title"), &text);
		json_strings(json_get(result, "snippet"), &text);
		json_strings(json_get(result, "url"), &text);
		read_found_page(r, json_text(result, "url"), buf_span(&text),
				true);
	}
	if (span_starts(span_of(id), "exec-"))
		amend_script(r, url_is(page.p) ? page.p : NULL);
	buf_release(&text);
}

static bool describe_item(struct reading *r, struct action *a,
			  json_object *item, struct buf *output)
{
	const char *cwd = reading_cwd(r), *type = json_text(item, "type").p;

	if (str_eq(type, "CommandExecution")) {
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
	} else if (str_in(type, "FileChange patch_apply_end")) {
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
	} else if (str_in(type, "McpToolCall mcp_tool_call_end")) {
		json_object *inner = json_get(item, "invocation");
		json_object *call = inner ? inner : item;
		char *name = xformat("mcp__%s__%s", json_text(call, "server").p,
				     json_text(call, "tool").p);

		reading_other_tool(a, name, json_get(call, "arguments"));
		reading_text(json_get(item, "result.content"), output);
		reading_text(json_get(item, "result.Ok.content"), output);
		free(name);
	} else if (str_eq(type, "DynamicToolCall")) {
		reading_other_tool(a, json_text(item, "tool").p,
				   json_get(item, "arguments"));
		reading_text(json_get(item, "content_items"), output);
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
	if (json_get(item, "result.Err"))
		return OUTCOME_FAILED;
	if (json_is(item, "status", "failed") &&
	    !json_is(item, "type", "CommandExecution"))
		return OUTCOME_FAILED;
	return OUTCOME_DONE;
}

/* In the legacy mode, the payload is the item. */
static bool read_item(struct reading *r, json_object *payload,
		      json_object *item)
{
	struct event call = { .type = EVENT_CALL,
			      .call = json_str(item, item == payload ? "call_id"
								     : "id") };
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
	} else if (span_in(json_text(item, "type"),
			   "WebSearch web_search_end") ||
		   json_is(item, "kind", "web.search")) {
		read_search(r, item, call.call);
	} else if (json_is(item, "type", "Plan")) {
		reading_relay(r, RELAY_PLAN, json_text(item, "text"));
	} else if (json_is(item, "type", "HookPrompt")) {
		reading_text(json_get(item, "fragments"), &text);
		reading_source(r, SOURCE_TOOL, span_of("hook"),
			       buf_span(&text));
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
	else if (str_eq(type, "web_search_call"))
		read_search(r, payload, NULL);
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
	else if (json_is(record, "type", "compacted"))
		read_summary(r, json_text(payload, "message"));
	else if (json_is(record, "type", "response_item"))
		return read_response(r, payload);
	else if (json_is(payload, "type", "item_completed"))
		return read_item(r, payload, json_get(payload, "item"));
	else if (span_in(json_text(payload, "type"),
			 "patch_apply_end mcp_tool_call_end web_search_end"))
		return read_item(r, payload, payload);
	else if (json_is(record, "type", "inter_agent_communication"))
		read_agent_message(r, payload);
	else if (json_is(payload, "type", "user_message"))
		read_prompt(r, json_text(payload, "message"));
	else
		return span_in(json_text(record, "type"), ignored_records);
	return true;
}

/*
 * The agent that consolidates the memory has no rollout. A row in the memory's
 * database tells when it last ran, and the database is named after its folder.
 */
bool read_codex_memory(struct reading *r, json_object *row)
{
	struct span file = span_of(r->transcript);
	char *root = span_dup(span_take(file, span_find_last(file, "_")));
	int64_t started = json_int(row, "started");
	struct action a = { 0 };

	reading_enter(r, row);
	/* It works from the summaries of many sessions. */
	json_set_str(r->state, "session", "");
	if (started > 0 && started <= r->time) {
		action_target(&a, NULL, root, SCOPE_TREE);
		reading_background_call(r, json_str(row, "mark"), &a, started);
	}
	free(root);
	return started > 0;
}
