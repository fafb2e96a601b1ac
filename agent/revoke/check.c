#include "agent/revoke/check.h"

#include "agent/revoke/check_files.h"
#include "agent/revoke/check_text.h"
#include "agent/store/attribution.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/verify.h"
#include "scanner/base/error.h"
#include "scanner/source/address.h"

/* Doubts a skill, and every skill that was made from it. */
static void doubt(struct revoke_check *c, int64_t skill)
{
	struct version_ids skills = { 0 };

	PUSH(skills, (struct version_id){ skill, 0 });
	for (size_t i = 0; i < skills.n; i++) {
		char *address;

		if ((*map_at(&c->doubted, (uint64_t)skills.v[i].skill))++)
			continue;
		address = address_of_skill(skills.v[i].skill, 0);
		source_index_find(c->lineage.store, address, SOURCE_INDEX_BELOW,
				  &skills);
		free(address);
	}
	free(skills.v);
}

/* A view whose tree or line map could not be read has no files. */
static void check_view(void *context, void *value)
{
	struct revoke_check *c = context;
	const struct version_view *view = value;
	const struct version *v = &view->version;

	if (!v->skill)
		c->doubts_all = true;
	else if ((!view->files.tree.n && v->change != CHANGE_REMOVED) ||
		 !version_is_intact(c->lineage.store, v->skill, v->number))
		doubt(c, v->skill);
}

bool revoke_check_is_containing(const struct revoke_check *c)
{
	return c->source.kind == SOURCE_SPEC_CONTAINING;
}

/* A text that was forgotten on purpose is missing, but is no error. */
static int open_containing(struct revoke_check *c, const struct revocation *r)
{
	struct containing *text = &c->source.containing;

	containing_load(text, c->lineage.store, r->content);
	file_search_init(&c->searcher, c->lineage.store, &text->indicator);
	c->text.reduced = text->fault;
	if (!text->fault || text->fault == BLOB_FORGOTTEN)
		return 0;
	return error_fault("the text of revocation %lld is %s; run 'skilltrail "
			   "verify'",
			   (long long)r->id, blob_fault_name(text->fault));
}

int revoke_check_open(struct revoke_check *c, struct store *s,
		      const struct revocation *r)
{
	struct digest key = { 0 };
	bool keyed = fingerprint_key_read(s, &key);
	int rc = 0;

	*c = (struct revoke_check){ .revocation = r->id,
				    .time = r->time,
				    .strict = r->mode == MODE_STRICT,
				    .key = key };
	lineage_init(&c->lineage, s);
	hasher_init(&c->hasher, &key);
	c->doubts_all =
		!source_spec_decode(&c->source, r->source) || r->damaged;
	if (c->doubts_all)
		rc = error_fault("revocation %lld cannot be read; run "
				 "'skilltrail verify'",
				 (long long)r->id);
	if (revoke_check_is_containing(c))
		rc |= open_containing(c, r);
	else
		rc |= revoked_text_load(&c->text, s, r->id,
					keyed ? fingerprint_key_id(&key) : 0);
	source_spec_load(&c->source, s);
	revoked_text_finish(&c->text, &c->hasher);
	rc |= descendants_find(&c->descendants, &c->lineage, &c->source);
	if (chain_count(s, ENTRY_REPLAY)) {
		lineage_init(&c->lineage_before, s);
		c->lineage_before.unreplayed = true;
		rc |= descendants_find(&c->descendants_before,
				       &c->lineage_before, &c->source);
	}
	table_each(&c->lineage.views, check_view, c);
	if (rc == 0 && c->doubted.n)
		rc = error_fault(
			"the record of a skill that descends from %s is "
			"damaged; run 'skilltrail verify'",
			revocation_label(r));
	c->lineage.damaged = rc < 0;
	return rc;
}

void revoke_check_gather(struct revoke_check *c, struct span text)
{
	revoked_text_gather(&c->text, &c->descendants, c->strict);
	revoked_text_add_file(&c->text, &c->hasher, text);
	revoked_text_finish(&c->text, &c->hasher);
	/* From now on, the source is known by what was gathered. */
	c->text.missing = false;
	table_release(&c->clean, NULL);
}

void revoke_check_close(struct revoke_check *c)
{
	revoked_text_release(&c->text);
	table_release(&c->clean, NULL);
	file_search_release(&c->searcher);
	descendants_release(&c->descendants);
	lineage_release(&c->lineage);
	descendants_release(&c->descendants_before);
	lineage_release(&c->lineage_before);
	source_spec_release(&c->source);
	hasher_release(&c->hasher);
	map_release(&c->doubted);
}

const struct descendant *revoke_check_descendant(const struct revoke_check *c,
						 int64_t skill)
{
	if (skill == c->source.skill && c->descendants.itself.latest)
		return &c->descendants.itself;
	EACH (d, c->descendants.list)
		if (d->latest->version.skill == skill)
			return d;
	return NULL;
}

