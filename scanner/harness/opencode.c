/*
 * OpenCode, from 1.2 on. A record is a row from the profile's queries: one
 * state of one part of a message. A subagent counts as the session above it.
 */
#include "scanner/base/clock.h"
#include "scanner/base/path.h"
#include "scanner/harness/reader.h"

#define PART_EVENT "message.part.updated.1"
#define SKILL_FOOTER "\nBase directory for this skill: "
#define INSTRUCTIONS "Instructions from: "

static const char ignored_events[] =
	"session.created.1 session.updated.1 session.deleted.1 "
	"message.updated.1 message.removed.1 message.part.removed.1";

static const char ignored_parts[] =
	"step-start step-finish reasoning patch snapshot file agent subtask "
	"retry compaction";

static const struct tool_names tools = {
	.write = "write",
	.read = "read",
	.grep = "grep",
	.search = "glob list",
	.subagent = "task",
	.question = "question",
	.ignored = "todowrite todoread plan_enter plan_exit invalid batch",
};

/* The SKILL.md in a folder, or NULL. Some versions give the folder as a URL. */
static char *skill_file_in(struct span dir)
{
	if (span_starts(dir, "file://"))
		dir = span_skip(dir, strlen("file://"));
	if (!span_starts(dir, "/"))
		return NULL;
	return xformat("%.*s/" SKILL_FILE, (int)MIN(dir.n, 4096), dir.p);
}

static void describe(struct action *a, const char *cwd, const char *tool,
		     json_object *state)
{
	json_object *input = json_get(state, "input");
	const char *path =
		json_text(input, str_eq(tool, "grep") ? "path" : "filePath").p;

	if (str_eq(tool, "bash")) {
		reading_shell(a, cwd, json_str(input, "workdir"),
			      json_text(input, "command"));
	} else if (str_in(tool, "edit multiedit")) {
		action_write(a, cwd, path, false);
		action_edit(a, json_str(input, "oldString"),
			    json_str(input, "newString"));
		JSON_EACH (edit, json_get(input, "edits"))
			action_edit(a, json_str(edit.v, "oldString"),
				    json_str(edit.v, "newString"));
	} else if (str_in(tool, "apply_patch patch")) {
		action_patch(a, cwd, json_text(input, "patchText"));
	} else if (str_eq(tool, "skill")) {
		char *file = skill_file_in(json_text(state, "metadata.dir"));

		inputs_add(&a->sources, SOURCE_SKILL, file);
		free(file);
	} else {
		reading_tool(a, &tools, tool, input, cwd, path);
	}
}

/*
 * The AGENTS.md files above a file that was read follow that file's text. Emits
 * each as a source, and returns the text before them.
 */
static struct span read_instructions(struct reading *r, json_object *state)
{
	struct span text = json_text(state, "output");
	json_object *paths = json_get(state, "metadata.loaded");

	for (size_t i = json_count(paths); i-- > 0;) {
		const char *path = json_text(json_at(paths, i), "").p;
		char *header = xformat(INSTRUCTIONS "%s\n", path);
		size_t at = span_find(text, header);

		reading_source(r, SOURCE_FILE, span_of(path),
			       span_skip(text, at + strlen(header)));
		text.n = at;
		free(header);
	}
	return text;
}

/* The skill tool puts a tag and a heading before the text. */
static struct span skill_body(struct span text)
{
	struct span rest = span_skip(text, span_find(text, "\n") + 1);

	if (span_starts(text, "<skill_content") &&
	    span_starts(rest, "# Skill:"))
		text = span_skip(rest, span_find(rest, "\n"));
	return span_take(text, span_find(text, SKILL_FOOTER));
}

static void read_result(struct reading *r, json_object *part, const char *id)
{
	json_object *state = json_get(part, "state");
	struct event e = { .type = EVENT_RESULT,
			   .call = id,
			   .text = read_instructions(r, state),
			   .author = json_str(state, "metadata.sessionId"),
			   .output = json_str(state, "metadata.outputPath") };

	if (json_is(part, "tool", "skill"))
		e.text = skill_body(e.text);
	else if (json_str(state, "metadata.display.text"))
		e.text = json_text(state, "metadata.display.text");
	/* A command that was interrupted has run, and may have written. */
	if (json_is(state, "status", "error")) {
		e.text = json_text(state, "metadata.output");
		if (!json_true(state, "metadata.interrupted") ||
		    !json_is(part, "tool", "bash"))
			e.outcome = OUTCOME_REFUSED;
	}
	reading_emit(r, e);
}

/* A part holds both call and result, and only its last state may be read. */
static bool read_tool(struct reading *r, json_object *row, json_object *part,
		      const char *id)
{
	json_object *state = json_get(part, "state");
	const char *status = json_text(state, "status").p;
	bool ended = str_in(status, "completed error");
	int64_t start = json_int(state, "time.start");
	int64_t end = MIN(json_int(state, "time.end"), NEVER / 2);
	struct action a = { 0 };

	if (!json_str(part, "tool") || (!ended && !str_eq(status, "running")))
		return str_eq(status, "pending");
	/* A command's part is written again for each piece of its output. */
	if (!ended && json_text(state, "metadata.output").n)
		return true;
	describe(&a, reading_cwd(r), json_str(part, "tool"), state);
	/* A fork copies the calls of the session that really made them. */
	r->copied = start && start < json_int(row, "began");
	if (start > 0)
		r->time = MIN(start, NEVER / 2);
	reading_call(r, id, &a);
	r->time = MAX(r->time, end);
	if (ended)
		read_result(r, part, id);
	return true;
}

/* A skill that is run as a command comes first, and then what was typed. */
static void read_prompt(struct reading *r, struct span text)
{
	size_t at = span_find(text, SKILL_FOOTER);
	char *path = skill_file_in(span_between(text, SKILL_FOOTER, "\n"));

	if (path) {
		reading_source(r, SOURCE_SKILL, span_of(path),
			       span_take(text, at));
		text = span_skip(text, at);
		text = span_skip(text, span_find(text, "\n\n"));
	}
	reading_prompt(r, text);
	free(path);
}

static void read_text(struct reading *r, json_object *row, json_object *part)
{
	struct span text = json_text(part, "text");

	if (json_int(row, "summary"))
		reading_relay(r, RELAY_SUMMARY, text);
	if (!json_is(row, "role", "user") || json_true(part, "ignored"))
		return;
	if (!json_true(part, "synthetic")) {
		read_prompt(r, text);
	} else if (span_starts(text, "<path>")) {
		reading_source(r, SOURCE_FILE,
			       span_between(text, "<path>", "</path>"),
			       span_skip(text, span_find(text, "\n")));
	} else {
		reading_answer(
			r, span_of(""),
			span_between(text, "<task_result>", "</task_result>"));
	}
}

bool read_opencode(struct reading *r, json_object *row)
{
	const char *event = json_str(row, "type");
	json_object *data, *part;
	const char *type;
	bool known = true;

	if (event && !str_eq(event, PART_EVENT))
		return str_in(event, ignored_events);
	reading_enter(r, row);
	reading_delegate(r, json_int(row, "delegated"), json_str(row, "agent"));
	data = json_parse(json_text(row, "data"), NULL);
	part = event ? json_get(data, "part") : data;
	type = json_text(part, "type").p;
	if (str_eq(type, "tool"))
		known = read_tool(r, row, part,
				  json_str(event ? part : row, "id"));
	else if (str_eq(type, "text"))
		read_text(r, row, part);
	else
		known = str_in(type, ignored_parts);
	json_object_put(data);
	return known;
}
