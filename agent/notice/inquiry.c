#include "agent/notice/inquiry.h"

#include "agent/lineage/heirs.h"
#include "agent/record/skills.h"
#include "agent/rewind/quarantine.h"
#include "agent/store/version.h"
#include "scanner/base/clock.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"

int inquiry_load(struct inquiry *q, const struct settings *settings)
{
	const char *dir = settings->rules_dir;
	int rc = -1;

	*q = (struct inquiry){ .reach = { .profiles = &q->profiles,
					  .cues = &q->cues,
					  .ignore = &q->ignore,
					  .more_roots = &settings->roots,
					  .more_routes = &q->routes } };
	if (profiles_load(&q->profiles, dir) == 0 &&
	    cues_load(&q->cues, dir) == 0)
		rc = ignore_load(&q->ignore, dir);
	return rc;
}

static const char *hold(struct inquiry *q, char *s)
{
	PUSH(q->held, s);
	return s;
}

/* Takes over the story. */
static void add_departed(struct inquiry *q, const char *name,
			 const struct version *v, char *story)
{
	PUSH(q->reach.departed,
	     (struct departed){ hold(q, xstrdup(name)),
				hold(q, xstrdup(v->root)), hold(q, story) });
}

/* What became of a skill that once had the name, unless it still has it. */
static void add_history(struct inquiry *q, struct store *s, const char *name,
			const struct version *v)
{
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
	} else if (removed || !route_leads_to(v->route, v->path)) {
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
	if (story.n)
		add_departed(q, name, v, buf_detach(&story));
	quarantine_release(&jail);
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct departed *)a)->name,
		      ((const struct departed *)b)->name);
}

static void find_departed(struct inquiry *q, struct store *s)
{
	struct strings names = { 0 };

	versions_names(s, &names);
	EACH (name, names) {
		struct versions list = { 0 };

		versions_named(s, *name, &list);
		EACH (v, list) {
			add_history(q, s, *name, v);
			if (v->declared)
				add_history(q, s, v->declared, v);
		}
		versions_release(&list);
	}
	SORT(q->reach.departed, by_name);
	strings_release(&names);
}

void inquiry_open(struct inquiry *q, struct store *s, const char *cwd,
		  const char *routes, bool repository_only)
{
	struct span rest = span_of(routes), item;

	while (span_cut(&rest, ':', &item)) {
		char *given = span_dup(item),
		     *path = *given ? path_absolute(cwd, given) : NULL;

		if (path)
			PUSH(q->routes, path);
		free(given);
	}
	if (s && !repository_only)
		find_departed(q, s);
	reach_open(&q->reach, cwd, repository_only);
}

void inquiry_close(struct inquiry *q)
{
	reach_close(&q->reach);
	free(q->reach.departed.v);
	strings_release(&q->held);
	strings_release(&q->routes);
	ignore_release(&q->ignore);
	cues_release(&q->cues);
	profiles_release(&q->profiles);
}

int inquiry_harness(const struct inquiry *q, const char *name)
{
	struct buf known = { 0 };

	for (size_t i = 0; i < q->profiles.n; i++)
		if (str_eq(q->profiles.v[i].name, name))
			return (int)i;
	EACH (p, q->profiles)
		buf_addf(&known, "%s%s", known.n ? ", " : "", p->name);
	log_error("there is no harness '%s'; there are %s", name,
		  buf_str(&known));
	buf_release(&known);
	return -1;
}

void inquiry_path(const struct inquiry *q, struct buf *out, const char *path)
{
	const char *cwd = q->reach.site.dirs.v[0];
	const char *below = cwd[1] ? path_below(path, cwd) : NULL;

	if (below)
		buf_adds(out, below);
	else
		path_abbreviate(out, path);
}
