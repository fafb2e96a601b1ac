/*
 * Which calls and ledger rows explain which versions. A worker cannot write to
 * the store, so it keeps its decisions here, and the writer stores them later.
 */
#ifndef ATTRIBUTE_USES_H
#define ATTRIBUTE_USES_H

#include "agent/store/call_write.h"
#include "agent/store/ledger_row.h"
#include "scanner/base/table.h"

/* All zeros is none. */
struct uses {
	struct map call_writes,
		ledger_rows;  /* from an id to the entry, plus one */
	json_object *changes; /* since the last uses_take() */
};

void uses_release(struct uses *u);

/* Says that it explains the version in entry `seq`, or none if that is 0. */
void uses_set_call_write(struct uses *u, const struct call_write *c,
			 int64_t seq);
void uses_set_ledger_row(struct uses *u, const struct ledger_row *v,
			 int64_t seq);

/* Asks for another review of a version that has lost its explanation. */
void uses_review_again(struct uses *u, int64_t seq);

/* Brings what was read from the store up to date. */
void uses_amend_call_writes(const struct uses *u, struct call_writes *list);
void uses_amend_ledger_rows(const struct uses *u, struct ledger_rows *list);

/* Hands over the changes, or NULL if there are none. */
json_object *uses_take(struct uses *u);

/* In the writer. False if a call has changed since the worker read it. */
bool uses_store(struct store *s, json_object *changes);

#endif
