#include "agent/store/upgrade.h"

/* Set once the packs of a store from format 1 have been surveyed. */
#define META_SURVEYED "surveyed"

bool upgrade_is_pending(struct store *s)
{
	return store_get(s, META_UPGRADED) && !store_get(s, META_SURVEYED);
}

void upgrade_note_survey(struct store *s)
{
	if (upgrade_is_pending(s))
		store_set(s, META_SURVEYED, 1);
}

const char *upgrade_blind_cause(struct store *s)
{
	return upgrade_is_pending(s) ? "packs and copies could not be looked "
				       "up, as the upgrade is unfinished"
				     : NULL;
}
