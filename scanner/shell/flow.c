#include "scanner/shell/flow.h"

#include <limits.h>

#include "scanner/base/path.h"
#include "scanner/shell/lexer.h"
#include "scanner/text/url.h"

/* A word with one of these names no single file. */
static const char wildcards[] = { WORD_UNKNOWN, '*', '?', '{', '\0' };

static bool is_device(const char *path)
{
	return path_below(path, "/dev") && !path_below(path, "/dev/shm");
}

void flow_release(struct flow *f)
{
	inputs_release(&f->inputs);
	inputs_release(&f->incidental);
}

void flow_add(struct flow *f, const struct flow *more)
{
	inputs_add_all(&f->inputs, &more->inputs);
	inputs_add_all(&f->incidental, &more->incidental);
}

size_t flow_size(const struct flow *f)
{
	size_t size = 0;

	EACH (in, f->inputs)
		size += strlen(in->locator);
	EACH (in, f->incidental)
		size += strlen(in->locator);
	return size;
}

char *flow_path(const char *cwd, const char *word)
{
	char *path = *word && !strpbrk(word, wildcards)
			     ? path_absolute(cwd, word)
			     : NULL;

	if (path && strlen(path) < PATH_MAX)
		return path;
	free(path);
	return NULL;
}

bool flow_add_file(struct flow *f, const char *cwd, const char *word)
{
	char *path = flow_path(cwd, word);

	if (!path)
		return false;
	if (!is_device(path))
		inputs_add(&f->inputs, SOURCE_FILE, path);
	free(path);
	return true;
}

void flow_add_page(struct flow *flow, const char *word)
{
	bool like_host = span_starts(span_of(word), "localhost") ||
			 (is_alnum(word[0]) && !strpbrk(word, " \n") &&
			  strcspn(word, ".") < strcspn(word, "/="));
	char *url;

	if (span_starts(span_of(word), "file://")) {
		flow_add_file(flow, NULL, word + strlen("file://"));
		return;
	}
	if (!url_is(word) && !like_host)
		return;
	url = xformat("%s%s", url_is(word) ? "" : "http://", word);
	for (char *at = url; *at; at++)
		if (*at == WORD_UNKNOWN)
			*at = '*';
	inputs_add(&flow->inputs, SOURCE_WEB, url);
	free(url);
}

void flow_sources(const struct flow *f, struct inputs *out)
{
	inputs_add_all(out, f->inputs.n ? &f->inputs : &f->incidental);
}

/* The word, or its folders before any pattern or unknown part; or NULL. */
static char *certain_part(const char *word)
{
	size_t n = strcspn(word, wildcards);

	if (!word[n])
		return xstrdup(word);
	if (word[0] == WORD_UNKNOWN)
		return NULL;
	while (n && word[n - 1] != '/')
		n--;
	return xformat("%.*s.", (int)n, word);
}

void flow_add_tree(struct flow *f, const char *cwd, const char *word)
{
	char *part = certain_part(word);

	if (part)
		flow_add_file(f, cwd, part);
	free(part);
}

struct target *flow_target(struct action *a, const char *cwd, const char *word,
			   enum scope scope)
{
	char *part = certain_part(word);
	struct target *t = action_target(
		a, cwd, part,
		str_eq(part, word) ? scope : MIN(scope, SCOPE_TREE));

	free(part);
	return t;
}

struct target *flow_fill(const struct flow *f, struct action *a,
			 const char *cwd, const char *word)
{
	struct target *t = flow_target(a, cwd, word, SCOPE_TREE);

	if (t)
		flow_sources(f, &t->from);
	return t;
}

void flow_write(const struct flow *f, struct action *a, const char *cwd,
		const char *word, bool replaces)
{
	struct target *t =
		is_device(word) ? NULL : flow_target(a, cwd, word, SCOPE_PATH);

	if (!t)
		return;
	flow_sources(f, &t->from);
	t->replaces = replaces && t->scope == SCOPE_PATH;
	t->literal = !t->from.n;
}
