#include "agent/lineage/source_text.h"

#include <errno.h>

#include "agent/store/blob.h"
#include "agent/transcript/reread.h"
#include "scanner/source/address.h"

struct seeker {
	const struct cited *source;
	char *address;
	struct buf *text;
	bool sure; /* the text is known to be of this very source */
	bool call; /* the record that is cited is a call */
};

static bool is_from_source(const struct seeker *k, const struct passage *p)
{
	bool found = false;

	for (size_t i = 0; i < p->count && !found; i++) {
		char *address = address_of(p->from[i].kind, p->from[i].locator);

		found = address_covers(k->address, address);
		free(address);
	}
	return found;
}

/*
 * One record may hold several results. If none has the source's address, as
 * with a keyed locator, all of them are taken.
 */
static bool take(void *context, const struct passage *p)
{
	struct seeker *k = context;
	bool sure;

	/* Another time means that another record has come to lie there. */
	if (p->position != k->source->offset || p->time != k->source->time)
		return p->position <= k->source->offset;
	k->call |= p->action != NULL;
	sure = is_from_source(k, p);
	if (p->action || (k->sure && !sure))
		return true;
	if (sure && !k->sure)
		buf_resize(k->text, 0);
	buf_adds(k->text, k->text->n ? "\n" : "");
	buf_add(k->text, p->text);
	k->sure = sure;
	return true;
}

static const char *from_transcript(const struct profile *profile,
				   const struct cited *source, struct buf *out)
{
	struct seeker k = { source, address_of(source->kind, source->locator),
			    .text = out };
	int error =
		reread(profile, source->transcript, take, &k) < 0 ? errno : 0;

	free(k.address);
	if (out->n)
		return NULL;
	if (error)
		return error == ENOENT ? "the transcript no longer exists"
				       : "the transcript cannot be read";
	return k.call ? "a command put it into the file, and the session never "
			"saw the text"
		      : "the transcript no longer has that record";
}

static const char *from_skill(struct lineage *l, const struct cited *source,
			      struct buf *out)
{
	const struct tree *tree =
		&lineage_view(l, source->skill, source->version)->state.tree;

	if (source->file >= tree->n ||
	    !tree_has_content(&tree->v[source->file]) ||
	    blob_read(l->store, &tree->v[source->file].hash, out))
		return "the store does not have that file's content";
	return NULL;
}

const char *source_text_read(struct lineage *l, const struct profiles *profiles,
			     const struct cited *source, struct buf *out)
{
	const struct profile *profile =
		source->reader.harness
			? profile_named(profiles, source->reader.harness)
			: NULL;

	buf_resize(out, 0);
	if (source->skill)
		return from_skill(l, source, out);
	if (!source->transcript)
		return "no transcript is known to have it, and session text is "
		       "never stored";
	if (!profile)
		return "there is no profile of the harness that read it";
	return from_transcript(profile, source, out);
}
