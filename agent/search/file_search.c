#include "agent/search/file_search.h"

#include "agent/store/blob.h"
#include "agent/store/file_filter.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/version.h"
#include "scanner/text/excerpt.h"
#include "scanner/text/gram_filter.h"
#include "scanner/tree/keep.h"
#include "scanner/tree/masked.h"

/* In bytes, of a quoted line. */
#define QUOTE_MAX 240

static const struct {
	const char *name, *message;
} reasons[UNSEARCHED_END] = {
	[UNSEARCHED_DAMAGED] = { "damaged", "the stored content is damaged" },
	[UNSEARCHED_FORGOTTEN] = { "forgotten", "the content was forgotten" },
	[UNSEARCHED_UNREADABLE] = { "unreadable", "it could not be read" },
	[UNSEARCHED_COSTLY] = { "costly",
				"the regular expression took too many steps" },
	[UNSEARCHED_LARGE] = { "large", "it is too large to be stored" },
	[UNSEARCHED_PARTIAL] = { "partial", "only a part of it is on record" },
	[UNSEARCHED_LINK] = { "link", "what the link leads to is not stored" },
	[UNSEARCHED_CREDENTIAL] = { "credential",
				    "it may hold secrets, and is not stored" },
	[UNSEARCHED_MASKED] = { "masked", "its secrets are not stored" },
	[UNSEARCHED_IGNORED] = { "ignored",
				 "dependencies and caches are not stored" },
	[UNSEARCHED_UNCOVERED] = { "uncovered", "it is in no version" },
};

const char *unsearched_name(enum unsearched why)
{
	return reasons[why].name;
}

const char *unsearched_message(enum unsearched why)
{
	return reasons[why].message;
}

void file_search_init(struct file_searcher *s, struct store *store,
		      const struct indicator *x)
{
	struct digest key;

	*s = (struct file_searcher){ .store = store, .indicator = x };
	s->keyed = x->is_digest && fingerprint_key_read(store, &key);
	if (s->keyed)
		s->keyed_digest = keep_keyed_hash(&key, &x->digest);
}

static void free_matches(void *value)
{
	struct stored_matches *m = value;

	EACH (match, *m) {
		free(match->text);
		free(match->decoded);
	}
	free(m->v);
	free(m);
}

void file_search_release(struct file_searcher *s)
{
	table_release(&s->results, free_matches);
	buf_release(&s->filter);
}

static void search_bytes(struct file_searcher *s, struct span bytes,
			 bool has_lines, struct stored_matches *out)
{
	struct indicator_hits hits;

	indicator_search(s->indicator, bytes, &hits);
	EACH (hit, hits) {
		struct stored_match m = { .line = has_lines ? hit->line : 0,
					  .last = has_lines ? hit->last : 0,
					  .how = hit->how };

		if (s->quote) {
			m.identity = hash_bytes(hit->text);
			m.text = excerpt(hit->text, hit->at, QUOTE_MAX);
		}
		if (s->quote && hit->decoded)
			m.decoded = excerpt(span_of(hit->decoded),
					    hit->decoded_at, QUOTE_MAX);
		PUSH(*out, m);
	}
	if (s->any_case && !s->found_any_case)
		s->found_any_case = hits.n || indicator_in(s->any_case, bytes);
	if (hits.gave_up)
		out->unsearched = UNSEARCHED_COSTLY;
	indicator_hits_release(&hits);
}

/* Does it lead nowhere, or to another file of the tree? */
static bool is_bare_link(const struct tree_file *f)
{
	struct digest of_nothing = digest_of(span_of(""));

	return f->type == TREE_LINK && digest_eq(&f->hash, &of_nothing);
}

/* Reads what is stored of the file's content, and says what is lacking. */
static enum unsearched read_stored(struct store *s, const struct tree_file *f,
				   struct buf *out)
{
	switch (f->type) {
	case TREE_UNREAD:
		return UNSEARCHED_UNREADABLE;
	case TREE_LARGE:
		return UNSEARCHED_LARGE;
	case TREE_CREDENTIAL:
		return UNSEARCHED_CREDENTIAL;
	case TREE_LINK:
		/* What it leads to may be on record as some other file. */
		return is_bare_link(f) || !blob_read(s, &f->hash, out)
			       ? SEARCHED
			       : UNSEARCHED_LINK;
	default:
		break;
	}
	switch (blob_read(s, &f->hash, out)) {
	case BLOB_SOUND:
		return f->type == TREE_MASKED ? UNSEARCHED_MASKED : SEARCHED;
	case BLOB_FORGOTTEN:
		return UNSEARCHED_FORGOTTEN;
	default:
		return UNSEARCHED_DAMAGED;
	}
}

