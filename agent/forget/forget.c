#include "agent/forget/forget.h"

#include "agent/forget/copies.h"
#include "agent/search/search.h"
#include "agent/store/blob.h"
#include "agent/store/blob_refs.h"
#include "agent/store/erase.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/runtime.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/match/match.h"
#include "scanner/text/plain.h"
#include "scanner/tree/snapshot.h"

/* Anything shorter is in most files by chance. */
#define SECRET_LEAST 4

/* A blob that was asked for. */
struct choice {
	struct digest hash;
	json_object *holders;
	int64_t since;	/* the first entry that holds it */
	bool shared;	/* with a version that was not asked for */
	bool structure; /* a tree or a line map, which the record needs */
};

struct forget_planner {
	struct store *store;
	const struct forgetting *what;
	struct needle needle;
	struct table chosen; /* by hash */
	VEC(struct choice *) choices;
	struct table going; /* the hashes of those that go, or have gone */
	struct table files; /* the hashes of all versions' files */
	struct digests all, listed;
	/* The lines whose fingerprints go, and one phrase of each. */
	struct hasher hasher;
	struct buf lines;
	VEC(size_t) line_ends;
	struct phrase_search samples;
	struct buf content;
	json_object *remains, *fingerprints, *copies;
};

static void choose(struct forget_planner *p, const struct digest *hash)
{
	struct choice *c;

	if (table_get(&p->chosen, digest_span(hash)))
		return;
	c = xcalloc(1, sizeof(*c));
	*c = (struct choice){ *hash, json_object_new_array(), 0, false, false };
	table_put(&p->chosen, digest_span(hash), c);
	PUSH(p->choices, c);
}

static bool is_asked_for(const struct forgetting *what,
			 const struct blob_ref *blob)
{
	return blob->role == ROLE_FILE && blob->version->skill == what->skill &&
	       (!what->version || blob->version->number == what->version) &&
	       (!what->file || str_eq(blob->file, what->file));
}

static bool choose_by_name(void *context, const struct blob_ref *blob)
{
	struct forget_planner *p = context;

	if (is_asked_for(p->what, blob))
		choose(p, &blob->hash);
	if (blob->role == ROLE_FILE)
		table_add(&p->files, digest_span(&blob->hash));
	if (blob->role == ROLE_LISTED)
		PUSH(p->listed, blob->hash);
	return true;
}

static void choose_by_secret(struct forget_planner *p)
{
	EACH (hash, p->all)
		if (blob_get(p->store, hash, &p->content) < 0)
			remains_add(p->remains, "unread", digest_hex(hash).s);
		else if (needle_in(&p->needle, buf_span(&p->content)))
			choose(p, hash);
}

static bool copy_goes(struct forget_planner *p, int64_t skill, const char *name)
{
	char *dir, *path;

	if (p->what->skill)
		return p->what->file ? str_eq(name, p->what->file)
				     : !p->what->version;
	dir = runtime_folder(p->store, skill);
	path = path_join(dir, name);
	buf_resize(&p->content, 0);
	if (file_read(path, &p->content, SNAPSHOT_FILE_MAX) < 0)
		remains_add(p->remains, "unread", path);
	free(path);
	free(dir);
	return needle_in(&p->needle, buf_span(&p->content));
}

/* The copies of runtime data, which no version holds. */
static void choose_copies(struct forget_planner *p,
			  const struct version *latest)
{
	struct strings names = { 0 };

	runtime_list(p->store, latest->skill, &names);
	EACH (name, names) {
		json_object *o;
		struct stat st;
		char *live;

		if (!copy_goes(p, latest->skill, *name))
			continue;
		o = json_add_object(p->copies);
		json_set_int(o, "id", latest->skill);
		json_set_str(o, "skill", latest->name);
		json_set_bytes(o, "file", *name);
		live = path_join(latest->path, *name);
		if (file_lstat(live, &st) == 0)
			remains_add(p->remains, "live", live);
		free(live);
	}
	strings_release(&names);
}

