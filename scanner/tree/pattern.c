#include "scanner/tree/pattern.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>

#include "scanner/base/path.h"
#include "scanner/base/table.h"

#define ANY_FOLDERS "**"

/* The state of one pattern_expand(). */
struct expansion {
	const struct pattern_search *search;
	struct table seen; /* folders below a "**", since links may loop */
	size_t names;
};

void file_patterns_add(struct file_patterns *list, enum item_kind kind,
		       const char *path)
{
	PUSH(*list, (struct file_pattern){ xstrdup(path), kind });
}

void file_patterns_release(struct file_patterns *list)
{
	EACH (pattern, *list)
		free(pattern->path);
	free(list->v);
	*list = (struct file_patterns){ 0 };
}

static bool name_fits(struct span pattern, struct span name)
{
	char *a, *b;
	bool fits;

	if (!span_has(pattern, "*"))
		return span_eq(pattern, name);
	a = span_dup(pattern);
	b = span_dup(name);
	fits = fnmatch(a, b, 0) == 0;
	free(a);
	free(b);
	return fits;
}

bool pattern_fits(const char *pattern, const char *path)
{
	struct span rest = span_of(pattern), names = span_of(path), part, name;
	/* Where to try again, with one more folder for the last "**". */
	struct span retry = { 0 }, retry_names = { 0 };

	while (names.n) {
		bool more = span_cut(&rest, '/', &part);

		if (more && span_is(part, ANY_FOLDERS)) {
			retry = rest;
			retry_names = names;
			continue;
		}
		span_cut(&names, '/', &name);
		if (more && name_fits(part, name))
			continue;
		if (!retry.n)
			return false;
		span_cut(&retry_names, '/', &name);
		rest = retry;
		names = retry_names;
	}
	return !rest.n;
}

/* With several "**" in a pattern, its copies would multiply at each level. */
static void add_rest(struct file_patterns *list, enum item_kind kind,
		     const char *rest)
{
	if (span_starts(span_of(rest), ANY_FOLDERS))
		EACH (known, *list)
			if (known->kind == kind && str_eq(known->path, rest))
				return;
	file_patterns_add(list, kind, rest);
}

void pattern_descend(const struct file_pattern *pattern, struct span name,
		     struct file_patterns *below)
{
	struct span rest = span_of(pattern->path), part;

	for (const char *from = rest.p; span_cut(&rest, '/', &part);
	     from = rest.p) {
		if (span_is(part, ANY_FOLDERS) && rest.n) {
			add_rest(below, pattern->kind, from);
			continue;
		}
		if (name_fits(part, name))
			add_rest(below, pattern->kind, rest.n ? rest.p : "");
		break;
	}
}

/* A path that leads nowhere is no fault, since nothing can be there. */
static void cannot_read(const struct expansion *e, const char *path, int error)
{
	if (error != ENOENT && error != ENOTDIR && error != ELOOP)
		e->search->found(e->search->context, path, NULL, error);
}

static void expand(struct expansion *e, struct node *from, const char *above,
		   const char *pattern);

/* `pattern` starts with a component that has a wildcard. */
static void expand_names(struct expansion *e, struct node *dir,
			 const char *path, const char *pattern)
{
	struct span rest = span_of(pattern), part;
	struct strings steps = { 0 };
	bool deep;

	span_cut(&rest, '/', &part);
	deep = span_is(part, ANY_FOLDERS) && rest.n;
	if (!mirror_list(e->search->mirror, dir)) {
		cannot_read(e, path, dir->error);
		return;
	}
	if (deep && !table_add(&e->seen, KEY(dir->id)))
		return;
	/* Following a link may add to the children, so they are copied. */
	EACH (it, dir->children)
		if (!(*it)->ignored && (*it)->type != NODE_MISSING &&
		    (deep ? (*it)->type != NODE_FILE
			  : name_fits(part, span_of((*it)->name))))
			strings_add(&steps, (*it)->name);
	if (deep)
		expand(e, dir, path, rest.p);
	EACH (name, steps) {
		struct node *child;
		char *below;

		if (e->names++ == PATTERN_NAMES_MAX)
			cannot_read(e, path, E2BIG);
		if (e->names > PATTERN_NAMES_MAX)
			break;
		below = path_join(path, *name);
		if (!(child = mirror_resolve(e->search->mirror, dir, *name)))
			cannot_read(e, below, errno);
		else if (strlen(below) < PATH_MAX)
			expand(e, child, below,
			       deep	? pattern
			       : rest.n ? rest.p
					: "");
		free(below);
	}
	strings_release(&steps);
}

/* `above` is the path by which `from` was reached. */
static void expand(struct expansion *e, struct node *from, const char *above,
		   const char *pattern)
{
	const char *star = strchr(pattern, '*');
	size_t n = star ? (size_t)(star - pattern) : strlen(pattern);
	char head[PATH_MAX], *path;
	struct node *node;
	int error;

	while (star && n && pattern[n - 1] != '/')
		n--;
	if (n >= sizeof(head))
		return;
	memcpy(head, pattern, n);
	head[n - (star && n > 1)] = '\0';
	node = mirror_resolve(e->search->mirror, from, head);
	error = node ? 0 : errno;
	if (error == ENOENT)
		return;
	path = !*above ? xstrdup(head)
	       : *head ? path_join(above, head)
		       : xstrdup(above);
	if (!node)
		cannot_read(e, path, error);
	else if (!star && node->type == NODE_FILE)
		e->search->found(e->search->context, path, node, 0);
	else if (star && node->type == NODE_DIR)
		expand_names(e, node, path, pattern + n);
	free(path);
}

void pattern_expand(const struct pattern_search *search, const char *pattern)
{
	struct expansion e = { .search = search };

	expand(&e, search->mirror->root, "", pattern);
	table_release(&e.seen, NULL);
}
