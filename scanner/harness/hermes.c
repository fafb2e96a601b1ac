/* Hermes Agent. A record is a row of its messages, by the profile's query. */
#include <limits.h>
#include <unistd.h>

#include "scanner/base/clock.h"
#include "scanner/base/digest.h"
#include "scanner/base/document.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/harness/reader.h"
#include "scanner/shell/shell.h"

/* How deep in nested categories a skill is looked for. */
#define DEPTH_MAX 3

#define WRAPPER "<untrusted_tool_result"
#define WRAPPER_END "\n</untrusted_tool_result>"
#define HINT "\n\n[Subdirectory context discovered: "
#define INVOKED "[IMPORTANT: The user has invoked the \""
#define BOUND "[IMPORTANT: The \""
#define SKILL_FOOTER "\n\n[Skill directory: "
#define SKILL_FOOTER_END "with the terminal tool using the absolute path."

/* The tools that show the page which the browser is on. */
static const char page_tools[] =
	"browser_snapshot browser_vision browser_console browser_get_images "
	"browser_click browser_scroll browser_type browser_press";

/* Hermes itself refuses more than 20. */
#define OPERATIONS_MAX 64

static const struct tool_names tools = {
	.write = "write_file",
	.read = "read_file",
	.grep = "search_files",
	.greps_from_cwd = true,
	.subagent = "delegate_task",
	.question = "clarify",
	.ignored = "todo todo_list skills_list",
};

static char *home_of(const struct reading *r)
{
	char *home = xstrdup(r->transcript);

	path_up(home);
	return home;
}

static char *in_home(const struct reading *r, const char *name)
{
	char *home = home_of(r), *path = path_join(home, name);

	free(home);
	return path;
}

static bool is_skill(const char *dir)
{
	char *path = path_join(dir, SKILL_FILE);
	bool exists = access(path, F_OK) == 0;

	free(path);
	return exists;
}

static char *find_skill(const char *dir, const char *name, int depth)
{
	char *path = path_join(dir, name), *pattern;
	struct strings below = { 0 };

	if (is_skill(path))
		return path;
	str_set(&path, NULL);
	pattern = path_join(dir, "*");
	if (depth)
		path_glob_last(pattern, &below);
	for (size_t i = 0; i < below.n && !path; i++)
		if (!is_skill(below.v[i]))
			path = find_skill(below.v[i], name, depth - 1);
	strings_release(&below);
	free(pattern);
	return path;
}

static void add_root(struct strings *roots, const char *dir, const char *path)
{
	char *root = path && *path ? path_expand(dir, path) : NULL;

	if (root)
		PUSH(*roots, root);
}

static bool stays_below(const char *name)
{
	return name && *name && *name != '/' && !strstr(name, "..") &&
	       strlen(name) <= NAME_MAX;
}

/*
 * The tools name skills, not paths. Returns the folder of the named skill, or
 * else where Hermes would make it in that category, which may be NULL. Returns
 * NULL if no skill can have the name.
 */
static char *skill_folder(const struct reading *r, const char *name,
			  const char *category)
{
	struct strings roots = { 0 };
	char *home, *file, *path = NULL;
	json_object *config;

	if (!stays_below(name))
		return NULL;
	home = home_of(r);
	file = path_join(home, "config.yaml");
	config = document_read(file).root;
	/* The first root is where new skills go. */
	add_root(&roots, home, json_str(config, "skills.create_dir"));
	add_root(&roots, home, "skills");
	add_root(&roots, home, json_str(config, "skills.external_dirs"));
	JSON_EACH (dir, json_get(config, "skills.external_dirs"))
		add_root(&roots, home, json_str(dir.v, ""));
	add_root(&roots, reading_cwd(r), ".hermes/skills");
	add_root(&roots, reading_cwd(r), ".agents/skills");
	for (size_t i = 0; i < roots.n && !path; i++)
		path = find_skill(roots.v[i], name, DEPTH_MAX);
	if (!path && roots.n)
		path = stays_below(category)
			       ? xformat("%s/%s/%s", roots.v[0], category, name)
			       : path_join(roots.v[0], name);
	strings_release(&roots);
	json_object_put(config);
	free(file);
	free(home);
	return path;
}

