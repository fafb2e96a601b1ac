/*
 * Which call writes and ledger rows explain which versions.
 *
 * A worker cannot write to the store, so it keeps its decisions here, and the
 * engine stores them later.
 */
#ifndef ATTRIBUTE_USES_H
#define ATTRIBUTE_USES_H

#include "agent/store/call_write.h"
#include "agent/store/ledger_row.h"
#include "scanner/base/table.h"

/* All zeros is none. */
struct uses {
	/* From an id to the entry of the version that it explains, plus one. */
	struct map call_writes, ledger_rows;
	json_object *changes; /* for the reply; those since uses_take() */
};

void uses_release(struct uses *u);

/* Each sets the entry that the write or row explains; 0 is none. */
void uses_set_call_write(struct uses *u, const struct call_write *c,
			 int64_t seq);
void uses_set_ledger_row(struct uses *u, const struct ledger_row *row,
			 int64_t seq);

/* Asks for another review of a version that has lost its explanation. */
void uses_review_again(struct uses *u, int64_t seq);

/* Each applies the decisions so far to a list that was read from the store. */
void uses_amend_call_writes(const struct uses *u, struct call_writes *list);
void uses_amend_ledger_rows(const struct uses *u, struct ledger_rows *list);

/* Hands over the changes, or NULL if there are none. */
json_object *uses_take(struct uses *u);

/* In the engine. False if a call write has changed since the worker read it. */
bool uses_store(struct store *s, json_object *changes);

#endif
