/* Which links a replay is about. */
#include "agent/change/quarantine.h"
#include "agent/lineage/descendants.h"
#include "agent/replay/replay.h"
#include "agent/revoke/affected.h"
#include "agent/store/revocation.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/tree/ignore.h"

static bool is_wanted(const struct replay *r, enum evidence evidence)
{
	if (r->which == REPLAY_OPEN)
		return evidence == EVIDENCE_INFERRED ||
		       evidence == EVIDENCE_UNRESOLVED;
	return r->which == REPLAY_ALL || evidence != EVIDENCE_INFERRED;
}

static int by_place(const void *pa, const void *pb)
{
	const struct trial_line *a = pa, *b = pb;

	return a->file != b->file ? COMPARE(a->file, b->file)
				  : COMPARE(a->line, b->line);
}

static void add_line(struct trial *t, size_t file, size_t line)
{
	PUSH(t->lines, (struct trial_line){ .file = file, .line = line });
}

/* Is it the source of the lines that a search for the suspect sighted? */
static bool stands_in(const struct trial *t, const struct descendants *d)
{
	char *address = d ? cited_address(&d->stand_in) : NULL;
	bool same = str_eq(address, t->address);

	free(address);
	return same;
}

/* All that the version took in, whether or not each line is still there. */
static void find_lines(struct trial *t, const struct descendants *d)
{
	const struct attribution *a = &t->page->attribution;
	const struct version *v = &t->page->version;
	size_t n = 0;

	EACH (c, a->citations) {
		char *address = cited_address(&a->sources.v[c->source]);

		if (c->evidence == EVIDENCE_INFERRED &&
		    str_eq(address, t->address))
			for (size_t i = 0; i < c->count; i++)
				add_line(t, c->file, c->line + i);
		free(address);
	}
	if (stands_in(t, d))
		EACH (s, d->source_spec->sighted)
			if (s->skill == v->skill && s->at.version == v->number)
				add_line(t, s->at.file, s->at.line);
	SORT(t->lines, by_place);
	EACH (line, t->lines)
		if (!n || by_place(line, &t->lines.v[n - 1]))
			t->lines.v[n++] = *line;
	t->lines.n = n;
}

static bool is_quarantined(struct replay *r, int64_t skill)
{
	const struct version *v = &lineage_latest(&r->lineage, skill)->version;
	struct quarantine q = { 0 };
	bool found = v->change == CHANGE_REMOVED &&
		     quarantine_find(r->lineage.store, v, &q);

	quarantine_release(&q);
	return found;
}

static int64_t revocation_on(struct replay *r, int64_t skill)
{
	struct store *s = r->lineage.store;
	struct revocations list = { 0 };
	struct version v;
	int64_t id = 0;

	if (quarantine_version(s, &lineage_latest(&r->lineage, skill)->version,
			       &v))
		revocations_get(s, &list);
	EACH (each, list) {
		struct taint t = taint_get(s, each->id, &v);

		if (!id && revocation_in_force(each) &&
		    taint_best_match(&t).ground != GROUND_NONE)
			id = each->id;
	}
	revocations_release(&list);
	version_release(&v);
	return id;
}

/* A run needs its task, so what the user typed is never on trial. */
static void add_link(struct replay *r, const struct version_view *citing_skill,
		     const struct origin *o, const struct descendants *d)
{
	struct trial t = { .page = citing_skill, .source = *o->source };
	bool wanted;

	if (o->evidence == EVIDENCE_RECORDED || o->source->kind == SOURCE_USER)
		return;
	t.address = cited_address(o->source);
	t.before = regrade_of(&citing_skill->regrades, t.address, o->at.file,
			      o->at.line);
	wanted = is_wanted(r, t.before);
	EACH (known, r->trials)
		wanted = wanted && (known->page != citing_skill ||
				    !str_eq(known->address, t.address));
	if (!wanted) {
		free(t.address);
		return;
	}
	find_lines(&t, d);
	t.quarantined = is_quarantined(r, citing_skill->version.skill);
	t.revocation = revocation_on(r, citing_skill->version.skill);
	t.resembles = d && o->source == &d->stand_in;
	PUSH(r->trials, t);
}

