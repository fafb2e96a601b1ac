#include "agent/forget/forget.h"

#include <fts.h>

#include "agent/search/search.h"
#include "agent/store/backup.h"
#include "agent/store/blob.h"
#include "agent/store/blob_refs.h"
#include "agent/store/erase.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/revocation.h"
#include "agent/store/runtime.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/match/match.h"
#include "scanner/text/plain.h"
#include "scanner/tree/snapshot.h"

/* A shorter secret is in most files by chance. */
#define SECRET_LEAST 4

#define FILE_MAX (256 * MIB)

struct forget_planner {
	struct store *store;
	const struct forget_target *target;
	struct forget_plan *plan;
	struct buf secret;   /* without white space; empty for a skill */
	struct table chosen; /* the plan's blobs, by hash */
	struct table erased; /* the hashes to erase, or erased before */
	struct map needed;   /* see find_needed() */
	struct table files;  /* the hashes of all versions' files */
	/* Stored blobs, and those with ROLE_LISTED. */
	struct digests all, listed;
	/* The lines whose fingerprints are erased, and one phrase of each. */
	struct hasher hasher;
	struct buf lines;
	VEC(size_t) line_ends;
	struct phrase_search samples;
	struct buf content; /* scratch */
};

static void strip_spaces(struct buf *out, struct span text)
{
	char *to = buf_room(out, text.n);
	size_t n = 0;

	for (size_t i = 0; i < text.n; i++)
		if (!is_space(text.p[i]))
			to[n++] = text.p[i];
	buf_resize(out, n);
}

/* White space does not count, so that a wrapped or indented key is found. */
static bool has_secret(const struct forget_planner *p, struct span content)
{
	struct buf scratch = { 0 }, text = { 0 };
	bool found;

	if (!p->secret.n)
		return false;
	strip_spaces(&text, plain_decode(content, &scratch));
	found = memmem(text.p, text.n, p->secret.p, p->secret.n);
	buf_release(&scratch);
	buf_release(&text);
	return found;
}

static void add_remainder(struct forget_planner *p, enum remains_in where,
			  const char *place)
{
	PUSH(p->plan->remains,
	     (struct forget_remainder){ where, xstrdup(place) });
}

/* Maps the blob of each revocation by `--containing` in force to its id. */
static void find_needed(struct forget_planner *p)
{
	struct revocations list = { 0 };
	struct digest hash;

	revocations_get(p->store, &list);
	EACH (r, list)
		if (revocation_in_force(r) &&
		    digest_from_hex(json_text(r->source, SOURCE_BLOB), &hash))
			*map_at(&p->needed, (uint64_t)digest_short(&hash)) =
				(uint64_t)r->id;
	revocations_release(&list);
}

/* True, with a remainder, if a revocation would be blind without the blob. */
static bool is_needed(struct forget_planner *p, const struct digest *hash)
{
	uint64_t id = map_get(&p->needed, (uint64_t)digest_short(hash));
	char place[32];

	if (!id)
		return false;
	snprintf(place, sizeof(place), "revocation %lld", (long long)id);
	EACH (r, p->plan->remains)
		if (str_eq(r->place, place))
			return true;
	add_remainder(p, REMAINS_IN_REVOCATION, place);
	return true;
}

static void choose(struct forget_planner *p, const struct digest *hash)
{
	struct forget_blob *b;

	if (table_get(&p->chosen, digest_span(hash)) || is_needed(p, hash))
		return;
	b = xcalloc(1, sizeof(*b));
	b->hash = *hash;
	table_put(&p->chosen, digest_span(hash), b);
	PUSH(p->plan->blobs, b);
}

static bool is_asked_for(const struct forget_target *target,
			 const struct blob_ref *blob)
{
	return blob->role == ROLE_FILE &&
	       blob->version->skill == target->skill &&
	       (!target->version || blob->version->number == target->version) &&
	       (!target->file || str_eq(blob->file, target->file));
}

static bool choose_by_name(void *context, const struct blob_ref *blob)
{
	struct forget_planner *p = context;

	if (is_asked_for(p->target, blob))
		choose(p, &blob->hash);
	if (blob->role == ROLE_FILE)
		table_add(&p->files, digest_span(&blob->hash));
	if (blob->role == ROLE_LISTED)
		PUSH(p->listed, blob->hash);
	return true;
}

