#include "agent/revoke/preview.h"

#include "agent/revoke/revoke.h"

void preview_open(struct preview *s, struct store *store,
		  const struct source_spec *source, struct span text)
{
	*s = (struct preview){ 0 };
	revoke_prepare(&s->revocation, store, source, REVOKE_MODES, NULL);
	revoke_check_open(&s->check, store, &s->revocation);
	revoke_check_gather(&s->check, s->revocation.id ? span_of("") : text);
	affected_find(&s->affected, &s->check, &s->revocation, true);
}

void preview_close(struct preview *s)
{
	affected_release(&s->affected);
	revoke_check_close(&s->check);
	revocation_release(&s->revocation);
}

bool preview_is_source(const struct preview *s,
		       const struct affected_skill *item)
{
	const struct source_spec *source = &s->check.source;

	return item->outcome == SKILL_SPARED ||
	       (source->skill &&
		(item->latest.skill == source->skill ||
		 source_spec_has_skill(source, item->latest.skill)));
}

/* Adds the lines of a file that match the revoked text. */
static void add_lines(struct descendant *out, struct descendants *d,
		      struct revoke_check *c, size_t file)
{
	const struct version *v = &out->view->version;
	const struct tree_file *f = &out->view->files.tree.v[file];
	struct origin o = { .source = &d->match_source,
			    .link = LINK_STRONG,
			    .evidence = EVIDENCE_INFERRED,
			    .score = 100,
			    .from = LINE_UNKNOWN,
			    .at = { v->number, file, 0 },
			    .skill = v->skill,
			    .hidden = true };
	struct descendant_lines *found = &out->lines;
	bool whole = revoked_text_has_file(&c->text, &f->hash);
	struct buf bytes = { 0 };
	struct lines lines;
	uint8_t *copies;

	if (tree_has_content(f))
		blob_read(d->lineage->store, &f->hash, &bytes);
	lines_init(&lines, buf_span(&bytes));
	copies = revoke_check_match(c, v->skill, o.at, &lines);
	for (size_t i = 0; i < lines.n; i++) {
		if (!whole && !copies[i])
			continue;
		o.at.line = i;
		if (!i || !(whole || copies[i - 1]))
			PUSH(*found,
			     (struct descendant_range){
				     file, i, 0,
				     hop_pool_add(
					     &d->hops,
					     hop_make(NULL, out->view, o)) });
		found->v[found->n - 1].count++;
		found->total++;
	}
	free(copies);
	lines_release(&lines);
	buf_release(&bytes);
}

static struct descendant make_descendant(struct preview *s,
					 struct descendants *d,
					 const struct affected_skill *item)
{
	const struct version *latest = &item->latest;
	struct taint_match match = taint_best_match(&item->taint);
	struct descendant out = { .latest = lineage_latest(d->lineage,
							   latest->skill) };
	int64_t held = version_last_with_files(latest);
	struct hop no_hops = { .link = LINK_STRONG };

	if (item->outcome == SKILL_CLEANED && latest->previous)
		held = latest->previous;
	out.view = lineage_view(d->lineage, latest->skill, held);
	out.now = held == latest->number;
	out.first = match.newest ? match.newest : held;
	/* What lies in a revoked folder needs no path, as in a pack. */
	if (match.ground != GROUND_ROOT) {
		no_hops.evidence = EVIDENCE_INFERRED;
		for (size_t i = 0; i < out.view->files.tree.n; i++)
			add_lines(&out, d, &s->check, i);
	}
	out.lines.best = out.lines.n ? out.lines.v->path
				     : hop_pool_add(&d->hops, no_hops);
	out.best_ever = out.lines.best;
	return out;
}

static void put_present_first(struct descendants *d)
{
	VEC(struct descendant) past = { 0 };
	size_t n = 0;

	EACH (each, d->list)
		if (each->now)
			d->list.v[n++] = *each;
		else
			PUSH(past, *each);
	EACH (each, past)
		d->list.v[n++] = *each;
	free(past.v);
}

void preview_add_descendants(struct preview *s, struct descendants *d)
{
	struct map listed = { 0 }; /* from a skill to its place, from 1 */

	for (size_t i = 0; i < d->list.n; i++)
		*map_at(&listed, (uint64_t)d->list.v[i].latest->version.skill) =
			i + 1;
	EACH (item, s->affected) {
		size_t at = map_get(&listed, (uint64_t)item->latest.skill);
		bool holds =
			item->latest.change != CHANGE_REMOVED &&
			(item->outcome == SKILL_NOT_BLOCKED ||
			 taint_best_match(&item->taint).ground != GROUND_NONE);

		if (preview_is_source(s, item) ||
		    item->outcome == SKILL_UNCHECKED ||
		    (at && (d->list.v[at - 1].now || !holds)))
			continue;
		if (at) {
			free(d->list.v[at - 1].lines.v);
			d->list.v[at - 1] = make_descendant(s, d, item);
		} else {
			PUSH(d->list, make_descendant(s, d, item));
		}
	}
	put_present_first(d);
	map_release(&listed);
}
