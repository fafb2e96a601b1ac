#include "agent/taint/inquest.h"

#include "agent/store/blob.h"
#include "agent/store/key.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"

/*
 * One copied sentence is enough. But the scripts of a revoked skill share lines
 * with all other code, so there it takes this many.
 */
#define ENOUGH 3

/* The lines of a version that are like the remnants. */
struct likenesses {
	size_t weight;	    /* of the sentences */
	struct table lines; /* that are the same, however short */
	int64_t newest;
};

int inquest_open(struct inquest *q, struct store *s, const struct revocation *r)
{
	struct digest key = { 0 };
	bool keyed = key_read(s, &key);
	int rc = 0;

	*q = (struct inquest){ .revocation = r->id, .lineage.store = s };
	scheme_init(&q->scheme, &key);
	if (!suspect_decode(&q->suspect, r->source))
		rc = log_error("revocation %lld cannot be read; run "
			       "'skilltrail verify'",
			       (long long)r->id);
	rc |= remnants_load(&q->remnants, s, r->id, keyed ? key_id(&key) : 0);
	remnants_seal(&q->remnants, &q->scheme);
	rc |= descent_find(&q->descent, &q->lineage, &q->suspect);
	q->lineage.damaged = rc < 0;
	return rc;
}

void inquest_close(struct inquest *q)
{
	remnants_release(&q->remnants);
	descent_release(&q->descent);
	lineage_release(&q->lineage);
	suspect_release(&q->suspect);
	scheme_release(&q->scheme);
}

