#include "agent/lineage/source_text.h"

#include <errno.h>

#include "agent/store/blob.h"
#include "agent/store/fingerprint_key.h"
#include "agent/transcript/reread.h"
#include "scanner/source/address.h"

struct text_lookup {
	const struct cited *source;
	char *address;
	struct buf *text;
	bool exact; /* `text` is from results with the source's address */
	bool call;  /* the cited record is a call */
};

/*
 * One record may hold several results. If none has the source's address, as
 * with a keyed locator, all of them are collected.
 */
static bool collect(void *context, const struct passage *p)
{
	struct text_lookup *t = context;
	bool exact = false;

	/* Another time means that a different record is now at the offset. */
	if (p->position != t->source->offset || p->time != t->source->time)
		return p->position <= t->source->offset;
	t->call |= p->action != NULL;
	for (size_t i = 0; i < p->count && !exact; i++) {
		char *address = address_of(p->from[i].kind, p->from[i].locator);

		exact = address_covers(t->address, address);
		free(address);
	}
	if (p->action || (t->exact && !exact))
		return true;
	if (exact && !t->exact)
		buf_resize(t->text, 0);
	buf_adds(t->text, t->text->n ? "\n" : "");
	buf_add(t->text, p->text);
	t->exact = exact;
	return true;
}

static const char *read_stored(struct lineage *l, const struct cited *source,
			       struct buf *out)
{
	const struct tree *tree =
		&lineage_view(l, source->skill, source->version)->files.tree;

	if (source->file >= tree->n ||
	    !tree_has_content(&tree->v[source->file]) ||
	    blob_read(l->store, &tree->v[source->file].hash, out))
		return "the store does not have that file's content";
	return NULL;
}

static const char *read_transcript(const struct profiles *profiles,
				   const struct cited *source, struct buf *out)
{
	struct text_lookup t = { .source = source, .text = out };
	const char *harness = source->reader.harness;
	const struct profile *profile;
	int error;

	if (!source->transcript)
		return "no transcript is known to have it, and session text is "
		       "never stored";
	if (!harness || !(profile = profile_named(profiles, harness)))
		return "there is no profile of the harness that read it";
	t.address = address_of(source->kind, source->locator);
	error = reread(profile, source->transcript, collect, &t) < 0 ? errno
								     : 0;
	free(t.address);
	if (out->n)
		return NULL;
	if (error)
		return error == ENOENT ? "the transcript no longer exists"
				       : "the transcript cannot be read";
	return t.call ? "a command put it into the file, and the session never "
			"saw the text"
		      : "the transcript no longer has that record";
}

const char *source_text_read(struct lineage *l, const struct profiles *profiles,
			     const struct cited *source, struct buf *out)
{
	const char *missing;

	buf_resize(out, 0);
	if (source->skill && source->kind == SOURCE_SKILL)
		return read_stored(l, source, out);
	/* A file may have had other text before it went on record. */
	missing = read_transcript(profiles, source, out);
	return missing && source->skill ? read_stored(l, source, out) : missing;
}

int text_context_open(struct text_context *c, struct store *s,
		      const struct settings *settings)
{
	struct digest key = { 0 };

	/* Without the key, texts that are at hand can still be compared. */
	*c = (struct text_context){ .keyed = fingerprint_key_read(s, &key) };
	hasher_init(&c->hasher, &key);
	return anchors_load(&c->anchors, settings->rules_dir);
}

void text_context_close(struct text_context *c)
{
	hasher_release(&c->hasher);
	anchors_release(&c->anchors);
}
