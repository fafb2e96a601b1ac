#include "agent/store/overlay.h"

#include "agent/store/sql.h"

void overlay_put(struct overlay *o, const struct digest *hash,
		 struct span content)
{
	struct buf *copy;

	if (table_get(&o->blobs, digest_span(hash)))
		return;
	copy = xcalloc(1, sizeof(*copy));
	buf_add(copy, content);
	table_put(&o->blobs, digest_span(hash), copy);
}

struct digest overlay_add(struct overlay *o, struct span content)
{
	struct digest hash = digest_of(content);

	overlay_put(o, &hash, content);
	return hash;
}

static void blob_free(void *blob)
{
	buf_release(blob);
	free(blob);
}

void overlay_release(struct overlay *o)
{
	version_release(&o->version);
	table_release(&o->blobs, blob_free);
}

void overlay_attach(struct store *s, const struct overlay *o)
{
	s->overlay = o;
}