/* The file in Hermes's cache that a shortened result names, or NULL. */
static char *cache_file(const struct reading *r, struct span text)
{
	const char *folder = span_has(text, "/cache/spillover/")
				     ? "/cache/spillover/"
				     : "/cache/web/";
	size_t at = span_find(text, folder) + strlen(folder);
	struct span name =
		reading_file_name(span_take(span_skip(text, at), NAME_MAX));
	char *home, *path;

	if (!name.n)
		return NULL;
	home = home_of(r);
	path = xformat("%s%s%.*s", home, folder, (int)name.n, name.p);
	free(home);
	return path;
}

/* An operation's fields lie beside its "action", or under that as a key. */
static json_object *fields_of(json_object *op)
{
	static const char *const actions[] = { "create", "patch", "rewrite",
					       "write_file", "remove_file" };

	for (size_t i = 0; i < LEN(actions); i++)
		if (json_get(op, actions[i]))
			return json_get(op, actions[i]);
	return op;
}

/* The file that an operation acts on; for a deletion, the skill's folder. */
static char *file_of(const struct reading *r, json_object *op, const char *name,
		     const char *category)
{
	char *dir = skill_folder(r, name, category), *path;
	struct span file = json_text(fields_of(op), "file_path");

	if (!dir || json_is(op, "action", "delete") || json_get(op, "delete"))
		return dir;
	path = path_join(dir, file.n ? file.p : SKILL_FILE);
	free(dir);
	return path;
}

static const char *name_of(json_object *op, json_object *args)
{
	return json_str(json_text(op, "name").n ? op : args, "name");
}

static void describe_operation(struct action *a, const struct reading *r,
			       json_object *op, json_object *args)
{
	json_object *f = fields_of(op);
	const char *name = name_of(op, args);
	const char *category = json_str(f, "category");
	char *path;

	/* The same call may create the skill, which is not on the disk yet. */
	JSON_EACH (other, json_get(args, "operations"))
		if (!category && str_eq(name_of(other.v, args), name))
			category = json_str(fields_of(other.v), "category");
	path = file_of(r, op, name, category);
	action_write(a, NULL, path,
		     json_text(f, "content").n ||
			     json_text(f, "file_content").n);
	json_strings(json_get(f, "content"), &a->text);
	json_strings(json_get(f, "file_content"), &a->text);
	action_edit(a, json_str(f, "old_string"), json_str(f, "new_string"));
	free(path);
}

static void describe_memory(struct action *a, const struct reading *r,
			    json_object *args)
{
	char *path = in_home(r, json_is(args, "target", "user")
					? "memories/USER.md"
					: "memories/MEMORY.md");
	json_object *all = json_get(args, "operations");

	action_write(a, NULL, path, false);
	for (size_t i = 0; i < MAX(json_count(all), 1); i++) {
		json_object *op = json_count(all) ? json_at(all, i) : args;

		json_strings(json_get(op, json_str(op, "content") ? "content"
								  : "new_text"),
			     &a->text);
	}
	free(path);
}

/*
 * A URL may hold secrets, so the state cannot say which page a browser is on.
 * The page is treated as a scratch file of the session, filled from the URL.
 */
static char *page_file(const struct reading *r)
{
	return in_home(r, "browser");
}

static bool has_page(const struct reading *r)
{
	return reading_noted(r, json_text(r->state, "session").p);
}

