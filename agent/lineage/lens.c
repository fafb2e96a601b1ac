#include "agent/lineage/lens.h"

#include "agent/store/key.h"

int lens_open(struct lens *l, struct store *s, const struct settings *settings)
{
	struct digest key = { 0 };

	/* Text that is in hand can be compared under any key. */
	*l = (struct lens){ .keyed = key_read(s, &key) };
	scheme_init(&l->scheme, &key);
	return anchors_load(&l->anchors, settings->rules_dir);
}

void lens_close(struct lens *l)
{
	scheme_release(&l->scheme);
	anchors_release(&l->anchors);
}
