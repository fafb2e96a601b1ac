#include "agent/revoke/check.h"

#include "agent/store/blob.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/intact.h"
#include "agent/store/source_index.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/source/address.h"
#include "scanner/text/plain.h"

/* A line of a revoked skill's code weighs 1, and any other sentence this. */
#define ENOUGH (match_rules[MATCH_REVOKED].code)

/* A file is matched this many lines at a time. */
#define PART_LINES 65536

/* The lines of a version that are like the revoked text. */
struct likenesses {
	size_t weight;	    /* of the sentences */
	struct table lines; /* that are the same, however short */
	int64_t newest;
	bool confirmed; /* one of them, by a replay */
};

/* Doubts a skill, and all that were made from it. */
static void doubt(struct revoke_check *q, int64_t skill)
{
	struct version_ids heirs = { 0 };

	PUSH(heirs, (struct version_id){ skill, 0 });
	for (size_t i = 0; i < heirs.n; i++) {
		char *address;

		if ((*map_at(&q->doubted, (uint64_t)heirs.v[i].skill))++)
			continue;
		address = address_of_skill(heirs.v[i].skill, 0);
		mentions_of(q->lineage.store, address, MENTION_BELOW, &heirs);
		free(address);
	}
	free(heirs.v);
}

/* A page whose file list or line map could not be read has no files. */
static void check_page(void *context, void *value)
{
	struct revoke_check *q = context;
	const struct version_view *p = value;
	const struct version *v = &p->version;

	if (!v->skill)
		q->doubts_all = true;
	else if ((!p->state.tree.n && v->change != CHANGE_REMOVED) ||
		 !version_is_intact(q->lineage.store, v->skill, v->number))
		doubt(q, v->skill);
}

bool revoke_check_doubts(const struct revoke_check *q, int64_t skill)
{
	return q->doubts_all || map_get(&q->doubted, (uint64_t)skill);
}

int revoke_check_open(struct revoke_check *q, struct store *s,
		      const struct revocation *r)
{
	struct digest key = { 0 };
	bool keyed = key_read(s, &key);
	int rc = 0;

	*q = (struct revoke_check){ .revocation = r->id, .lineage.store = s };
	hasher_init(&q->hasher, &key);
	q->doubts_all =
		!source_spec_decode(&q->source_spec, r->source) || r->damaged;
	if (q->doubts_all)
		rc = error_fault("revocation %lld cannot be read; run "
				 "'skilltrail verify'",
				 (long long)r->id);
	rc |= revoked_text_load(&q->revoked_text, s, r->id,
				keyed ? key_id(&key) : 0);
	revoked_text_finish(&q->revoked_text, &q->hasher);
	rc |= descendants_find(&q->descendants, &q->lineage, &q->source_spec);
	if (chain_count(s, ENTRY_REPLAY)) {
		q->lineage_before =
			(struct lineage){ .store = s, .unreplayed = true };
		rc |= descendants_find(&q->descendants_before,
				       &q->lineage_before, &q->source_spec);
	}
	table_each(&q->lineage.views, check_page, q);
	if (rc == 0 && q->doubted.n)
		rc = error_fault(
			"the record of a skill that descends from %s is "
			"damaged; run 'skilltrail verify'",
			revocation_label(r));
	q->lineage.damaged = rc < 0;
	return rc;
}

void revoke_check_close(struct revoke_check *q)
{
	revoked_text_release(&q->revoked_text);
	descendants_release(&q->descendants);
	lineage_release(&q->lineage);
	descendants_release(&q->descendants_before);
	lineage_release(&q->lineage_before);
	source_spec_release(&q->source_spec);
	hasher_release(&q->hasher);
	map_release(&q->doubted);
}

