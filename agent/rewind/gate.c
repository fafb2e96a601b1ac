#include "agent/rewind/gate.h"

#include "agent/rewind/resolve.h"
#include "agent/store/coverage.h"
#include "scanner/base/path.h"

/* The tools that load a skill by its name. */
#define LOADERS "Skill skill skill_view activate_skill"

/* What ends a path in a command line, as far as we try to tell. */
#define NOT_PATH " \t\r\n\"'`;|&<>()="

/* What a call or a prompt would load. */
struct attempt {
	json_object *input;
	char *cwd;
	struct strings names;
	struct strings paths; /* real */
};

/* A name may have its plugin or its category in front. */
static void add_name(struct attempt *a, struct span name)
{
	for (size_t i = name.n; i; i--)
		if (is_one_of(name.p[i - 1], ":/")) {
			name = span_skip(name, i);
			break;
		}
	if (name.n)
		PUSH(a->names, span_dup(name));
}

/* Codex puts a skill into the prompt for each $name. */
static void add_mentions(struct attempt *a, struct span prompt)
{
	struct span piece;

	span_cut(&prompt, '$', &piece);
	while (span_cut(&prompt, '$', &piece)) {
		size_t n = 0;

		while (n < piece.n &&
		       (is_alnum(piece.p[n]) || is_one_of(piece.p[n], "-_:")))
			n++;
		add_name(a, span_take(piece, n - (n && piece.p[n - 1] == ':')));
	}
}

static void add_path(struct attempt *a, struct span word)
{
	char *given = span_starts(word, "$HOME/")
			      ? xformat("~%.*s", (int)word.n - 5, word.p + 5)
			      : span_dup(word);
	char *path = path_absolute(a->cwd, given);

	if (path) {
		PUSH(a->paths, path_real(path));
		PUSH(a->paths, path_real_dir(path));
	}
	free(given);
	free(path);
}

/* Each argument may be a path, spaces and all, or a command that has some. */
static void add_paths(struct attempt *a)
{
	struct buf text = { 0 };
	struct span rest, line;

	json_strings(json_get(a->input, "tool_input"), &text);
	rest = buf_span(&text);
	while (span_cut(&rest, '\n', &line)) {
		if (!span_has(line, "/") && !span_has(line, SKILL_FILE))
			continue;
		add_path(a, line);
		for (size_t n; line.n; line = span_skip(line, n + 1)) {
			n = strcspn(line.p, NOT_PATH);
			if (span_has(span_take(line, n), "/") ||
			    span_is(span_take(line, n), SKILL_FILE))
				add_path(a, span_take(line, n));
		}
	}
	buf_release(&text);
}

static void attempt_parse(struct attempt *a, struct span request)
{
	struct span field = { 0 };
	char *cwd;

	span_cut(&request, '\0', &field);
	cwd = span_dup(field);
	*a = (struct attempt){ .input = json_parse(request, NULL) };
	a->cwd = path_absolute(cwd, json_text(a->input, "cwd").p);
	free(cwd);
	if (span_in(json_text(a->input, "tool_name"), LOADERS)) {
		add_name(a, json_text(a->input, "tool_input.skill"));
		add_name(a, json_text(a->input, "tool_input.name"));
	}
	add_name(a, json_text(a->input, "command_name"));
	if (json_is(a->input, "hook_event_name", "UserPromptSubmit"))
		add_mentions(a, json_text(a->input, "prompt"));
}

static void attempt_release(struct attempt *a)
{
	json_object_put(a->input);
	free(a->cwd);
	strings_release(&a->names);
	strings_release(&a->paths);
}

bool gate_is_about_skill(struct span request)
{
	struct attempt a;
	bool about;

	attempt_parse(&a, request);
	about = a.names.n || span_has(request, SKILL_FILE);
	attempt_release(&a);
	return about;
}

/* A project's roots lie in a hidden folder of it, as the user's do at home. */
static bool is_elsewhere(const struct attempt *a, const char *dir)
{
	struct span root = span_of(dir);
	char *project = span_dup(span_take(root, span_find(root, "/.")));
	bool elsewhere = a->cwd && !path_below(a->cwd, project) &&
			 !str_eq(project, dir) && !str_eq(project, path_home());

	free(project);
	return elsewhere;
}

/* A link gives a skill another name than the one that is on record. */
static void add_aliases(struct attempt *a, struct store *s)
{
	struct strings roots = { 0 };

	roots_get(s, &roots);
	EACH (root, roots)
		EACH (name, a->names) {
			char *path = path_join(*root, *name);

			if (!is_elsewhere(a, *root))
				PUSH(a->paths, path_real(path));
			free(path);
		}
	strings_release(&roots);
}

static bool has_namesake(struct store *s, const struct version *v)
{
	struct versions named = { 0 };
	bool found = false;

	versions_named(s, v->name, &named);
	EACH (other, named)
		found |= other->skill != v->skill &&
			 other->change != CHANGE_REMOVED &&
			 str_eq(other->name, v->name);
	versions_release(&named);
	return found;
}

static bool would_load(const struct attempt *a, struct store *s,
		       const struct version *v)
{
	EACH (path, a->paths)
		if (path_below(*path, v->path))
			return true;
	EACH (name, a->names)
		if (str_eq(*name, v->name) || str_eq(*name, v->declared))
			return !is_elsewhere(a, v->root) || !has_namesake(s, v);
	return false;
}

/* The model reads the reason, so it has no name or address from a stranger. */
static void deny(json_object *o, const struct attempt *a, int64_t revocation)
{
	char *reason =
		xformat("skilltrail: this skill holds content that was "
			"revoked (revocation %lld), and must not be "
			"loaded. 'skilltrail status' tells the user more.",
			(long long)revocation);

	if (json_is(a->input, "hook_event_name", "PreToolUse")) {
		o = json_set_object(o, "hookSpecificOutput");
		json_set_str(o, "hookEventName", "PreToolUse");
		json_set_str(o, "permissionDecision", "deny");
		json_set_str(o, "permissionDecisionReason", reason);
	} else {
		json_set_str(o, "decision", "block");
		json_set_str(o, "reason", reason);
	}
	free(reason);
}

json_object *gate_answer(struct store *s, struct span request)
{
	json_object *o = json_object_new_object();
	struct revocations list = { 0 };
	struct versions refused = { 0 };
	struct attempt a;

	resolve_refused(s, &list, &refused);
	attempt_parse(&a, request);
	if (refused.n) {
		add_paths(&a);
		add_aliases(&a, s);
	}
	EACH (v, refused)
		if (would_load(&a, s, v)) {
			deny(o, &a, resolve_latest(s, &list, v).revocation->id);
			break;
		}
	attempt_release(&a);
	versions_release(&refused);
	revocations_release(&list);
	return o;
}