/* No version refers to the copies of runtime data, so they are listed apart. */
static void choose_copies(struct forget_planner *p, const struct version *v)
{
	const struct forget_target *t = p->target;
	char *dir = runtime_folder(p->store, v->skill);
	struct strings names = { 0 };

	runtime_list(p->store, v->skill, &names);
	EACH (name, names) {
		char *copy = path_join(dir, *name),
		     *live = path_join(v->path, *name);
		bool chosen = t->file ? str_eq(*name, t->file) : !t->version;
		struct stat st;

		if (!t->skill) {
			buf_resize(&p->content, 0);
			if (file_read(copy, &p->content, SNAPSHOT_FILE_MAX) < 0)
				add_remainder(p, REMAINS_UNKNOWN, copy);
			chosen = has_secret(p, buf_span(&p->content));
		}
		if (chosen)
			PUSH(p->plan->copies,
			     (struct forget_copy){ v->skill, xstrdup(v->name),
						   xstrdup(*name) });
		if (chosen && file_lstat(live, &st) == 0)
			add_remainder(p, REMAINS_IN_SKILL, live);
		free(copy);
		free(live);
	}
	strings_release(&names);
	free(dir);
}

static bool note_holder(void *context, const struct blob_ref *blob)
{
	struct forget_planner *p = context;
	struct forget_blob *b = table_get(&p->chosen, digest_span(&blob->hash));
	const struct version *v = blob->version;
	struct blob_holder h = { blob->entry->seq, v ? v->number : 0, NULL,
				 NULL };

	if (!b)
		return true;
	b->structure |= blob->role < ROLE_FILE;
	b->shared |= v && p->target->skill && !p->target->file &&
		     !is_asked_for(p->target, blob);
	str_set(&h.skill, v ? v->name : NULL);
	str_set(&h.file, blob->file);
	PUSH(b->holders, h);
	return true;
}

static void holders_clear(struct forget_blob *b)
{
	EACH (h, b->holders) {
		free(h->skill);
		free(h->file);
	}
	b->holders.n = 0;
}

/* Finds who refers to each chosen blob, and so which blobs can be erased. */
static int find_holders(struct forget_planner *p)
{
	struct digest empty = digest_of(span_of(""));

	EACH (b, p->plan->blobs)
		holders_clear(*b);
	if (blob_refs_each(p->store, note_holder, p) < 0)
		return -1;
	EACH (it, p->plan->blobs) {
		struct forget_blob *b = *it;

		b->structure |= digest_eq(&b->hash, &empty);
		if (!b->shared && !b->structure)
			table_add(&p->erased, digest_span(&b->hash));
	}
	return 0;
}

/* A query takes many times the size of its text, so only the text is kept. */
static void add_lost_line(struct forget_planner *p, struct span line)
{
	uint64_t sample = 0;
	struct query q;

	query_of_line(&q, &p->hasher, NULL, line);
	for (size_t i = q.words.n * GRAMS; !sample && i; i--)
		sample = q.grams[i - 1];
	search_add(&p->samples, sample);
	buf_add(&p->lines, line);
	PUSH(p->line_ends, p->lines.n);
	query_release(&q);
}

/*
 * Of the lost lines whose samples it has, does the fingerprint have a whole
 * one?
 */
static bool has_lost_line(struct forget_planner *p, struct span fingerprint)
{
	struct matches matches = { 0 };

	for (size_t i = 0; i < p->samples.matched.n && !matches.n; i++) {
		size_t line = p->samples.matched.v[i];
		size_t start = line ? p->line_ends.v[line - 1] : 0;
		struct span text = { p->lines.p + start,
				     p->line_ends.v[line] - start };
		struct match_source source;
		struct query q;

		query_of_line(&q, &p->hasher, NULL, text);
		source = match_source_of(&q, fingerprint);
		match_lines(&matches, MATCH_FORGET, &q, &source, 1, NULL, NULL);
		free(source.hits);
		query_release(&q);
	}
	free(matches.v);
	return matches.n;
}

/*
 * A line is lost if it is in a file that is erased and in none that stays.
 * Finding the lost lines and acting on them takes four passes over the blobs.
 */
enum forget_pass {
	MARK,	       /* mark the lines of the erased blobs */
	UNMARK,	       /* unmark the lines of the files that stay */
	CHOOSE_LISTED, /* choose the listed blobs that have a lost line */
	COLLECT,       /* give each lost line to add_lost_line(), once */
};

static bool is_in_pass(const struct forget_planner *p,
		       const struct digest *hash, enum forget_pass pass)
{
	bool file = table_get(&p->files, digest_span(hash));
	bool erased = table_get(&p->erased, digest_span(hash));

	if (pass == CHOOSE_LISTED)
		return !file;
	return pass == UNMARK ? file && !erased : erased;
}

/* `lost` maps the hash of each marked line to 1. */
static void scan_blob(struct forget_planner *p, const struct digest *hash,
		      enum forget_pass pass, struct map *lost)
{
	struct buf scratch = { 0 };
	struct span rest, line;