int replay_select_version(struct replay *r, const struct version *v)
{
	struct lineage *l = &r->lineage;
	const struct linemap *map =
		&lineage_view(l, v->skill, v->number)->state.map;
	struct line_id at = { .version = v->number };
	struct origins origins = { 0 };

	for (at.file = 0; at.file < map->n; at.file++)
		for (at.line = 0; at.line < file_map_lines(&map->v[at.file]);
		     at.line++) {
			lineage_origins(l, v->skill, at, &origins);
			EACH (o, origins)
				add_link(r,
					 lineage_view(l, v->skill,
						      o->at.version),
					 o, NULL);
		}
	free(origins.v);
	return l->damaged ? -1 : 0;
}

static bool is_in_doubt(struct replay *r, const struct descendant *d)
{
	return !hop_is_proven(d->holding.best) &&
	       (d->now || is_quarantined(r, d->latest->version.skill));
}

static void add_reading(struct replay *r, const struct cited *c)
{
	EACH (known, r->readings)
		if (str_eq(known->transcript, c->transcript) &&
		    known->offset == c->offset)
			return;
	if (c->transcript)
		PUSH(r->readings, *c);
}

/* Where the source's text can be had: in the store, or where heirs got it. */
static void find_readings(struct replay *r, const struct descendants *d)
{
	const struct source_spec *s = r->source_spec = d->source_spec;
	const struct version_view *p = d->itself.page;

	if (s->version)
		p = lineage_view(&r->lineage, s->skill, s->version);
	for (size_t i = 0; p && i < p->state.tree.n; i++)
		if (path_below(view_file(p, i), s->file ? s->file : SKILL_FILE))
			PUSH(r->readings,
			     (struct cited){ .kind = SOURCE_SKILL,
					     .locator = s->label,
					     .skill = s->skill,
					     .version = p->version.number,
					     .file = i });
	EACH (hop, d->hops)
		if (!p && !(*hop)->before)
			add_reading(r, (*hop)->origin.source);
}

int replay_select_descendants(struct replay *r,
			      const struct source_spec *source_spec,
			      int64_t skill)
{
	struct descendants d;
	int rc;

	r->lineage.unreplayed = r->which != REPLAY_OPEN;
	rc = descendants_find(&d, &r->lineage, source_spec);
	EACH (each, d.list) {
		if (skill ? each->latest->version.skill != skill
			  : !is_in_doubt(r, each))
			continue;
		EACH (held, each->holding)
			for (const struct hop *h = held->path; h && h->count;
			     h = h->before)
				add_link(r, h->citing_skill, &h->origin, &d);
	}
	find_readings(r, &d);
	descendants_release(&d);
	return rc;
}

int replay_select_revocation(struct replay *r, int64_t id,
			     struct source_spec *source_spec, int64_t skill)
{
	struct revocations list = { 0 };
	const struct revocation *found;
	struct revoke_check q;
	int rc;

	revocations_get(r->lineage.store, &list);
	if (!(found = revocations_find(&list, id))) {
		revocations_release(&list);
		return error_missing("there is no revocation %lld",
				     (long long)id);
	}
	if ((rc = revoke_check_open(&q, r->lineage.store, found)) == 0)
		affected_sight(&q);
	*source_spec = q.source_spec;
	q.source_spec = (struct source_spec){ 0 };
	revoke_check_close(&q);
	if (rc == 0)
		rc = replay_select_descendants(r, source_spec, skill);
	EACH (t, r->trials)
		t->revocation = revocation_in_force(found) ? id : 0;
	revocations_release(&list);
	return rc;
}
