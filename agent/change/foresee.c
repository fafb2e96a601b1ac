#include "agent/change/foresee.h"

#include <fcntl.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"

const struct tree_file *foresee_file(const struct operation *op,
				     const char *path)
{
	const struct tree_file *last = NULL;

	EACH (part, op->parts)
		EACH (step, part->steps) {
			const char *name = path_below(path, step->path);
			const struct tree_file *f =
				name ? tree_find(&step->after, name) : NULL;

			last = f ? f : last;
		}
	return last;
}

static char *future_link(const struct operation *op, const char *path)
{
	const struct tree_file *f = foresee_file(op, path);

	if (f)
		return f->link ? xstrdup(f->link) : NULL;
	return file_link(AT_FDCWD, path);
}

/* Takes `at`, a real path, along `path`. Missing names count as folders. */
static void follow(const struct operation *op, char **at, const char *path,
		   int *links)
{
	struct span rest = span_of(path), component;

	if (path[0] == '/')
		str_set(at, "/");
	while (span_cut(&rest, '/', &component)) {
		char *name, *next, *text;

		if (span_is(component, ".."))
			path_up(*at);
		if (!component.n || span_in(component, ". .."))
			continue;
		name = span_dup(component);
		next = path_join(*at, name);
		text = future_link(op, next);
		if (text && ++*links <= LINKS_MAX)
			follow(op, at, text, links);
		else
			str_set(at, next);
		free(name);
		free(next);
		free(text);
	}
}

char *foresee_real_path(const struct operation *op, const char *path)
{
	char *at = xstrdup("/");
	int links = 0;

	follow(op, &at, path, &links);
	return at;
}
