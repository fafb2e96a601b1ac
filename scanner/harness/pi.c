/*
 * Pi. Entries form a tree, but what an abandoned branch did was still done, so
 * they are read in the order of the file. There is no tool for pages or for
 * skills: the model runs curl, and reads a SKILL.md.
 */
#include "scanner/harness/pi.h"

#include "scanner/shell/shell.h"

#define FILE_OPEN "<file name=\""
#define SKILL_NOTE "References are relative to "
#define SKILL_OPEN "<skill name=\""

static const char ignored_records[] =
	"model_change thinking_level_change custom label session_info";

static const struct tool_names tools = {
	.write = "write",
	.read = "read",
	.grep = "grep",
	.search = "find ls",
	.subagent = "subagent",
};

/* Older calls hold one edit, and some models send the list as a string. */
static void describe_edit(struct action *a, json_object *arguments)
{
	char *text = xformat("{\"edits\":%s}", json_text(arguments, "edits").p);
	json_object *parsed = json_parse(span_of(text), NULL);

	action_edit(a, json_str(arguments, "oldText"),
		    json_str(arguments, "newText"));
	JSON_EACH (edit, json_get(parsed ? parsed : arguments, "edits"))
		action_edit(a, json_str(edit.v, "oldText"),
			    json_str(edit.v, "newText"));
	json_object_put(parsed);
	free(text);
}

void pi_describe(struct action *a, const char *cwd, const char *name,
		 json_object *arguments)
{
	const char *path = json_text(arguments, "path").p;

	/* Pi drops the "@" that models copy from a prompt. */
	path += *path == '@';
	if (str_eq(name, "bash")) {
		shell_describe(a, cwd, json_text(arguments, "command"));
	} else if (str_eq(name, "edit")) {
		action_write(a, cwd, path, false);
		describe_edit(a, arguments);
	} else if (*name) {
		reading_tool(a, &tools, name, arguments, cwd, path);
	}
}

bool pi_makes_calls(json_object *message)
{
	bool any = false;

	JSON_EACH (part, json_get(message, "content"))
		any |= json_is(part.v, "type", "toolCall");
	return any &&
	       !span_in(json_text(message, "stopReason"), "aborted error");
}

static void read_answer(struct reading *r, json_object *message)
{
	reading_renumber_calls(r);
	if (!pi_makes_calls(message))
		return;
	JSON_EACH (part, json_get(message, "content")) {
		struct action a = { 0 };
		char *id;

		if (!json_is(part.v, "type", "toolCall"))
			continue;
		id = reading_call_id(r, json_text(part.v, "id"));
		pi_describe(&a, reading_cwd(r), json_text(part.v, "name").p,
			    json_get(part.v, "arguments"));
		reading_call(r, id, &a);
		free(id);
	}
}

/* A command that ran and failed ends with a line that says how. */
static enum outcome outcome_of(json_object *message, struct span text)
{
	struct span name = json_text(message, "toolName");
	struct span last = span_skip(text, span_find_last(text, "\n") + 1);

	if (!json_true(message, "isError"))
		return OUTCOME_DONE;
	if (span_is(name, "bash"))
		return span_starts(last.n ? last : text, "Command ")
			       ? OUTCOME_DONE
			       : OUTCOME_REFUSED;
	return span_in(name, "read write edit grep find ls") ? OUTCOME_REFUSED
							     : OUTCOME_FAILED;
}

static void read_result(struct reading *r, json_object *message)
{
	char *id = reading_call_id(r, json_text(message, "toolCallId"));
	struct event result = { .type = EVENT_RESULT, .call = id };
	struct buf text = { 0 };

	reading_text(json_get(message, "content"), &text);
	result.outcome = outcome_of(message, buf_span(&text));
	result.output = json_str(message, "details.fullOutputPath");
	if (!str_eq(buf_str(&text), "(no output)"))
		result.text = buf_span(&text);
	reading_emit(r, result);
	buf_release(&text);
	free(id);
}

/*
 * Emits the block that starts the text and closes at `end` as a source, and
 * returns what follows. The opening tag names the file after `attribute`.
 */
static struct span read_block(struct reading *r, struct span text,
			      enum source_kind kind, const char *attribute,
			      size_t end)
{
	size_t start = MIN(span_find(text, "\">") + 2, end);
	struct span path =
		span_between(span_take(text, start), attribute, "\">");
	struct span body = span_trim(span_skip(span_take(text, end), start));

	if (kind == SOURCE_SKILL && span_starts(body, SKILL_NOTE))
		body = span_skip(body, span_find(body, "\n"));
	reading_source(r, kind, path, body);
	text = span_skip(text, end);
	return span_trim(span_skip(text, span_find(text, ">") + 1));
}

/*
 * Attached files, or a skill, come before what was typed. Pi does not escape
 * them, so a block ends at the last tag that could close it.
 */
static void read_prompt(struct reading *r, struct span text)
{
	if (span_starts(text, SKILL_OPEN))
		text = read_block(r, text, SOURCE_SKILL, "location=\"",
				  span_find_last(text, "\n</skill>"));
	while (span_starts(text, FILE_OPEN))
		text = read_block(r, text, SOURCE_FILE, FILE_OPEN,
				  MIN(span_find(text, "</file>\n" FILE_OPEN),
				      span_find_last(text, "</file>")));
	reading_prompt(r, text);
}

/* Text that an extension adds to the conversation. */
static void read_custom(struct reading *r, json_object *message)
{
	const char *name = json_text(message, "customType").p;
	struct buf text = { 0 };

	reading_text(json_get(message, "content"), &text);
	reading_source(r, SOURCE_TOOL, span_of(*name ? name : "extension"),
		       buf_span(&text));
	buf_release(&text);
}

static bool read_message(struct reading *r, json_object *message)
{
	const char *role = json_text(message, "role").p;
	json_object *content = json_get(message, "content");
	struct buf text = { 0 };

	if (str_eq(role, "user") && content) {
		reading_text(content, &text);
		read_prompt(r, buf_span(&text));
		buf_release(&text);
	} else if (str_eq(role, "assistant") && content) {
		read_answer(r, message);
	} else if (str_eq(role, "toolResult") && content) {
		read_result(r, message);
	} else if (str_eq(role, "bashExecution")) {
		/* The model is not shown what follows "!!". */
		reading_typed_run(r, json_text(message, "command"),
				  json_true(message, "excludeFromContext")
					  ? span_of("")
					  : json_text(message, "output"));
	} else if (str_in(role, "custom hookMessage")) {
		read_custom(r, message);
	} else if (str_in(role, "branchSummary compactionSummary")) {
		reading_relay(r, RELAY_SUMMARY, json_text(message, "summary"));
	} else {
		return false;
	}
	return true;
}

bool read_pi(struct reading *r, json_object *record)
{
	const char *type = json_text(record, "type").p;

	if (str_eq(type, "message"))
		return read_message(r, json_get(record, "message"));
	if (str_eq(type, "custom_message")) {
		read_custom(r, record);
	} else if (str_in(type, "compaction branch_summary")) {
		reading_relay(r, RELAY_SUMMARY, json_text(record, "summary"));
	} else if (str_eq(type, "session")) {
		reading_remember(r, "session", json_str(record, "id"));
		reading_remember(r, "cwd", json_str(record, "cwd"));
		if (json_str(record, "parentSession"))
			reading_copies_follow(r);
	} else {
		return str_in(type, ignored_records);
	}
	return true;
}