	blob_read(p->store, hash, &p->content);
	rest = plain_decode(buf_span(&p->content), &scratch);
	while (span_line(&rest, &line)) {
		struct span text = span_trim(line);
		uint64_t key = hash_bytes(text) | 1;

		if (pass == MARK ? text.n < match_rules[MATCH_FORGET].min_bytes
				 : !map_get(lost, key))
			continue;
		if (pass == CHOOSE_LISTED)
			choose(p, hash);
		else
			*map_at(lost, key) = pass == MARK;
		if (pass == COLLECT)
			add_lost_line(p, text);
	}
	buf_release(&scratch);
}

static void find_lost_lines(struct forget_planner *p)
{
	struct map lost = { 0 };

	for (enum forget_pass pass = MARK; pass <= COLLECT; pass++)
		EACH (hash, *(pass == CHOOSE_LISTED ? &p->listed : &p->all))
			if (is_in_pass(p, hash, pass))
				scan_blob(p, hash, pass, &lost);
	map_release(&lost);
}

static void check_fingerprint(void *context, const struct stored_text *text,
			      struct span fingerprint)
{
	struct forget_planner *p = context;

	if (has_lost_line(p, fingerprint))
		PUSH(p->plan->fingerprints, text->fingerprint);
}

/* Is p->content a fingerprint of a lost line? */
static bool is_lost_fingerprint(struct forget_planner *p)
{
	struct buf fingerprint = { 0 };
	bool lost;

	fingerprint_unlock(p->store, buf_span(&p->content), &fingerprint);
	lost = search_fingerprint(&p->samples, buf_span(&fingerprint)) &&
	       has_lost_line(p, buf_span(&fingerprint));
	buf_release(&fingerprint);
	return lost;
}

/* Searches sessions' fingerprints, and those that entries list as blobs. */
static int find_fingerprints(struct forget_planner *p)
{
	struct span rest = p->target->secret, line;
	struct digest key;

	if (!fingerprint_key_read(p->store, &key))
		return error_fault(
			"the fingerprint key has just been lost; try "
			"again");
	hasher_init(&p->hasher, &key);
	if (p->target->skill)
		find_lost_lines(p);
	while (span_line(&rest, &line))
		if (line.n >= MIN(match_rules[MATCH_FORGET].min_bytes,
				  p->target->secret.n))
			add_lost_line(p, line);
	search_sessions(&p->samples, p->store, check_fingerprint, p);
	EACH (hash, p->listed)
		if (!table_get(&p->files, digest_span(hash)) &&
		    !blob_read(p->store, hash, &p->content) &&
		    is_lost_fingerprint(p))
			choose(p, hash);
	search_release(&p->samples);
	buf_release(&p->lines);
	free(p->line_ends.v);
	hasher_release(&p->hasher);
	return 0;
}

static void search_file(struct forget_planner *p, enum remains_in where,
			const char *path)
{
	struct digest hash;

	buf_resize(&p->content, 0);
	if (file_read(path, &p->content, FILE_MAX) < 0) {
		add_remainder(p, REMAINS_UNKNOWN, path);
		return;
	}
	hash = digest_of(buf_span(&p->content));
	if (table_get(&p->erased, digest_span(&hash)) ||
	    has_secret(p, buf_span(&p->content)))
		add_remainder(p, where, path);
}

/* Reads the disk, since the stored content may have been forgotten before. */
static void search_skill(struct forget_planner *p, const struct version *v)
{
	struct tree tree;

	baseline_get(p->store, v->skill, &v->tree, &tree);
	EACH (f, tree) {
		char *path = version_file_path(v, f->path);

		if (table_get(&p->erased, digest_span(&f->hash)))
			add_remainder(p, REMAINS_IN_SKILL, path);
		else if (p->secret.n &&
			 (tree_has_content(f) || f->type == TREE_LARGE))
			search_file(p, REMAINS_IN_SKILL, path);
		free(path);
	}
	tree_release(&tree);
}