const struct descendant *revoke_check_descendant(const struct revoke_check *q,
						 int64_t skill)
{
	if (skill == q->source_spec.skill && q->descendants.itself.latest)
		return &q->descendants.itself;
	EACH (each, q->descendants.list)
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

static int64_t born_in(const struct version_view *p, size_t file, size_t line)
{
	struct line_id at = { p->version.number, file, line };

	return linemap_first_written(&p->state.map, at).version;
}

/* A version may have no line of its own, and still be what was revoked. */
static bool is_named(const struct source_spec *s, const struct version *v)
{
	return source_spec_has_skill(s, v->skill) ||
	       (v->skill == s->skill && !s->file && s->version == v->number);
}

/* What another version has at the file's path, or NULL. */
static const struct tree_file *file_then(struct revoke_check *q, int64_t skill,
					 int64_t version,
					 const struct tree_file *f)
{
	if (version < 1)
		return NULL;
	return tree_find(&lineage_view(&q->lineage, skill, version)->state.tree,
			 f->path);
}

/* A program, an image or a link has no lines by which it could descend. */
static bool is_named_file(struct revoke_check *q, const struct version_view *p,
			  size_t file)
{
	const struct source_spec *s = &q->source_spec;
	const struct tree_file *f = &p->state.tree.v[file];

	if (p->version.skill != s->skill || file >= p->state.map.n ||
	    file_map_lines(&p->state.map.v[file]) || (!f->size && !f->link) ||
	    (s->file && !path_below(f->path, s->file)))
		return false;
	return !s->version ||
	       (p->version.number >= s->version &&
		tree_same_file(f, file_then(q, s->skill, s->version, f)) &&
		!tree_same_file(f, file_then(q, s->skill, s->version - 1, f)));
}

/* Of the revoked skill itself, the lineage says which versions are meant. */
static bool may_be_copy(const struct revoke_check *q, int64_t skill)
{
	return skill != q->source_spec.skill || !q->source_spec.version;
}

bool revoke_check_bans(struct revoke_check *q, const struct version_view *p,
		       size_t file)
{
	const struct tree_file *f = &p->state.tree.v[file];

	return !str_eq(f->path, SKILL_FILE) &&
	       (is_named_file(q, p, file) ||
		(may_be_copy(q, p->version.skill) &&
		 revoked_text_has_file(&q->revoked_text, &f->hash)));
}

struct taint_match revoke_check_lineage(struct revoke_check *q,
					const struct version *v)
{
	struct taint_match sign = NO_TAINT_MATCH;
	const struct version_view *p;
	struct holding h;

	if (is_named(&q->source_spec, v))
		return (struct taint_match){ GROUND_ROOT, v->number };
	if (!revoke_check_descendant(q, v->skill))
		return sign;
	p = lineage_view(&q->lineage, v->skill, v->number);
	for (size_t i = 0; i < p->state.tree.n; i++)
		if (is_named_file(q, p, i))
			return (struct taint_match){ GROUND_ROOT, v->number };
	descendants_holding(&q->descendants, p, &h);
	EACH (held, h)
		for (size_t i = 0; i < held->count; i++)
			sign = taint_match_join(
				sign, (struct taint_match){
					      ground_of(held->path),
					      born_in(p, held->file,
						      held->line + i) });
	free(h.v);
	return sign;
}

bool revoke_check_knows_source(const struct revoke_check *q)
{
	return q->revoked_text.fingerprints.n || q->source_spec.skill;
}

static bool is_link_rejected(struct revoke_check *q, int64_t skill,
			     struct line_id at)
{
	return q->descendants_before.l &&
	       descendants_path(&q->descendants_before, skill, at) &&
	       !descendants_path(&q->descendants, skill, at);
}

/* What replays have made of the line's likeness to the source. */
static enum evidence likeness_grade(struct revoke_check *q, int64_t skill,
				    struct line_id at)
{
	struct line_id born = lineage_first_written(&q->lineage, skill, at);

	return lineage_regrade(&q->lineage,
			       lineage_view(&q->lineage, skill, born.version),
			       &q->descendants.stand_in, born);
}

bool revoke_check_clears(struct revoke_check *q, int64_t skill,
			 struct line_id at)
{
	return is_link_rejected(q, skill, at) ||
	       likeness_grade(q, skill, at) == EVIDENCE_REJECTED;
}

bool revoke_check_clears_any(struct revoke_check *q, const struct version *v)
{
	const struct linemap *map =
		&lineage_view(&q->lineage, v->skill, v->number)->state.map;
	struct line_id at = { .version = v->number };

	for (at.file = 0; at.file < map->n; at.file++)
		for (at.line = 0; at.line < file_map_lines(&map->v[at.file]);
		     at.line++)
			if (revoke_check_clears(q, v->skill, at))
				return true;
	return false;
}

bool revoke_check_predates(struct revoke_check *q, int64_t skill,
			   struct line_id at)
{
	const struct descendant *d = revoke_check_descendant(q, skill);

	return d &&
	       lineage_first_written(&q->lineage, skill, at).version < d->first;
}

/* A bad line is often an edit of a good one, and has most of its words. */
static uint8_t *match_from(struct revoke_check *q, const struct version *v,
			   size_t file, size_t first, const struct lines *lines)
{
	uint8_t *likes = revoked_text_match(&q->revoked_text, &q->hasher,
					    lines->v, lines->n);

	for (size_t i = 0; i < lines->n; i++) {
		struct line_id at = { v->number, file, first + i };

		if (likes[i] && (revoke_check_clears(q, v->skill, at) ||
				 (revoke_check_predates(q, v->skill, at) &&
				  !table_get(&q->revoked_text.texts,
					     span_trim(lines->v[i])))))
			likes[i] = LIKE_NOTHING;
	}
	return likes;
}

uint8_t *revoke_check_match(struct revoke_check *q, const struct version *v,
			    size_t file, const struct lines *lines)
{
	return match_from(q, v, file, 0, lines);
}

static bool is_after(struct revoke_check *q, int64_t skill, int64_t version)
{
	return q->revocation &&
	       lineage_view(&q->lineage, skill, version)->version.seq >
		       q->revocation;
}

static void note(struct likenesses *found, struct span line, size_t weight,
		 int64_t born)
{
	found->weight += weight;
	found->newest = MAX(found->newest, born);
	table_add(&found->lines, line);
}

/* False if the content is damaged or has been forgotten. */
static bool read_bytes(struct revoke_check *q, const struct tree_file *f,
		       struct buf *bytes)
{
	const char *fault = NULL;

	if (tree_has_content(f))
		fault = blob_read(q->lineage.store, &f->hash, bytes);
	q->lineage.damaged |= fault && !str_eq(fault, BLOB_FORGOTTEN);
	return !fault;
}

/* `at` is the first of the lines, and a sentence in them weighs `weight`. */
static void match_part(struct revoke_check *q, const struct version *v,
		       struct line_id at, const struct lines *lines,
		       size_t weight, struct likenesses *all,
		       struct likenesses *late)
{
	uint8_t *likes = match_from(q, v, at.file, at.line, lines);

	for (size_t i = 0; i < lines->n; i++, at.line++) {
		struct span line = span_trim(lines->v[i]);
		size_t worth = likes[i] == LIKE_SCRAP ? 0 : weight;
		int64_t born;

		if (!likes[i])
			continue;
		born = lineage_first_written(&q->lineage, v->skill, at).version;
		note(all, line, worth, born);
		all->confirmed |=
			likeness_grade(q, v->skill, at) == EVIDENCE_CONFIRMED;
		if (is_after(q, v->skill, born))
			note(late, line, worth, born);
	}
	free(likes);
}

/*
 * Fills in `all`, and `late` for the lines written since the revocation.
 * False if the file could not be read.
 */
static bool match_file(struct revoke_check *q, const struct version *v,
		       const struct tree_file *f, size_t file,
		       struct likenesses *all, struct likenesses *late)
{
	bool code = q->source_spec.skill && !str_eq(f->path, SKILL_FILE);
	struct line_id at = { v->number, file, 0 };
	struct lines lines = { 0 };
	struct buf bytes = { 0 };
	bool readable = read_bytes(q, f, &bytes);
	struct span rest, line;

	plain_text(buf_span(&bytes), &lines.converted, &rest);
	for (; rest.n; at.line += lines.n) {
		for (lines.n = 0;
		     lines.n < PART_LINES && span_line(&rest, &line);)
			PUSH(lines, line);
		if (span_trim(lines_text(&lines)).n)
			match_part(q, v, at, &lines, code ? 1 : ENOUGH, all,
				   late);
	}
	lines_release(&lines);
	buf_release(&bytes);
	return readable;
}

/* Short lines count only when most of the revoked text is there. */
static bool suffices(const struct revoke_check *q,
		     const struct likenesses *found)
{
	return found->weight >= ENOUGH ||
	       (found->lines.n && found->lines.n * 2 > q->revoked_text.texts.n);
}

/* The version since which the skill has had the file as it is. */
static int64_t had_since(struct revoke_check *q, const struct version *v,
			 const struct tree_file *f)
{
	int64_t n = v->number;

	while (n > 1 && tree_same_file(f, file_then(q, v->skill, n - 1, f)))
		n--;
	return n;
}

/* The last version to bring in a whole copy of something revoked, or 0. */
static int64_t find_file_hashes(struct revoke_check *q, const struct version *v,
				const struct tree *tree)
{
	int64_t newest = 0;

	if (!may_be_copy(q, v->skill))
		return 0;
	EACH (f, *tree)
		if (revoked_text_has_file(&q->revoked_text, &f->hash))
			newest = MAX(newest, had_since(q, v, f));
	return newest ? newest
		      : revoked_text_has_file(&q->revoked_text, &v->tree);
}

struct taint_match revoke_check_search(struct revoke_check *q,
				       const struct version *v, bool *unread)
{
	struct likenesses all = { 0 }, late = { 0 };
	struct taint_match sign = NO_TAINT_MATCH;
	struct version_files state;
	int64_t whole;

	*unread = version_read_files(q->lineage.store, v, &state) < 0;
	q->lineage.damaged |= *unread;
	for (size_t i = 0; i < state.tree.n; i++)
		*unread |= !match_file(q, v, &state.tree.v[i], i, &all, &late);
	whole = find_file_hashes(q, v, &state.tree);
	if (all.confirmed)
		sign = (struct taint_match){ GROUND_CONFIRMED,
					     MAX(all.newest, whole) };
	else if (whole || suffices(q, &late))
		sign = (struct taint_match){ GROUND_RETURNED,
					     MAX(all.newest, whole) };
	else if (suffices(q, &all) && v->skill != q->source_spec.skill)
		sign = (struct taint_match){ GROUND_INFERRED, all.newest };
	table_release(&all.lines, NULL);
	table_release(&late.lines, NULL);
	version_files_release(&state);
	return sign;
}

struct taint_match revoke_check_text(struct revoke_check *q,
				     const struct version *v)
{
	bool unread;

	return revoke_check_search(q, v, &unread);
}

static void sight_lines(struct revoke_check *q, const struct version_view *p,
			size_t file, bool doubted)
{
	const struct version *v = &p->version;
	struct buf bytes = { 0 };
	struct lines lines;
	uint8_t *likes;

	read_bytes(q, &p->state.tree.v[file], &bytes);
	lines_init(&lines, buf_span(&bytes));
	likes = revoke_check_match(q, v, file, &lines);
	for (size_t i = 0; i < lines.n; i++) {
		struct line_id at = { v->number, file, i };

		if (((doubted && likes[i]) ||
		     likeness_grade(q, v->skill, at) != EVIDENCE_INFERRED) &&
		    !is_link_rejected(q, v->skill, at) &&
		    !descendants_path(&q->descendants, v->skill, at))
			PUSH(q->source_spec.sighted,
			     (struct sighted){
				     v->skill,
				     lineage_first_written(&q->lineage,
							   v->skill, at),
				     LINK_STRONG, 100 });
	}
	free(likes);
	lines_release(&lines);
	buf_release(&bytes);
}

void revoke_check_sight(struct revoke_check *q, const struct version *v)
{
	const struct version_view *p =
		lineage_view(&q->lineage, v->skill, v->number);
	enum ground ground = revoke_check_text(q, v).ground;

	if (ground == GROUND_NONE && !revoke_check_clears_any(q, v))
		return;
	for (size_t i = 0; i < p->state.tree.n; i++)
		sight_lines(q, p, i, ground == GROUND_INFERRED);
}