static void describe(struct action *a, const struct reading *r,
		     const char *tool, json_object *args)
{
	const char *cwd = reading_cwd(r), *path = json_str(args, "path");

	if (str_eq(tool, "skill_manage")) {
		json_object *all = json_get(args, "operations");

		if (!json_count(all))
			describe_operation(a, r, args, args);
		for (size_t i = 0; i < MIN(json_count(all), OPERATIONS_MAX);
		     i++)
			describe_operation(a, r, json_at(all, i), args);
	} else if (str_eq(tool, "skill_view")) {
		char *file = file_of(r, args, json_str(args, "name"), NULL);

		inputs_add(&a->sources, SOURCE_SKILL, file);
		free(file);
	} else if (str_eq(tool, "terminal")) {
		reading_shell(a, cwd, json_str(args, "workdir"),
			      json_text(args, "command"));
	} else if (str_eq(tool, "execute_code")) {
		struct buf command = { 0 };

		buf_adds(&command, "python3 -c ");
		shell_quote(&command, json_text(args, "code"));
		shell_describe(a, cwd, buf_span(&command));
		buf_release(&command);
	} else if (str_eq(tool, "patch")) {
		action_write(a, cwd, path, false);
		action_edit(a, json_str(args, "old_string"),
			    json_str(args, "new_string"));
		action_patch(a, cwd, json_text(args, "patch"));
	} else if (str_eq(tool, "memory")) {
		describe_memory(a, r, args);
	} else if (str_in(tool, page_tools) && has_page(r)) {
		char *file = page_file(r);

		action_show_file(a, NULL, file);
		json_strings(args, &a->text);
		free(file);
	} else if (str_eq(tool, "web_extract")) {
		JSON_EACH (url, json_get(args, "urls"))
			inputs_add(&a->sources, SOURCE_WEB,
				   json_str(url.v, ""));
	} else {
		reading_tool(a, &tools, tool, args, cwd, path);
	}
}

/* Returns an object with the array under "list", for the caller to put. */
static json_object *parse_list(struct span text)
{
	struct buf wrapped = { 0 };
	json_object *o;

	buf_adds(&wrapped, "{\"list\":");
	buf_add(&wrapped, text);
	buf_addc(&wrapped, '}');
	o = json_parse(buf_span(&wrapped), NULL);
	buf_release(&wrapped);
	return o;
}

/* The "arguments" of a call, which may be JSON in a string, for the caller to
 * put. */
static json_object *arguments_of(json_object *call)
{
	json_object *parsed = json_parse(json_text(call, "arguments"), NULL);

	return parsed ? parsed : json_object_get(json_get(call, "arguments"));
}

static void describe_inner(struct action *a, const struct reading *r,
			   json_object *call)
{
	json_object *args = arguments_of(call);

	if (json_text(call, "name").n)
		describe(a, r, json_str(call, "name"), args);
	json_object_put(args);
}

/* MCP and plugin tools are called through one tool: singly, or in a list. */
static void describe_bridge(struct action *a, const struct reading *r,
			    json_object *args)
{
	json_object *parsed = parse_list(json_text(args, "calls"));
	json_object *calls =
		parsed ? json_get(parsed, "list") : json_get(args, "calls");

	describe_inner(a, r, calls ? calls : args);
	for (size_t i = 0; i < MIN(json_count(calls), OPERATIONS_MAX); i++)
		describe_inner(a, r, json_at(calls, i));
	a->truncated |= json_count(calls) > OPERATIONS_MAX;
	json_object_put(parsed);
}

static bool read_call(struct reading *r, json_object *call)
{
	json_object *f =
		json_get(call, "function") ? json_get(call, "function") : call;
	const char *id = json_str(call, "id"), *tool = json_str(f, "name");
	struct action a = { 0 };
	json_object *args;

	if (!id || !tool)
		return false;
	args = arguments_of(f);
	if (str_eq(tool, "tool_call"))
		describe_bridge(&a, r, args);
	else
		describe(&a, r, tool, args);
	reading_call(r, id, &a);
	json_object_put(args);
	return true;
}

