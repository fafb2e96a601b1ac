#include "scanner/session/action.h"

#include <limits.h>

#include "scanner/base/path.h"

#define TARGETS_MAX 4096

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

void inputs_add(struct inputs *list, enum source_kind kind, const char *locator)
{
	if (!locator || list->n >= INPUTS_MAX)
		return;
	EACH (in, *list)
		if (in->kind == kind && str_eq(in->locator, locator))
			return;
	PUSH(*list, (struct input){ kind, xstrdup(locator) });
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

	if (!path || !*path || strlen(path) >= PATH_MAX ||
	    a->targets.n >= TARGETS_MAX || !(t.path = path_absolute(cwd, path)))
		return NULL;
	PUSH(a->targets, t);
	return &a->targets.v[a->targets.n - 1];
}

void action_write(struct action *a, const char *cwd, const char *path,
		  bool whole)
{
	struct target *t = action_target(a, cwd, path, SCOPE_PATH);

	if (t) {
		t->whole = whole;
		t->literal = true;
	}
}

void action_patch(struct action *a, const char *cwd, struct span patch)
{
	static const char *const headers[] = {
		"*** Add File: ",
		"*** Update File: ",
		"*** Delete File: ",
		"*** Move to: ",
		"+++ b/",
		"+++ ",
	};
	struct span line;

	while (span_cut(&patch, '\n', &line)) {
		size_t i = 0;
		char *path;

		while (i < LEN(headers) && !span_starts(line, headers[i]))
			i++;
		if (i == LEN(headers)) {
			if (span_starts(line, "+"))
				buf_add(&a->text, span_skip(line, 1));
			buf_addc(&a->text, '\n');
			continue;
		}
		line = span_skip(line, strlen(headers[i]));
		path = span_dup(
			span_trim(span_take(line, span_find(line, "\t"))));
		action_write(a, cwd, path, i == 0);
		free(path);
	}
}

void action_show_file(struct action *a, const char *cwd, const char *path)
{
	char *absolute = path && *path ? path_absolute(cwd, path) : NULL;

	inputs_add(&a->shown, SOURCE_FILE, absolute);
	free(absolute);
}

void action_release(struct action *a)
{
	EACH (t, a->targets) {
		free(t->path);
		inputs_release(&t->from);
	}
	free(a->targets.v);
	inputs_release(&a->shown);
	buf_release(&a->text);
	*a = (struct action){ 0 };
}