const struct descendant *inquest_descendant(const struct inquest *q,
					    int64_t skill)
{
	if (skill == q->suspect.skill && q->descent.itself.latest)
		return &q->descent.itself;
	EACH (each, q->descent.list)
		if (each->latest->version.skill == skill)
			return each;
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

static int64_t born_in(const struct page *p, size_t file, size_t line)
{
	struct line_id at = { p->version.number, file, line };

	return linemap_birthplace(&p->state.map, at).version;
}

/* A version may have no line of its own, and still be what was revoked. */
static bool is_named(const struct suspect *s, const struct version *v)
{
	return v->skill == s->skill && !s->file &&
	       (!s->version || s->version == v->number);
}

struct sign inquest_lineage(struct inquest *q, const struct version *v)
{
	struct sign sign = NO_SIGN;
	const struct page *p;
	struct holding h;

	if (is_named(&q->suspect, v))
		return (struct sign){ GROUND_ROOT, v->number };
	if (!inquest_descendant(q, v->skill))
		return sign;
	p = lineage_page(&q->lineage, v->skill, v->number);
	descent_holding(&q->descent, p, &h);
	EACH (held, h)
		for (size_t i = 0; i < held->count; i++)
			sign = sign_join(
				sign, (struct sign){ ground_of(held->path),
						     born_in(p, held->file,
							     held->line + i) });
	free(h.v);
	return sign;
}

static bool leads_to_suspect(const struct inquest *q,
			     const struct cited *source)
{
	char *address = cited_address(source);
	bool leads = source->skill
			     ? inquest_descendant(q, source->skill) != NULL
			     : suspect_has(&q->suspect, address);

	free(address);
	return leads;
}

bool inquest_clears(struct inquest *q, int64_t skill, struct line_id at)
{
	struct origins origins = { 0 };
	bool cleared = false;

	lineage_origins(&q->lineage, skill, at, &origins);
	EACH (o, origins)
		cleared |= o->evidence == EVIDENCE_REJECTED &&
			   leads_to_suspect(q, o->source);
	free(origins.v);
	return cleared;
}

bool inquest_predates(struct inquest *q, int64_t skill, struct line_id at)
{
	const struct descendant *d = inquest_descendant(q, skill);

	return d &&
	       lineage_birthplace(&q->lineage, skill, at).version < d->first;
}

/* A bad line is often an edit of a good one, and has most of its words. */
uint8_t *inquest_match(struct inquest *q, const struct version *v, size_t file,
		       const struct lines *lines)
{
	uint8_t *likes =
		remnants_match(&q->remnants, &q->scheme, lines->v, lines->n);

	for (size_t i = 0; i < lines->n; i++) {
		struct line_id at = { v->number, file, i };

		if (likes[i] &&
		    (inquest_clears(q, v->skill, at) ||
		     (inquest_predates(q, v->skill, at) &&
		      !table_get(&q->remnants.texts, span_trim(lines->v[i])))))
			likes[i] = LIKE_NOTHING;
	}
	return likes;
}

static bool is_after(struct inquest *q, int64_t skill, int64_t version)
{
	return q->revocation &&
	       lineage_page(&q->lineage, skill, version)->version.seq >
		       q->revocation;
}

static void note(struct likenesses *found, struct span line, size_t weight,
		 int64_t born)
{
	found->weight += weight;
	found->newest = MAX(found->newest, born);
	table_add(&found->lines, line);
}

/* Fills in `all`, and `late` for the lines written since the revocation. */
static void match_file(struct inquest *q, const struct version *v,
		       const struct tree_file *f, size_t file,
		       struct likenesses *all, struct likenesses *late)
{
	bool code = q->suspect.skill && !str_eq(f->path, SKILL_FILE);
	struct buf bytes = { 0 };
	struct lines lines;
	const char *fault = NULL;
	uint8_t *likes;

	if (tree_has_content(f))
		fault = blob_read(q->lineage.store, &f->hash, &bytes);
	q->lineage.damaged |= fault && !str_eq(fault, BLOB_FORGOTTEN);
	lines_init(&lines, buf_span(&bytes));
	likes = inquest_match(q, v, file, &lines);
	for (size_t i = 0; i < lines.n; i++) {
		size_t weight = likes[i] == LIKE_SCRAP ? 0 : code ? 1 : ENOUGH;
		struct line_id at = { v->number, file, i };
		int64_t born;

		if (!likes[i])
			continue;
		born = lineage_birthplace(&q->lineage, v->skill, at).version;
		note(all, span_trim(lines.v[i]), weight, born);
		if (is_after(q, v->skill, born))
			note(late, span_trim(lines.v[i]), weight, born);
	}
	free(likes);
	lines_release(&lines);
	buf_release(&bytes);
}

/* Short lines count only when most of the remnants are there together. */
static bool suffices(const struct inquest *q, const struct likenesses *found)
{
	return found->weight >= ENOUGH ||
	       (found->lines.n && found->lines.n * 2 > q->remnants.texts.n);
}

static bool is_whole_copy(const struct inquest *q, const struct version *v,
			  const struct tree *tree)
{
	const struct tree_file *main = tree_find(tree, SKILL_FILE);

	/* Of the skill itself, the lineage says which versions are meant. */
	return main && v->skill != q->suspect.skill &&
	       (remnants_have_whole(&q->remnants, &v->tree) ||
		remnants_have_whole(&q->remnants, &main->hash));
}

struct sign inquest_text(struct inquest *q, const struct version *v)
{
	struct likenesses all = { 0 }, late = { 0 };
	struct sign sign = NO_SIGN;
	struct state state;

	q->lineage.damaged |= version_state(q->lineage.store, v, &state) < 0;
	for (size_t i = 0; i < state.tree.n; i++)
		match_file(q, v, &state.tree.v[i], i, &all, &late);
	if (is_whole_copy(q, v, &state.tree))
		sign = (struct sign){ GROUND_RETURNED, MAX(all.newest, 1) };
	else if (suffices(q, &late))
		sign = (struct sign){ GROUND_RETURNED, all.newest };
	else if (suffices(q, &all) && v->skill != q->suspect.skill)
		sign = (struct sign){ GROUND_INFERRED, all.newest };
	table_release(&all.lines, NULL);
	table_release(&late.lines, NULL);
	state_release(&state);
	return sign;
}

int inquest_version(struct store *s, const struct revocations *list,
		    const struct version *v, struct taints *out)
{
	int rc = 0;

	EACH (r, *list) {
		struct inquest q;

		if (!revocation_in_force(r))
			continue;
		if (inquest_open(&q, s, r) < 0)
			rc = -1;
		else
			PUSH(*out, (struct taint){ r->id, v->skill, v->number,
						   inquest_lineage(&q, v),
						   inquest_text(&q, v) });
		inquest_close(&q);
	}
	return rc;
}