static bool read_calls(struct reading *r, struct span text)
{
	json_object *calls = parse_list(text);
	bool known = calls || !text.n;

	JSON_EACH (call, json_get(calls, "list"))
		known &= read_call(r, call.v);
	json_object_put(calls);
	return known;
}

/* Content that has pictures in it is a NUL, "json:" and a list of parts. */
static void add_content(struct buf *out, struct span content)
{
	json_object *parts;

	if (!content.n || content.p[0] ||
	    !span_starts(span_skip(content, 1), "json:")) {
		buf_add(out, content);
		return;
	}
	parts = parse_list(span_skip(content, 1 + strlen("json:")));
	reading_text(json_get(parts, "list"), out);
	reading_text(json_get(parts, "list.content"), out);
	json_object_put(parts);
}

/* The wrapper opens with a paragraph of warning. */
static struct span unwrap(struct span text)
{
	if (!span_starts(text, WRAPPER))
		return text;
	text = span_take(text, span_find(text, WRAPPER_END));
	return span_skip(text, span_has(text, "\n\n")
				       ? span_find(text, "\n\n") + 2
				       : span_find(text, "\n"));
}

/* Hermes appends to a result the AGENTS.md of each folder that a call used. */
static void read_hints(struct reading *r, struct span rest)
{
	while (span_starts(rest, HINT)) {
		struct span path = span_between(rest, HINT, "]\n");
		size_t end;

		rest = span_skip(rest,
				 strlen(HINT) + strnlen(path.p, path.n) + 2);
		end = span_find(rest, HINT);
		reading_source(r, SOURCE_FILE, path, span_take(rest, end));
		rest = span_skip(rest, end);
	}
}

/* Each page is a call of its own, so that its cached copy leads back to it. */
static void read_page(struct reading *r, const char *call, json_object *page)
{
	struct span text = json_text(page, "content");
	char *id = xformat("%s %s", call, json_text(page, "url").p);
	char *cached = cache_file(r, text);
	struct action a = { 0 };

	inputs_add(&a.sources, SOURCE_WEB, json_str(page, "url"));
	reading_call(r, id, &a);
	reading_emit(r, (struct event){ .type = EVENT_RESULT,
					.call = id,
					.text = text,
					.output = cached });
	free(cached);
	free(id);
}

static enum outcome outcome_of(json_object *result)
{
	/* A staged change awaits approval, and only the ledger records it. */
	if (json_true(result, "staged") ||
	    (json_get(result, "success") && !json_true(result, "success")) ||
	    (json_text(result, "error").n && !json_text(result, "output").n))
		return OUTCOME_REFUSED;
	return json_int(result, "pid") && json_str(result, "session_id")
		       ? OUTCOME_RUNNING
		       : OUTCOME_DONE;
}

/* Adds the text that the model saw, or emits it as a source of its own. */
static void add_result_text(struct reading *r, json_object *row,
			    json_object *result, struct buf *out,
			    json_object **data)
{
	const char *tool = json_text(row, "tool_name").p;

	if (str_eq(tool, "web_extract") && json_get(result, "results")) {
		JSON_EACH (page, json_get(result, "results"))
			read_page(r, json_str(row, "tool_call_id"), page.v);
	} else if (str_eq(tool, "skill_view") &&
		   json_str(result, "skill_dir")) {
		char *path =
			path_join(json_str(result, "skill_dir"), SKILL_FILE);

		reading_source(r, SOURCE_SKILL, span_of(path),
			       json_text(result, "content"));
		free(path);
	} else if (str_in(tool, "skill_view read_file")) {
		buf_add(out, json_text(result, "content"));
	} else if (str_in(tool, "terminal execute_code")) {
		buf_add(out, json_text(result, "output"));
	} else {
		json_strings(result, out);
		*data = result;
	}
}

