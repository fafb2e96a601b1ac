/* Where in a repository the harnesses find what they obey, by the profiles. */
#ifndef CHECK_PLACES_H
#define CHECK_PLACES_H

#include "scanner/base/table.h"
#include "scanner/harness/profile.h"

enum place_type {
	PLACE_ITEM,	/* an item that is one file */
	PLACE_ROOT,	/* a folder of skills */
	PLACE_SETTINGS, /* these may name commands, and more places */
	PLACE_RUN,	/* a file that is run, or names what is */
	PLACE_MANIFEST, /* makes a folder a plugin */
	PLACE_MARKET,	/* lists plugins */
};

/* A pattern that may start from any folder. Its pointers are borrowed. */
struct item_place {
	enum place_type type;
	const char *pattern;
	const struct profile *profile;
	enum item_kind kind;		  /* of an item */
	const struct layout *layout;	  /* of a root */
	const struct manifest_form *form; /* of a manifest */
};

struct place_list {
	struct item_place *v;
	size_t n, cap;
};

struct item_places {
	struct profiles profiles;
	struct table by_name;	/* lists, by the pattern's first component */
	struct place_list wild; /* those whose first component has a '*' */
};

/* Release the result either way. */
int item_places_load(struct item_places *p, const char *rules_dir);
void item_places_release(struct item_places *p);

#endif
