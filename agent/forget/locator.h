/*
 * Erases a locator from the store. In its place comes its keyed address, marked
 * as forgotten, so that what came from it can still be traced and revoked.
 */
#ifndef FORGET_LOCATOR_H
#define FORGET_LOCATOR_H

#include "agent/forget/forget.h"
#include "agent/forget/locator_spec.h"

/*
 * Fills in what would be erased, and where the locator would remain. Start from
 * a zeroed plan, and release it either way.
 */
int forget_plan_locator(struct forget_plan *plan, struct store *s,
			const struct locator_spec *spec);

/* After the plan was carried out: replaces its remains by what is there now. */
int forget_recheck_locator(struct forget_plan *plan, struct store *s,
			   const struct locator_spec *spec);

/* For the writer, in a transaction. Doing it twice changes nothing more. */
int forget_locator(struct store *s, const struct locator_spec *spec);

#endif
