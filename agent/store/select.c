#include "agent/store/select.h"

#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/base/suggest.h"
#include "scanner/base/utf8.h"

bool select_holder(struct store *s, const char *path, struct version *v)
{
	char *dir = xstrdup(path);
	bool found;

	while (!(found = version_at_path(s, dir, v)) && path_up(dir))
		continue;
	free(dir);
	return found;
}

static void move_to(struct versions *out, struct version *v)
{
	PUSH(*out, *v);
	*v = (struct version){ 0 };
}

static void by_path(struct store *s, const char *cwd, const char *text,
		    struct versions *out)
{
	char *absolute = path_absolute(cwd, text);
	char *real = absolute ? path_real_dir(absolute) : NULL;
	char *resolved = absolute ? path_real(absolute) : NULL;
	struct version at = { 0 }, latest;
	struct versions all = { 0 };

	if (real &&
	    (version_at_path(s, resolved, &at) || select_holder(s, real, &at) ||
	     select_holder(s, resolved, &at))) {
		if (version_latest(s, at.skill, &latest))
			PUSH(*out, latest);
	} else if (real) {
		/* The link that led to the skill may be gone. */
		versions_latest(s, &all);
		EACH (v, all)
			if (path_below(absolute, v->route))
				move_to(out, v);
	}
	versions_release(&all);
	version_release(&at);
	free(absolute);
	free(real);
	free(resolved);
}

static void by_other_name(struct store *s, struct suggestion *suggestion,
			  struct versions *out)
{
	struct versions all = { 0 };

	versions_latest(s, &all);
	EACH (v, all) {
		suggest(suggestion, span_of(v->name));
		if (str_eq(v->declared, suggestion->typed) ||
		    str_eq(path_base(v->path), suggestion->typed))
			move_to(out, v);
	}
	versions_release(&all);
}

/* A skill that has the name now ranks above a renamed or removed skill. */
static int rank(const struct version *v, const char *name)
{
	return 2 * str_eq(v->name, name) + (v->change != CHANGE_REMOVED);
}

static void keep_best(struct versions *list, const char *name)
{
	size_t n = 0;
	int best = 0;

	EACH (v, *list)
		best = MAX(best, rank(v, name));
	EACH (v, *list)
		if (rank(v, name) == best)
			list->v[n++] = *v;
		else
			version_release(v);
	list->n = n;
}

static void find(struct store *s, const char *cwd,
		 struct suggestion *suggestion, struct versions *out)
{
	const char *text = suggestion->typed;
	bool is_path = strchr(text, '/') || str_in(text, ". ..");

	if (!is_path)
		versions_named(s, text, out);
	if (!is_path && !out->n)
		by_other_name(s, suggestion, out);
	if (is_path || (!out->n && str_eq(text, "SKILL.md")))
		by_path(s, cwd, text, out);
	keep_best(out, text);
}

static int explain(const struct suggestion *suggestion,
		   const struct versions *found, struct buf *why)
{
	if (found->n) {
		buf_addf(why, "'%s' fits %zu skills; name one by its path:",
			 suggestion->typed, found->n);
		EACH (v, *found) {
			buf_adds(why, "\n  ");
			utf8_escape(why, span_of(v->path));
		}
		return -1;
	}
	buf_addf(why, "no skill '%s' is on record", suggestion->typed);
	if (suggestion->best[0])
		buf_addf(why, "; did you mean '%s'?", suggestion->best);
	return SELECT_UNKNOWN;
}

static int pick(struct store *s, struct version *latest, int64_t number,
		struct version *v, struct buf *why)
{
	if (number < 0) {
		*v = *latest;
		*latest = (struct version){ 0 };
		return 0;
	}
	if (version_get(s, latest->skill, number, v))
		return 0;
	buf_addf(why, "'%s' has no version %lld; the latest is %lld",
		 latest->name, (long long)number, (long long)latest->number);
	return SELECT_NO_VERSION;
}

int select_version(struct store *s, const char *cwd, const char *text,
		   struct version *v, bool *numbered, struct buf *why)
{
	char *name = xstrdup(text), *at = strrchr(name, '@');
	struct suggestion suggestion = { .typed = name };
	struct versions found = { 0 };
	int64_t number = -1;
	int rc;

	*v = (struct version){ 0 };
	if (at && span_number(span_of(at + 1), &number))
		*at = '\0';
	find(s, cwd, &suggestion, &found);
	/* A folder may be called tool@2. */
	if (!found.n && number >= 0) {
		find(s, cwd, &(struct suggestion){ .typed = text }, &found);
		number = -1;
	}
	*numbered = number >= 0;
	rc = found.n == 1 ? pick(s, found.v, number, v, why)
			  : explain(&suggestion, &found, why);
	versions_release(&found);
	free(name);
	return rc;
}

void select_raise(struct buf *why, int rc)
{
	struct span rest = buf_span(why), line;

	while (span_cut(&rest, '\n', &line))
		(rc < -1 ? error_missing : error_invalid)("%.*s", (int)line.n,
							  line.p);
	buf_release(why);
}