static bool has_hash(const struct file_searcher *s, const struct tree_file *f,
		     struct span stored)
{
	if (f->type == TREE_UNREAD || tree_lacks_target(f) || is_bare_link(f))
		return false;
	if (f->type == TREE_MASKED)
		return s->keyed && masked_has_hash(stored, &s->keyed_digest);
	return indicator_is_digest(s->indicator, &f->hash) ||
	       (s->keyed && digest_eq(&f->hash, &s->keyed_digest));
}

/* Only these are searched for nothing but their content. */
static bool has_filter(const struct tree_file *f)
{
	return f && f->type == TREE_FILE;
}

static bool is_ruled_out(struct file_searcher *s, const struct tree_file *f)
{
	if (!has_filter(f) || indicator_is_digest(s->indicator, &f->hash) ||
	    digest_eq(&f->hash, &s->keyed_digest))
		return false;
	file_filter_get(s->store, &f->hash, &s->filter);
	return !gram_filter_admits(buf_span(&s->filter), s->indicator);
}

static void search_file(struct file_searcher *s, const struct tree_file *f,
			struct stored_matches *out)
{
	struct buf bytes = { 0 };
	struct span stored;

	out->unsearched = read_stored(s->store, f, &bytes);
	stored = buf_span(&bytes);
	if (has_hash(s, f, stored))
		PUSH(*out, (struct stored_match){ .how = INDICATOR_DIGEST });
	if (f->link)
		search_bytes(s, span_of(f->link), false, out);
	search_bytes(s, f->type == TREE_MASKED ? masked_lines(stored) : stored,
		     true, out);
	buf_release(&bytes);
}

const struct stored_matches *file_search(struct file_searcher *s,
					 const struct tree_file *f)
{
	static const struct stored_matches none;
	struct stored_matches *m;
	struct buf key = { 0 };

	if (is_ruled_out(s, f))
		return &none;
	buf_add(&key, digest_span(&f->hash));
	buf_addc(&key, (char)f->type);
	buf_add(&key, span_of(f->link));
	if (!(m = table_get(&s->results, buf_span(&key)))) {
		m = xcalloc(1, sizeof(*m));
		search_file(s, f, m);
		table_put(&s->results, buf_span(&key), m);
	}
	buf_release(&key);
	return m;
}

/* Empty for a removal, and for a version that cannot be read. */
static void read_present(struct store *s, const struct version *v,
			 struct tree *out)
{
	struct buf bytes = { 0 };

	*out = (struct tree){ 0 };
	if (v->name && v->change != CHANGE_REMOVED &&
	    !blob_read(s, &v->tree, &bytes) &&
	    !tree_decode(out, buf_span(&bytes)))
		tree_release(out);
	buf_release(&bytes);
}

static void make_filter(struct store *s, const struct digest *hash,
			file_filter_fn *fn, void *context)
{
	struct buf bytes = { 0 }, filter = { 0 };

	file_filter_get(s, hash, &filter);
	if (!filter.n && !blob_read(s, hash, &bytes)) {
		gram_filter_make(&filter, buf_span(&bytes));
		fn(context, hash, buf_span(&filter));
	}
	buf_release(&bytes);
	buf_release(&filter);
}

void file_search_prepare(struct store *s, int64_t seq, bool every_file,
			 file_filter_fn *fn, void *context)
{
	struct version v, previous = { 0 };
	struct tree_pair at = { 0 };
	struct tree before, after;

	if (version_at_seq(s, seq, &v) && !every_file)
		version_previous(s, &v, &previous);
	read_present(s, &previous, &before);
	read_present(s, &v, &after);
	/* What is removed here may live on under another name, or in a copy. */
	while (tree_next_pair(&at, &before, &after)) {
		if (!has_filter(at.b) ||
		    (has_filter(at.a) && digest_eq(&at.a->hash, &at.b->hash)))
			continue;
		if (has_filter(at.a))
			fn(context, &at.a->hash, span_of(""));
		make_filter(s, &at.b->hash, fn, context);
	}
	tree_release(&before);
	tree_release(&after);
	version_release(&previous);
	version_release(&v);
}

void file_search_prune(struct store *s, const struct versions *latest)
{
	struct table present = { 0 };
	struct tree tree;

	EACH (v, *latest) {
		read_present(s, v, &tree);
		EACH (f, tree)
			table_add(&present, digest_span(&f->hash));
		tree_release(&tree);
	}
	file_filters_keep(s, &present);
	table_release(&present, NULL);
}
