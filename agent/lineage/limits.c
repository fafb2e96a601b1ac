#include "agent/lineage/limits.h"

#include "agent/lineage/added.h"
#include "agent/lineage/unstored.h"
#include "agent/lineage/version_search.h"
#include "agent/store/attribution.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"

/* A version that met one of these limits may have missed any source. */
#define LIMITS_OF_CALLS (LIMITS_OF_WRITER | LIMIT_CALL_SOURCES | LIMIT_RELAYS)

/* These matter if the writer saw the source or a descendant. */
#define LIMITS_OF_MATCHING (LIMIT_ORIGINS | LIMIT_ADDED_TEXT | LIMIT_HASH_ONLY)

/* With these limits, some lines were not compared with all sources. */
#define LIMITS_OF_SEARCH (LIMIT_LOOKUPS | LIMIT_ADDED_TEXT)

void limits_met_release(struct limits_met *m)
{
	EACH (each, *m)
		version_release(&each->version);
	free(m->v);
	free(m->ancestors.v);
	free(m->origins.v);
	*m = (struct limits_met){ 0 };
}

static void add_limits(struct limits_met *m, struct store *s,
		       struct version_id id, unsigned set)
{
	struct version_limits new = { .limits = set };

	for (size_t i = m->n; set && i--;)
		if (m->v[i].version.skill == id.skill &&
		    m->v[i].version.number == id.version) {
			m->v[i].limits |= set;
			return;
		}
	if (set && version_get(s, id.skill, id.version, &new.version))
		PUSH(*m, new);
}

unsigned limits_of_listing(struct store *s, const struct version *v)
{
	return (v->limits & LIMIT_DIFF) |
	       attribution_writer_limits(s, v->skill, v->number);
}

/* Of the limits of the version that wrote a line, those that bear on it. */
static unsigned limits_on_line(const struct version_view *view,
			       struct line_id at, const struct origins *cited,
			       bool onward)
{
	unsigned set = view->attribution.limits;
	bool any = false, in_session = false, no_line = false;

	EACH (o, *cited) {
		if (o->link == LINK_CONTEXT)
			continue;
		any = true;
		in_session |= !o->hidden;
		no_line |= o->source->skill && o->from == LINE_UNKNOWN;
	}
	if (linemap_line(&view->files.map, at.file, at.line).change == LINE_NEW)
		set |= view->version.limits & LIMITS_OF_LINE_MAP;
	if (!any)
		set &= ~(unsigned)LIMIT_ORIGINS;
	if (in_session)
		set &= ~(unsigned)(LIMIT_LOOKUPS | LIMIT_CALL_TIME);
	if (!onward || !no_line)
		set &= ~(unsigned)LIMIT_SOURCE_TEXT;
	/* The main file is examined first, so it has the whole budget. */
	if (any ||
	    (str_eq(view_file(view, at.file), version_main(&view->version)) &&
	     (size_t)view->files.tree.v[at.file].size <= ADDED_TEXT_MAX))
		set &= ~(unsigned)LIMIT_ADDED_TEXT;
	return set;
}

void limits_of_line(struct limits_met *m, struct lineage *l, int64_t skill,
		    struct line_id at, bool onward)
{
	lineage_ancestors(l, skill, at, &m->ancestors);
	EACH (a, m->ancestors) {
		const struct version_view *view =
			lineage_view(l, skill, a->at.version);

		if (!view->version.limits && !view->attribution.limits)
			continue;
		m->origins.n = 0;
		lineage_cited(l, skill, a->at, &m->origins);
		add_limits(m, l->store,
			   (struct version_id){ skill, a->at.version },
			   limits_on_line(view, a->at, &m->origins, onward));
	}
}

/* The skill's entry among the descendants, or NULL if no line descends. */
static const struct descendant *descendant_of(const struct descendants *d,
					      int64_t skill)
{
	if (d->itself.latest && skill == d->spec->skill)
		return &d->itself;
	EACH (each, d->list)
		if (each->latest->version.skill == skill)
			return each;
	return NULL;
}

static bool is_proven(const struct descendant *d)
{
	return d && d->now && hop_is_proven(d->lines.best);
}

/*
 * Of the limits that a version met, returns those in `more` and those that may
 * have cut a recorded path. If the source's text is known, a search for the
 * text makes up for missed calls, though it proves less.
 */
static unsigned limits_on_paths(const struct descendants *d,
				const struct version *v, bool text_known,
				unsigned more)
{
	const struct descendant *holder = descendant_of(d, v->skill);
	struct attribution a;
	unsigned set = more;

	if (source_spec_has_skill(d->spec, v->skill))
		return 0;
	attribution_get(d->lineage->store, v->skill, v->number, &a);
	if (a.unlisted)
		set |= LIMITS_OF_MATCHING;
	EACH (source, a.sources) {
		if (source_spec_has_cited(d->spec, source))
			set |= LIMITS_OF_MATCHING;
		if (source->skill && descendant_of(d, source->skill))
			set |= LIMITS_OF_MATCHING | LIMIT_SOURCE_TEXT;
	}
	if (holder ? !is_proven(holder) : !text_known)
		set |= LIMITS_OF_CALLS;
	set &= a.limits;
	if (holder && v->number > holder->first)
		set |= v->limits & LIMITS_OF_LINE_MAP;
	attribution_release(&a);
	return set;
}