/* Skips the top level: closing one of SQLite's files would drop its locks. */
static void search_state_dir(struct forget_planner *p)
{
	char *top[] = { xstrdup(store_dir(p->store)), NULL };
	FTS *walk =
		fts_open(top, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
	FTSENT *e;

	while (walk && (e = fts_read(walk)))
		if (e->fts_level == 1 && str_eq(e->fts_name, RUNTIME_AREA))
			fts_set(walk, e, FTS_SKIP); /* see choose_copies() */
		else if (e->fts_info == FTS_F && e->fts_level > 1)
			search_file(p, REMAINS_IN_QUARANTINE, e->fts_path);
		else if (e->fts_info == FTS_DNR)
			add_remainder(p, REMAINS_UNKNOWN, e->fts_path);
	if (walk)
		fts_close(walk);
	free(top[0]);
}

static bool search_entry(void *context, const struct entry *e)
{
	struct forget_planner *p = context;
	char place[32];

	if (has_secret(p, e->name) || has_secret(p, e->path) ||
	    has_secret(p, e->body)) {
		snprintf(place, sizeof(place), "entry %lld", (long long)e->seq);
		add_remainder(p, REMAINS_IN_ENTRY, place);
	}
	return true;
}

/* Sets each blob's action, and finds where the content will remain. */
static void finish_plan(struct forget_planner *p, const struct versions *latest)
{
	struct forget_plan *plan = p->plan;
	struct strings tables = { 0 }, backups = { 0 };
	/* A backup made after this entry has some of what is erased. */
	int64_t since = plan->fingerprints.n || plan->copies.n ? 0 : NEVER;

	EACH (it, plan->blobs) {
		struct forget_blob *b = *it;
		bool erased = table_get(&p->erased, digest_span(&b->hash));

		if (b->structure && p->secret.n)
			add_remainder(p, REMAINS_IN_TREE,
				      digest_hex(&b->hash).s);
		if (erased)
			since = MIN(since,
				    b->holders.n ? b->holders.v->seq : 0);
		if (!b->structure && blob_exists(p->store, &b->hash))
			b->action = erased ? FORGET_ERASE : FORGET_KEEP;
	}
	EACH (v, *latest)
		search_skill(p, v);
	search_state_dir(p);
	if (p->secret.n) {
		chain_each(p->store, 0, search_entry, p);
		tables_holding(p->store, buf_span(&p->secret), &tables);
	}
	EACH (table, tables)
		add_remainder(p, REMAINS_IN_TABLE, *table);
	backups_since(p->store, since, &backups);
	EACH (dir, backups)
		add_remainder(p, REMAINS_IN_BACKUP, *dir);
	strings_release(&tables);
	strings_release(&backups);
}

static int make_plan(struct forget_planner *p, const struct versions *latest)
{
	const struct forget_target *t = p->target;

	if (!t->skill && p->secret.n < SECRET_LEAST)
		return error_invalid(
			"the secret must have at least %d characters",
			SECRET_LEAST);
	blobs_list(p->store, &p->all);
	find_needed(p);
	if (blob_refs_each(p->store, choose_by_name, p) < 0)
		return -1;
	EACH (v, *latest)
		if (!t->skill || t->skill == v->skill)
			choose_copies(p, v);
	if (t->file && !p->plan->blobs.n && !p->plan->copies.n)
		return error_invalid(
			"no content of '%s' was stored; 'skilltrail "
			"show --files' lists a version's files",
			t->file);
	if (!t->skill) {
		EACH (hash, p->all)
			if (blob_get(p->store, hash, &p->content) < 0)
				add_remainder(p, REMAINS_UNKNOWN,
					      digest_hex(hash).s);
			else if (has_secret(p, buf_span(&p->content)))
				choose(p, hash);
	}
	/* find_fingerprints() may choose more blobs, which need holders. */
	if (find_holders(p) < 0 || find_fingerprints(p) < 0 ||
	    (p->listed.n && find_holders(p) < 0))
		return -1;
	finish_plan(p, latest);
	return 0;
}

int forget_plan(struct forget_plan *plan, struct store *s,
		const struct forget_target *target)
{
	struct forget_planner p = { .store = s,
				    .target = target,
				    .plan = plan };
	struct versions latest = { 0 };
	int rc;

	strip_spaces(&p.secret, target->secret);
	versions_latest(s, &latest);
	rc = make_plan(&p, &latest);
	versions_release(&latest);
	free(p.all.v);
	free(p.listed.v);
	table_release(&p.chosen, NULL);
	table_release(&p.erased, NULL);
	table_release(&p.files, NULL);
	map_release(&p.needed);
	buf_release(&p.secret);
	buf_release(&p.content);
	return store_failed(s) ? -1 : rc;
}

void forget_plan_release(struct forget_plan *plan)
{
	EACH (b, plan->blobs) {
		holders_clear(*b);
		free((*b)->holders.v);
		free(*b);
	}
	EACH (copy, plan->copies) {
		free(copy->name);
		free(copy->file);
	}
	EACH (r, plan->remains)
		free(r->place);
	free(plan->blobs.v);
	free(plan->copies.v);
	free(plan->fingerprints.v);
	free(plan->entries.v);
	strings_release(&plan->tables);
	strings_release(&plan->locators);
	free(plan->remains.v);
}
