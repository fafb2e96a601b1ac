/* The packs that are installed now. */
#ifndef PACK_INVENTORY_H
#define PACK_INVENTORY_H

#include "agent/store/coverage.h"
#include "agent/store/pack.h"

struct skill_notes {
	struct skill_note {
		char *name, *text;
	} * v;
	size_t n, cap;
};

/* The lists of names are sorted, and cover all the pack's installs. */
struct installed_pack {
	const struct pack *main;
	VEC(const struct pack *) copies; /* its other installs */
	struct strings skills, modified;
	struct strings files; /* its other items, by their paths in the pack */
	struct strings missing;		/* deleted here, or in quarantine */
	struct skill_notes replaced;	/* with the source of the old skill */
	struct skill_notes left_behind; /* edits, with their old folder */
};

/* By name. A pack that has no item on the disk is left out. */
struct pack_inventory {
	const char *blind; /* why packs may be missing, or NULL */
	struct installed_pack *v;
	size_t n, cap;
	struct packs installs;
	struct coverage_notes faults; /* records that cannot be read */
};

void pack_inventory_get(struct store *s, struct pack_inventory *out);
void pack_inventory_release(struct pack_inventory *all);

/* Its folder, or else its record. */
const char *install_path(const struct pack *p);

#endif
