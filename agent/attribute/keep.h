/* Origins outlive the evidence that they were worked out from. */
#ifndef ATTRIBUTE_KEEP_H
#define ATTRIBUTE_KEEP_H

#include "agent/store/attribution.h"
#include "agent/store/version.h"

/*
 * Adds to a new attribution what the one in the chain has from sessions whose
 * evidence has expired since, and with `hidden` what a search of the whole
 * store found. The citations are left out of order.
 */
void keep_origins(struct store *s, const struct version *v, bool hidden,
		  struct attribution *a);

#endif
