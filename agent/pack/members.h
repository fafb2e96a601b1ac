/* Which version of each claimed skill its installer put there. */
#ifndef PACK_MEMBERS_H
#define PACK_MEMBERS_H

#include "agent/pack/survey.h"

struct claimed_skill {
	const struct claim *claim;
	const struct version *latest;
	/* It is newly installed, and has not the hash that is claimed. */
	bool unproven;
};

/* An install, as it is gathered from its claims. */
struct claimed_install {
	struct pack pack;
	const struct pack *base;
	const struct pack *former; /* `base`, or the plugin that it follows */
	VEC(const struct claim *) claims;
	VEC(struct claimed_skill) skills;
	bool hashes_hold;  /* some skill has the hash that its claim gives */
	bool files_follow; /* the installer wrote its record first */
};

/* Fills in the members of in->pack, and adds to its leftovers. */
void members_settle(struct pack_survey *sv, struct claimed_install *in);

#endif
