#include "scanner/source/action.h"

#include <limits.h>

#include "scanner/base/path.h"
#include "scanner/source/hunks.h"
#include "scanner/source/section.h"

#define TARGETS_MAX 4096

const struct input input_unlisted = { SOURCE_TOOL,
				      (char[]){ "unlisted-sources" } };

static const char *const kind_names[SOURCE_KINDS] = {
	"user", "web", "file", "skill", "tool", "agent",
};

const char *source_kind_name(enum source_kind kind)
{
	return kind < SOURCE_KINDS ? kind_names[kind] : "unknown";
}

enum source_kind source_kind_named(const char *name)
{
	enum source_kind kind = 0;

	while (kind < SOURCE_KINDS && !str_eq(name, kind_names[kind]))
		kind++;
	return kind;
}

struct input input_copy(const struct input *in)
{
	return (struct input){ in->kind,
			       in->locator ? xstrdup(in->locator) : NULL };
}

bool input_eq(const struct input *a, const struct input *b)
{
	if (!a->locator || !b->locator)
		return a->locator == b->locator;
	return a->kind == b->kind && str_eq(a->locator, b->locator);
}

void inputs_add(struct inputs *list, enum source_kind kind, const char *locator)
{
	struct span kept = span_take(span_of(locator), PATH_MAX);

	if (!locator || list->n > INPUTS_MAX)
		return;
	EACH (in, *list)
		if (in->kind == kind && span_is(kept, in->locator))
			return;
	if (list->n == INPUTS_MAX) {
		kind = input_unlisted.kind;
		kept = span_of(input_unlisted.locator);
	}
	PUSH(*list, (struct input){ kind, span_dup(kept) });
}

void inputs_add_all(struct inputs *list, const struct inputs *more)
{
	EACH (in, *more)
		inputs_add(list, in->kind, in->locator);
}

void inputs_release(struct inputs *list)
{
	EACH (in, *list)
		free(in->locator);
	free(list->v);
	*list = (struct inputs){ 0 };
}

struct target *action_target(struct action *a, const char *cwd,
			     const char *path, enum scope scope)
{
	struct target t = { .scope = scope };

	if (!path || !*path || strlen(path) >= PATH_MAX)
		return NULL;
	a->truncated |= a->targets.n == TARGETS_MAX;
	if (a->targets.n == TARGETS_MAX || !(t.path = path_absolute(cwd, path)))
		return NULL;
	PUSH(a->targets, t);
	return &a->targets.v[a->targets.n - 1];
}

void action_write(struct action *a, const char *cwd, const char *path,
		  bool replaces)
{
	struct target *t = action_target(a, cwd, path, SCOPE_PATH);

	if (t) {
		t->replaces = replaces;
		t->literal = true;
	}
}

/* The lines that the string had already are not the call's text. */
void action_edit(struct action *a, const char *old, const char *new)
{
	struct buf hunks = { 0 };

	if (!new)
		return;
	hunks_add_edit(&hunks, span_of(old), span_of(new));
	hunks_text(buf_span(&hunks), false, &a->text);
	if (a->targets.n)
		buf_add(&a->targets.v[a->targets.n - 1].hunks,
			buf_span(&hunks));
	buf_release(&hunks);
}

/* The file that a line of a patch names, if any. `before` is the line above. */
static struct span patched_file(struct span before, struct span line)
{
	static const char *const headers[] = {
		"*** Add File: ",
		"*** Update File: ",
		"*** Delete File: ",
		"*** Move to: ",
	};

	for (size_t i = 0; i < LEN(headers); i++)
		if (span_starts(line, headers[i]))
			return span_trim(span_skip(line, strlen(headers[i])));
	if (!span_starts(before, "--- ") || !span_starts(line, "+++ "))
		return span_of("");
	line = span_skip(span_starts(line, "+++ /dev/null") ? before : line, 4);
	if (span_starts(line, "a/") || span_starts(line, "b/"))
		line = span_skip(line, 2);
	return span_trim(span_take(line, span_find(line, "\t")));
}

void action_patch(struct action *a, const char *cwd, struct span patch)
{
	struct span before = { 0 }, line;
	/* A patch that names no file is for the latest target. */
	size_t target = a->targets.n;

	for (; span_cut(&patch, '\n', &line); before = line) {
		struct span file = patched_file(before, line);

		if (file.n) {
			char *path = span_dup(file);
			size_t n = a->targets.n;

			action_write(a, cwd, path,
				     span_starts(line, "*** Add"));
			target = a->targets.n > n ? a->targets.n : 0;
			free(path);
			continue;
		}
		if (target && a->targets.v[target - 1].literal &&
		    !a->targets.v[target - 1].replaces)
			hunks_add_patch_line(&a->targets.v[target - 1].hunks,
					     line);
		if (span_starts(line, "+"))
			buf_add(&a->text, span_skip(line, 1));
		buf_addc(&a->text, '\n');
	}
}

void action_show_file(struct action *a, const char *cwd, const char *path)
{
	char *absolute = path && *path ? path_absolute(cwd, path) : NULL;

	inputs_add(&a->sources, SOURCE_FILE, absolute);
	free(absolute);
}

void action_release(struct action *a)
{
	EACH (t, a->targets) {
		free(t->path);
		inputs_release(&t->from);
		buf_release(&t->hunks);
	}
	free(a->targets.v);
	inputs_release(&a->sources);
	sections_release(&a->sections);
	free(a->through);
	buf_release(&a->text);
	free(a->command);
	free(a->subagent);
	*a = (struct action){ 0 };
}