/* Notes that the browser is on a new page, and returns page_file(). */
static char *turn_page(struct reading *r, json_object *row, json_object *result)
{
	/* Only its result says where going back has led. */
	if (json_is(row, "tool_name", "browser_back")) {
		struct action a = { 0 };

		reading_other_tool(&a, "browser_back", result);
		reading_call(r, json_str(row, "tool_call_id"), &a);
	}
	reading_note(r, json_text(r->state, "session").p, "browsing");
	return page_file(r);
}

static void read_result(struct reading *r, json_object *row, struct span text)
{
	struct event e = { .type = EVENT_RESULT,
			   .call = json_str(row, "tool_call_id"),
			   .text = unwrap(text) };
	/* No JSON that Python writes has an empty line in it. */
	size_t end = span_find(e.text, "\n\n");
	json_object *result = json_parse(span_take(e.text, end), NULL);
	struct buf shown = { 0 };
	char *file = NULL;

	if (result) {
		add_result_text(r, row, result, &shown, &e.data);
		if (!span_starts(text, WRAPPER))
			read_hints(r, span_skip(text, end));
		e.text = buf_span(&shown);
		e.outcome = outcome_of(result);
		if (json_is(row, "tool_name", "terminal"))
			e.output = json_str(result, "full_output_path");
	} else if (span_starts(e.text, "<persisted-output>")) {
		e.output = file = cache_file(r, e.text);
	}
	if (!file && e.outcome == OUTCOME_DONE &&
	    span_in(json_text(row, "tool_name"),
		    "browser_navigate browser_back"))
		e.output = file = turn_page(r, row, result);
	reading_emit(r, e);
	json_object_put(result);
	buf_release(&shown);
	free(file);
}

/* What follows the last `marker`, or nothing. */
static struct span after_last(struct span text, const char *marker)
{
	if (!span_has(text, marker))
		return span_of("");
	while (span_has(text, marker))
		text = span_skip(text,
				 span_find(text, marker) + strlen(marker));
	return text;
}

/* Each skill's text runs from its opening note to its footer. */
static void read_skills(struct reading *r, struct span text)
{
	while (span_has(text, SKILL_FOOTER)) {
		size_t end = span_find(text, SKILL_FOOTER);
		struct span dir = span_between(text, SKILL_FOOTER, "]\n");
		struct span body = span_take(text, end);

		if (span_has(body, "\n\n[Loaded as part of "))
			body = after_last(body, "\n\n[Loaded as part of ");
		reading_skill(r, dir,
			      span_skip(body, span_find(body, "]\n") + 1));
		text = span_skip(text, end + strlen(SKILL_FOOTER));
	}
}

/* What the user typed, in a prompt that Hermes has put skills into. */
static struct span typed_with_skill(struct span text)
{
	if (span_starts(text, BOUND))
		return after_last(text, SKILL_FOOTER_END);
	if (span_has(span_take(text, span_find(text, "\n")), " skill bundle,"))
		return span_between(text, "\nUser instruction: ",
				    "\n\n[Loaded as part of ");
	text = after_last(text, "alongside the skill invocation: ");
	return span_take(text, span_find(text, "\n\n[Runtime note:"));
}

static void read_prompt(struct reading *r, json_object *row, struct span text)
{
	static const char *const injected[] = {
		"Review the conversation above",
		"[SYSTEM:",
		"[System:",
		"[IMPORTANT:",
	};
	bool typed = true;

	if (json_int(row, "_compressed_summary") ||
	    span_starts(text, "[CONTEXT COMPACTION") ||
	    span_starts(text, "[CONTEXT SUMMARY")) {
		reading_relay(r, RELAY_SUMMARY, text);
		return;
	}
	if (span_starts(text, INVOKED) || span_starts(text, BOUND)) {
		read_skills(r, text);
		text = typed_with_skill(text);
	} else if (json_text(row, "display_kind").n) {
		return;
	}
	for (size_t i = 0; i < LEN(injected); i++)
		typed &= !span_starts(text, injected[i]);
	if (typed)
		reading_prompt(r, text);
}

