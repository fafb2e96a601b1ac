#include "scanner/tree/keep.h"

#include "scanner/text/plain.h"
#include "scanner/tree/masked.h"

static void keep(const struct keeper *k, struct tree_file *f,
		 enum tree_type type, struct span content)
{
	f->type = type;
	f->size = (int64_t)content.n;
	f->hash = type == TREE_MASKED ? digest_of(content) : f->unkeyed_hash;
	if (k->options->keep)
		k->options->keep(k->options->context, f, content);
}

void keep_whole(const struct keeper *k, struct tree_file *f,
		struct span content)
{
	keep(k, f, f->link ? TREE_LINKED_FILE : TREE_FILE, content);
}

struct digest keep_keyed_hash(const struct digest *key,
			      const struct digest *hash)
{
	return digest_keyed(key, "credential", digest_span(hash));
}

void keep_hash_only(const struct keeper *k, struct tree_file *f)
{
	f->type = TREE_CREDENTIAL;
	f->hash = keep_keyed_hash(&k->key, &f->unkeyed_hash);
}

/* `text` is the content, decoded. Call keep_hash_only() first. */
static void keep_masked(const struct keeper *k, struct tree_file *f,
			struct span content, struct span text,
			struct buf *masked)
{
	if (span_eq(buf_span(masked), text)) {
		keep(k, f, TREE_FILE, content);
		return;
	}
	/*
	 * The hash makes a change to a secret change the text. A single file's
	 * must outlast a change to its other lines.
	 */
	if (k->options->kind != KIND_SKILL) {
		struct buf secrets = { 0 };

		masked_secrets(&secrets, buf_span(masked), text);
		f->hash = digest_keyed(&k->key, "masked", buf_span(&secrets));
		buf_release(&secrets);
	}
	masked_finish(masked, &f->hash);
	keep(k, f, TREE_MASKED, buf_span(masked));
}

void keep_subagent(const struct keeper *k, struct tree_file *f,
		   struct span content)
{
	struct buf masked = { 0 }, scratch = { 0 };
	struct span text = plain_decode(content, &scratch);

	keep_hash_only(k, f);
	credential_mask_subagent(&masked, text);
	keep_masked(k, f, content, text, &masked);
	buf_release(&scratch);
	buf_release(&masked);
}

void keep_credential(const struct keeper *k, struct tree_file *f,
		     struct span content, enum credential_match match, bool run)
{
	struct buf masked = { 0 }, scratch = { 0 };
	struct span text = plain_decode(content, &scratch);

	keep_hash_only(k, f);
	if ((run || match == CREDENTIAL_BY_CONTENT) &&
	    credential_mask(&masked, text, run))
		keep_masked(k, f, content, text, &masked);
	buf_release(&scratch);
	buf_release(&masked);
}