static enum ground ground_of(const struct hop *path)
{
	if (!path->count)
		return GROUND_ROOT;
	if (!hop_is_proven(path))
		return GROUND_INFERRED;
	return path->evidence == EVIDENCE_RECORDED ? GROUND_RECORDED
						   : GROUND_CONFIRMED;
}

struct taint_match revoke_check_lineage(struct revoke_check *c,
					const struct version *v)
{
	const struct source_spec *s = &c->source;
	struct taint_match match = NO_TAINT_MATCH;
	const struct version_view *view;
	struct descendant_lines holding;

	/* A version may have no line of its own, and still be the source. */
	if (source_spec_has_version(s, v->skill, v->number) ||
	    (v->skill == s->skill && !s->file && s->version == v->number))
		return (struct taint_match){ GROUND_ROOT, v->number };
	if (!revoke_check_descendant(c, v->skill))
		return match;
	view = lineage_view(&c->lineage, v->skill, v->number);
	for (size_t i = 0; i < view->files.tree.n; i++)
		if (check_is_named_file(c, view, i))
			return (struct taint_match){ GROUND_ROOT, v->number };
	descendants_lines(&c->descendants, view, &holding);
	EACH (run, holding) {
		struct line_id at = { view->version.number, run->file,
				      run->line };
		struct taint_match one = { ground_of(run->path), 0 };

		for (; at.line < run->line + run->count; at.line++) {
			one.newest = linemap_first_written(&view->files.map, at)
					     .version;
			match = taint_match_join(match, one);
		}
	}
	free(holding.v);
	return match;
}

bool revoke_check_knows_source(const struct revoke_check *c)
{
	return revoke_check_is_containing(c) || c->text.fingerprints.n ||
	       c->source.skill || c->source.parts.n;
}

static bool is_weaker(struct taint_match now, struct taint_match before)
{
	return now.ground > before.ground;
}

/*
 * A lost entry or index row leaves no trace among the descendants. So before
 * any taint is weakened, the record of every tainted skill is checked.
 */
static bool tainted_are_intact(struct revoke_check *c)
{
	struct store *s = c->lineage.store;
	struct versions tainted = { 0 };

	if (c->tainted_checked)
		return c->tainted_intact;
	c->tainted_checked = true;
	c->tainted_intact = !chain_has_holes(s);
	taints_latest(s, &tainted);
	EACH (v, tainted)
		c->tainted_intact =
			c->tainted_intact && skill_is_intact(s, v->skill);
	versions_release(&tainted);
	c->lineage.damaged |= !c->tainted_intact;
	return c->tainted_intact;
}

/* Does a search of version `number` find as much as `before` records? */
static bool is_found_in(struct revoke_check *c, const struct taint *before,
			int64_t number)
{
	struct version v;
	bool found = version_get(c->lineage.store, before->skill, number, &v) &&
		     !is_weaker(revoke_check_text(c, &v), before->text);

	version_release(&v);
	return found;
}

/* Is enough of the revoked text left to find what an earlier search did? */
static bool can_still_find(struct revoke_check *c, const struct taint *before)
{
	return !c->text.reduced ||
	       is_found_in(c, before, before->text.newest) ||
	       is_found_in(c, before, before->version);
}

/* A match is weakened only if all the evidence for it can still be read. */
struct taint revoke_check_taint(struct revoke_check *c, const struct version *v,
				bool search)
{
	struct taint before = taint_last(c->lineage.store, c->revocation, v);
	struct taint t = { .revocation = c->revocation,
			   .skill = v->skill,
			   .version = v->number,
			   .lineage = NO_TAINT_MATCH,
			   .text = NO_TAINT_MATCH };
	bool doubted =
		c->doubts_all || map_get(&c->doubted, (uint64_t)v->skill);

	if (revoke_check_spares(c, v))
		return t;
	t.lineage = revoke_check_lineage(c, v);
	if (is_weaker(t.lineage, before.lineage) &&
	    (doubted || !tainted_are_intact(c))) {
		t.lineage = taint_match_join(t.lineage, before.lineage);
		doubted = true;
	}
	if (search) {
		bool unread;

		t.text = check_search_version(c, v, &unread);
		t.unchecked = unread || c->text.missing;
		if (is_weaker(t.text, before.text) &&
		    (unread || doubted || !can_still_find(c, &before) ||
		     !tainted_are_intact(c))) {
			t.text = taint_match_join(t.text, before.text);
			t.unchecked = true;
		}
	} else if (before.version == v->number) {
		t.text = before.text;
		t.unchecked = before.unchecked;
	}
	t.unchecked |= doubted;
	return t;
}