static bool note_holder(void *context, const struct blob_ref *blob)
{
	struct forget_planner *p = context;
	struct choice *c = table_get(&p->chosen, digest_span(&blob->hash));
	const struct version *v = blob->version;
	json_object *o;

	if (!c)
		return true;
	c->since = c->since ? c->since : blob->entry->seq;
	c->structure |= blob->role < ROLE_FILE;
	c->shared |= v && p->what->skill && !p->what->file &&
		     !is_asked_for(p->what, blob);
	o = json_add_object(c->holders);
	json_set_int(o, "seq", blob->entry->seq);
	json_set_str(o, "skill", v ? v->name : NULL);
	json_set(o, "version", v ? json_object_new_int64(v->number) : NULL);
	json_set_str(o, "file", blob->file);
	return true;
}

static int find_holders(struct forget_planner *p)
{
	struct digest empty = digest_of(span_of(""));
	int rc;

	EACH (c, p->choices) {
		json_object_put((*c)->holders);
		(*c)->holders = json_object_new_array();
	}
	rc = blob_refs_each(p->store, note_holder, p);
	EACH (it, p->choices) {
		struct choice *c = *it;

		c->structure |= digest_eq(&c->hash, &empty);
		if (!c->shared && !c->structure)
			table_add(&p->going, digest_span(&c->hash));
	}
	return rc;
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

/* Has the fingerprint the whole of a line whose sample was found in it? */
static bool has_lost_line(struct forget_planner *p, struct span fingerprint)
{
	struct matches matches = { 0 };

	for (size_t i = 0; i < p->samples.found.n && !matches.n; i++) {
		size_t line = p->samples.found.v[i];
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
 * A line is lost if it is in a file that goes and in none that stays. Each step
 * of finding those, and of acting on them, is a pass over some of the blobs.
 */
enum forget_pass { MARK, UNMARK, CHOOSE_COPIES, TRACE };

static bool is_in_pass(const struct forget_planner *p,
		       const struct digest *hash, enum forget_pass pass)
{
	bool file = table_get(&p->files, digest_span(hash));
	bool goes = table_get(&p->going, digest_span(hash));

	if (pass == CHOOSE_COPIES)
		return !file;
	return pass == UNMARK ? file && !goes : goes;
}

/* `lost` has 1 for each line that is marked, by its hash. */
static void pass_over(struct forget_planner *p, const struct digest *hash,
		      enum forget_pass pass, struct map *lost)
{
	struct buf scratch = { 0 };
	struct span rest, line;

	blob_read(p->store, hash, &p->content);
	rest = plain_decode(buf_span(&p->content), &scratch);
	while (span_line(&rest, &line)) {
		struct span text = span_trim(line);
		uint64_t key = hash_bytes(text) | 1;

		if (pass == MARK ? text.n < match_rules[MATCH_FORGET].bytes
				 : !map_get(lost, key))
			continue;
		if (pass == CHOOSE_COPIES)
			choose(p, hash);
		else
			*map_at(lost, key) = pass == MARK;
		if (pass == TRACE)
			add_lost_line(p, text);
	}
	buf_release(&scratch);
}

static void follow_lost_lines(struct forget_planner *p)
{
	struct map lost = { 0 };

	for (enum forget_pass pass = MARK; pass <= TRACE; pass++)
		EACH (hash, *(pass == CHOOSE_COPIES ? &p->listed : &p->all))
			if (is_in_pass(p, hash, pass))
				pass_over(p, hash, pass, &lost);
	map_release(&lost);
}

static void check_fingerprint(void *context, const struct stored_text *text,
			      struct span fingerprint)
{
	struct forget_planner *p = context;

	if (has_lost_line(p, fingerprint))
		json_add(p->fingerprints,
			 json_object_new_int64(text->fingerprint));
}

/* An entry, such as a revocation, may hold a fingerprint as a blob. */
static int find_fingerprints(struct forget_planner *p)
{
	struct span rest = p->what->secret, line;
	struct digest key;

	if (!key_read(p->store, &key))
		return error_fault(
			"the fingerprint key has just been lost; try "
			"again");
	hasher_init(&p->hasher, &key);
	if (p->what->skill)
		follow_lost_lines(p);
	while (span_line(&rest, &line))
		if (line.n >=
		    MIN(match_rules[MATCH_FORGET].bytes, p->what->secret.n))
			add_lost_line(p, line);
	search_sessions(&p->samples, p->store, check_fingerprint, p);
	EACH (hash, p->listed)
		if (!table_get(&p->files, digest_span(hash)) &&
		    !blob_read(p->store, hash, &p->content) &&
		    search_fingerprint(&p->samples, buf_span(&p->content)) &&
		    has_lost_line(p, buf_span(&p->content)))
			choose(p, hash);
	search_release(&p->samples);
	buf_release(&p->lines);
	free(p->line_ends.v);
	hasher_release(&p->hasher);
	return 0;
}

static void describe(struct forget_planner *p, json_object *answer,
		     json_object *request)
{
	json_object *files = json_set_array(answer, "files");
	json_object *kept = json_set_array(answer, "kept");
	json_object *blobs = json_set_array(request, "blobs");
	int64_t since = json_count(p->fingerprints) || json_count(p->copies)
				? 0
				: NEVER;

	EACH (it, p->choices) {
		const struct choice *c = *it;
		struct digest_text hex = digest_hex(&c->hash);
		bool goes = table_get(&p->going, digest_span(&c->hash));
		json_object *o;

		if (c->structure && p->needle.secret.n)
			remains_add(p->remains, "file-list", hex.s);
		if (goes)
			since = MIN(since, c->since);
		if (c->structure || !blob_exists(p->store, &c->hash))
			continue;
		o = json_add_object(goes ? files : kept);
		json_set_str(o, "sha256", hex.s);
		json_set(o, "holders", json_object_get(c->holders));
		if (goes)
			json_add(blobs, json_object_new_string(hex.s));
	}
	json_set(answer, "runtime", json_object_get(p->copies));
	json_set_int(answer, "fingerprints",
		     (int64_t)json_count(p->fingerprints));
	remains_find(p->remains, p->store, &p->needle);
	remains_in_backups(p->remains, p->store, since);
}

static int plan(struct forget_planner *p)
{
	const struct forgetting *what = p->what;
	struct versions all = { 0 };

	if (!what->skill && p->needle.secret.n < SECRET_LEAST)
		return error_invalid(
			"the secret must have at least %d characters",
			SECRET_LEAST);
	blobs_list(p->store, &p->all);
	if (blob_refs_each(p->store, choose_by_name, p) < 0)
		return -1;
	versions_latest(p->store, &all);
	EACH (latest, all)
		if (!what->skill || what->skill == latest->skill)
			choose_copies(p, latest);
	versions_release(&all);
	if (what->file && !p->choices.n && !json_count(p->copies))
		return error_invalid(
			"no content of '%s' was stored; 'skilltrail "
			"show --files' lists a version's files",
			what->file);
	if (!what->skill)
		choose_by_secret(p);
	/* The second time is for the blobs that were made from the rest. */
	if (find_holders(p) < 0 || find_fingerprints(p) < 0)
		return -1;
	return p->listed.n ? find_holders(p) : 0;
}

int forget_plan(struct store *s, const struct forgetting *what,
		json_object *answer, json_object *request)
{
	struct forget_planner p = {
		.store = s,
		.what = what,
		.needle.hashes = &p.going,
		.remains = json_object_new_array(),
		.fingerprints = json_set_array(request, "prints"),
		.copies = json_set_array(request, "runtime")
	};
	int rc;

	needle_set_secret(&p.needle, what->secret);
	rc = plan(&p);
	if (rc == 0)
		describe(&p, answer, request);
	json_set(answer, "remains", p.remains);
	EACH (c, p.choices) {
		json_object_put((*c)->holders);
		free(*c);
	}
	free(p.choices.v);
	free(p.all.v);
	free(p.listed.v);
	table_release(&p.chosen, NULL);
	table_release(&p.going, NULL);
	table_release(&p.files, NULL);
	buf_release(&p.needle.secret);
	buf_release(&p.content);
	return store_failed(s) ? -1 : rc;
}