/* Hooks and memory plugins add to a prompt, in what is sent to the model. */
static void read_added(struct reading *r, struct span sent, struct span typed)
{
	if (span_eq(span_take(sent, typed.n), typed))
		reading_source(r, SOURCE_TOOL, span_of("hook"),
			       span_skip(sent, typed.n));
}

bool read_hermes(struct reading *r, json_object *row)
{
	const char *role = json_text(row, "role").p;
	bool is_result = str_eq(role, "tool") && json_str(row, "tool_call_id");
	struct buf text = { 0 };

	reading_enter(r, row);
	reading_delegate(r, json_int(row, "delegated"),
			 json_str(row, "session"));
	if (str_eq(role, "assistant"))
		return read_calls(r, json_text(row, "tool_calls"));
	add_content(&text, json_text(row, "content"));
	if (is_result) {
		read_result(r, row, buf_span(&text));
	} else if (str_eq(role, "user")) {
		read_prompt(r, row, buf_span(&text));
		read_added(r, json_text(row, "api_content"), buf_span(&text));
	}
	buf_release(&text);
	return is_result || str_in(role, "user system session_meta");
}

/*
 * Hermes's ledger has a line for each change that its skill tools make. The
 * ledger is the only record of the background review and of the curator.
 */

/* No word in the ledger is longer than a skill's name may be. */
#define WORD_MAX 64

static const char *ledger_word(json_object *entry, const char *key)
{
	struct span text = json_text(entry, key);

	return text.n <= WORD_MAX ? text.p : "";
}

/* False unless the item is a file's absolute path and its hash. */
static bool hash_of(json_object *item, int64_t *hash)
{
	struct digest d;

	if (!span_starts(json_text(item, "path"), "/") ||
	    !digest_from_hex(json_text(item, "sha256"), &d))
		return false;
	*hash = digest_short(&d);
	return true;
}

/* "before" and "after" may list the whole skill: adds only what changed. */
static bool add_changes(struct mutation *mutation, json_object *entry)
{
	struct table before = { 0 }, kept = { 0 };
	bool valid = true;

	JSON_EACH (item, json_get(entry, "before"))
		table_put(&before, json_text(item.v, "path"), item.v);
	JSON_EACH (item, json_get(entry, "after")) {
		struct span path = json_text(item.v, "path");
		struct mutated_file f = { .path = path.p };

		table_add(&kept, path);
		hash_of(table_get(&before, path), &f.before);
		valid &= hash_of(item.v, &f.after);
		if (f.after && f.after != f.before)
			PUSH(mutation->files, f);
	}
	JSON_EACH (item, json_get(entry, "before")) {
		struct span path = json_text(item.v, "path");
		struct mutated_file f = { .path = path.p };

		if (hash_of(item.v, &f.before) && !table_get(&kept, path))
			PUSH(mutation->files, f);
	}
	table_release(&before, NULL);
	table_release(&kept, NULL);
	return valid;
}

bool read_hermes_ledger(struct reading *r, json_object *entry)
{
	struct mutation mutation = { .actor = ledger_word(entry, "actor"),
				     .action = ledger_word(entry, "action"),
				     .skill = ledger_word(entry, "skill"),
				     .into = ledger_word(
					     entry, "evidence.absorbed_into") };
	const char *id = json_str(entry, json_str(entry, "id") ? "id" : "ts");
	bool known = id && *mutation.actor && add_changes(&mutation, entry);

	/* When the curator deletes a skill, it goes to the archive. */
	if (json_true(entry, "evidence.archived"))
		mutation.action = "archive";
	if (!clock_parse(json_text(entry, "ts"), &r->time))
		r->time = 0;
	json_set_str(r->state, "session",
		     json_text(entry, "evidence.session_id").p);
	if (known)
		reading_emit(r, (struct event){ .type = EVENT_MUTATION,
						.call = id,
						.mutation = &mutation });
	free(mutation.files.v);
	return known;
}