/* Would a search of all the version's lines find one that has no path yet? */
static bool search_finds_more(struct descendants *d,
			      const struct text_context *context,
			      const struct version *v)
{
	struct source_spec s = *d->spec;
	bool more = false;

	memset(&s.matches, 0, sizeof(s.matches));
	version_search_stored(&s, d->lineage->store, context, v);
	EACH (line, s.matches)
		more = more || !descendants_path(d, line->skill, line->at);
	free(s.matches.v);
	return more;
}

/* The limits that a search can rule out. A search reads 1 MiB of each file. */
static unsigned searchable(struct lineage *l, const struct version *v)
{
	const struct version_files *files =
		&lineage_view(l, v->skill, v->number)->files;

	for (size_t i = 0; i < MIN(files->tree.n, files->map.n); i++)
		if ((size_t)files->tree.v[i].size > ADDED_TEXT_MAX &&
		    files->map.v[i].written && files->map.v[i].n)
			return LIMIT_LOOKUPS;
	return LIMITS_OF_SEARCH;
}

void limits_of_descendants(struct limits_met *m, struct descendants *d,
			   const struct text_context *context)
{
	bool given = d->spec->kind == SOURCE_SPEC_TEXT;
	struct store *s = d->lineage->store;
	struct version_ids ids = { 0 };
	int64_t since;

	/* The limits are those of lineage, which that source does without. */
	if (d->spec->kind != SOURCE_SPEC_CONTAINING)
		versions_with_limits(s, &ids);
	since = ids.n ? version_search_since(d->spec, s, context) : NEVER;
	EACH (id, ids) {
		bool text_known = given || since != NEVER;
		unsigned set, unsure;
		struct version v;

		if (!version_get(s, id->skill, id->version, &v))
			continue;
		set = limits_on_paths(
			d, &v, text_known,
			given || since < v.written ? LIMITS_OF_SEARCH : 0);
		unsure = text_known && set ? set & searchable(d->lineage, &v)
					   : 0;
		if (unsure && !search_finds_more(d, context, &v))
			set &= ~unsure;
		add_limits(m, s, *id, set);
		version_release(&v);
	}
	free(ids.v);
}

bool limits_hide_lines(const struct descendants *d, int64_t skill)
{
	struct version_ids ids = { 0 };
	unsigned set = 0;

	versions_with_limits(d->lineage->store, &ids);
	EACH (id, ids) {
		struct version v = { 0 };

		if (id->skill == skill &&
		    version_get(d->lineage->store, skill, id->version, &v))
			set |= limits_on_paths(d, &v, true, 0);
		version_release(&v);
	}
	free(ids.v);
	return set & LIMIT_HASH_ONLY;
}

/* A revocation searches the disk for a file that the record has no text of. */
static unsigned without_searched(unsigned set, const struct version *latest,
				 bool text_known)
{
	struct buf text = { 0 };

	if ((set & LIMIT_HASH_ONLY) && text_known &&
	    unstored_read(latest, &text))
		set &= ~(unsigned)LIMIT_HASH_ONLY;
	buf_release(&text);
	return set;
}

void limits_of_revocation(struct limits_met *m, struct store *s,
			  json_object *source, bool text_known)
{
	struct version_ids ids = { 0 };
	struct source_spec spec = { 0 };
	struct descendants d = { 0 };
	struct lineage l;

	lineage_init(&l, s);
	versions_with_limits(s, &ids);
	if (ids.n && source_spec_decode(&spec, source) &&
	    spec.kind != SOURCE_SPEC_CONTAINING) {
		source_spec_load(&spec, s);
		descendants_find(&d, &l, &spec);
	}
	for (size_t i = 0; d.lineage && i < ids.n; i++) {
		struct version_id id = ids.v[i];
		struct version latest = { 0 }, v = { 0 };

		if (!is_proven(descendant_of(&d, id.skill)) &&
		    version_latest(s, id.skill, &latest) &&
		    latest.change != CHANGE_REMOVED &&
		    version_get(s, id.skill, id.version, &v))
			add_limits(
				m, s, id,
				without_searched(
					limits_on_paths(&d, &v, text_known, 0),
					&latest, text_known));
		version_release(&latest);
		version_release(&v);
	}
	descendants_release(&d);
	source_spec_release(&spec);
	lineage_release(&l);
	free(ids.v);
}

void limits_describe(json_object *o, const struct version *v, unsigned set)
{
	json_object *list = json_get(o, "limits");

	if (!list)
		list = json_set_array(o, "limits");
	EACH_LIMIT (limit, set) {
		json_object *item = json_add_object(list);

		json_set_str(item, "limit", limit_name(limit));
		json_set_str(item, "message", limit_message(limit));
		json_set_str(item, "skill", v->name);
		json_set_str(item, "kind", item_kind_name(v->kind));
		json_set_str(item, "path", v->path);
		json_set_int(item, "version", v->number);
	}
}

void limits_met_describe(json_object *o, const struct limits_met *m)
{
	if (!json_get(o, "limits"))
		json_set_array(o, "limits");
	EACH (each, *m)
		limits_describe(o, &each->version, each->limits);
}
