#include "agent/search/file_search.h"

#include "agent/store/blob.h"
#include "agent/store/fingerprint_key.h"
#include "scanner/text/excerpt.h"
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
}

static void search_bytes(const struct file_searcher *s, struct span bytes,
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

static void search_file(const struct file_searcher *s,
			const struct tree_file *f, struct stored_matches *out)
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
	struct stored_matches *m;
	struct buf key = { 0 };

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
