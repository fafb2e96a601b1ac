#include "agent/notice/reach_context.h"

#include <errno.h>

#include "agent/change/quarantine.h"
#include "agent/lineage/heirs.h"
#include "agent/store/version.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"

static departed_fn departed;

int reach_context_load(struct reach_context *q, const struct settings *settings)
{
	const char *dir = settings->rules_dir;
	int rc = -1;

	*q = (struct reach_context){ .options = { .profiles = &q->profiles,
						  .keywords = &q->keywords,
						  .ignore = &q->ignore,
						  .more_roots =
							  &settings->roots,
						  .more_routes = &q->routes,
						  .departed = departed,
						  .context = q } };
	if (profiles_load(&q->profiles, dir) == 0 &&
	    keywords_load(&q->keywords, dir) == 0)
		rc = ignore_load(&q->ignore, dir);
	return rc;
}

struct name {
	VEC(int64_t) skills;
	bool asked;
	char *story;
};

static void name_free(void *value)
{
	struct name *name = value;

	free(name->skills.v);
	free(name->story);
	free(name);
}

static void add_name(void *context, struct span text, int64_t skill)
{
	struct reach_context *q = context;
	struct name *name = table_get(&q->names, text);

	if (!name) {
		name = xcalloc(1, sizeof(*name));
		table_put(&q->names, text, name);
	}
	PUSH(name->skills, skill);
}

/* What cannot be looked at is not known to be gone. */
static bool is_still_there(struct reach_context *q, const struct version *v)
{
	struct mirror *m = inventory_mirror(&q->reach.inventory);
	struct node *dir = mirror_resolve(m, m->root, v->route);
	struct node *file = dir ? mirror_resolve(m, dir, SKILL_FILE) : NULL;
	char *real;
	bool there;

	if (!file)
		return errno != ENOENT && errno != ENOTDIR && errno != ELOOP;
	real = node_path(dir);
	there = file->type == NODE_FILE && str_eq(real, v->path);
	free(real);
	return there;
}

/* What became of a skill that once had the name, unless it still has it. */
static char *story_of(struct reach_context *q, const char *name,
		      const struct version *v)
{
	struct store *s = q->store;
	struct quarantine jail;
	struct clock_text when = clock_local(v->time, "%Y-%m-%d %H:%M");
	bool removed = v->change == CHANGE_REMOVED;
	struct buf story = { 0 };

	if (quarantine_find(s, v, &jail)) {
		path_abbreviate(&story, v->route);
		buf_addf(&story,
			 " was put in quarantine on %s by revocation %lld; see "
			 "'skilltrail resolve' and 'skilltrail waive'",
			 when.s, (long long)jail.op.revocation);
	} else if (removed || !is_still_there(q, v)) {
		path_abbreviate(&story, v->route);
		buf_adds(&story,
			 removed ? " was removed on " : " has been removed");
		buf_addf(&story, "%s; ", removed ? when.s : "");
		if (heirs_tell(&story, s, v->skill))
			buf_adds(&story, "; ");
		buf_adds(&story, "'skilltrail restore' can bring it back");
	} else if (!str_eq(name, v->name) && !str_eq(name, v->declared)) {
		buf_adds(&story, "it has been renamed to ");
		path_abbreviate(&story, v->route);
	} else if (v->change == CHANGE_MOVED) {
		/* As when a curator merges it into another and archives it. */
		heirs_tell(&story, s, v->skill);
	}
	quarantine_release(&jail);
	return story.p;
}

static const char *departed(void *context, const char *text)
{
	struct reach_context *q = context;
	struct name *name = table_get(&q->names, span_of(text));

	if (!name || name->asked)
		return name ? name->story : NULL;
	name->asked = true;
	EACH (skill, name->skills) {
		struct version v = { 0 };

		/* A skill that lay in another project is nothing to this one.
		 */
		if (!name->story && version_latest(q->store, *skill, &v) &&
		    reach_has_root(&q->reach, v.root))
			name->story = story_of(q, text, &v);
		version_release(&v);
	}
	return name->story;
}

void reach_context_open(struct reach_context *q, struct store *s,
			const char *cwd, const char *routes,
			bool repository_only)
{
	struct span rest = span_of(routes), item;

	while (span_cut(&rest, ':', &item)) {
		char *given = span_dup(item),
		     *path = *given ? path_absolute(cwd, given) : NULL;

		if (path)
			PUSH(q->routes, path);
		free(given);
	}
	q->store = s;
	if (s && !repository_only) {
		versions_names(s, add_name, q);
		versions_declared(s, add_name, q);
	}
	reach_open(&q->reach, &q->options, cwd, repository_only);
}

void reach_context_close(struct reach_context *q)
{
	reach_close(&q->reach);
	table_release(&q->names, name_free);
	strings_release(&q->routes);
	ignore_release(&q->ignore);
	keywords_release(&q->keywords);
	profiles_release(&q->profiles);
}

int reach_context_harness(const struct reach_context *q, const char *name)
{
	struct buf known = { 0 };

	for (size_t i = 0; i < q->profiles.n; i++)
		if (str_eq(q->profiles.v[i].name, name))
			return (int)i;
	EACH (p, q->profiles)
		buf_addf(&known, "%s%s", known.n ? ", " : "", p->name);
	error_invalid("there is no harness '%s'; there are %s", name,
		      buf_str(&known));
	buf_release(&known);
	return -1;
}

void reach_context_path(const struct reach_context *q, struct buf *out,
			const char *path)
{
	const char *cwd = q->reach.project.dirs.v[0];
	const char *below = cwd[1] ? path_below(path, cwd) : NULL;

	if (below)
		buf_adds(out, below);
	else
		path_abbreviate(out, path);
}
