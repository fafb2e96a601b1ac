#include "agent/lineage/text_context.h"

#include "agent/store/fingerprint_key.h"

int text_context_open(struct text_context *l, struct store *s,
		      const struct settings *settings)
{
	struct digest key = { 0 };

	/* Text that is in hand can be compared under any key. */
	*l = (struct text_context){ .keyed = key_read(s, &key) };
	hasher_init(&l->hasher, &key);
	return anchors_load(&l->anchors, settings->rules_dir);
}

void text_context_close(struct text_context *l)
{
	hasher_release(&l->hasher);
	anchors_release(&l->anchors);
}
