/*
 * Which call writes and ledger rows explain which versions.
 *
 * A worker cannot write to the store, so it keeps its decisions here, and the
 * engine stores them later.
 */
#ifndef ATTRIBUTE_EXPLAINED_H
#define ATTRIBUTE_EXPLAINED_H

#include "agent/store/call_write.h"
#include "agent/store/ledger_row.h"
#include "agent/store/version.h"
#include "scanner/base/table.h"

/* All zeros is none. */
struct explained {
	/* From an id to the entry of the version that it explains, plus one. */
	struct map call_writes, ledger_rows;
	json_object *changes; /* for the reply; those since explained_take() */
};

void explained_release(struct explained *e);

/* Each sets the entry that the write or row explains; 0 is none. */
void explained_set_call_write(struct explained *e, const struct call_write *c,
			      int64_t seq);
void explained_set_ledger_row(struct explained *e, const struct ledger_row *row,
			      int64_t seq);

/* Asks for another review of a version that has lost its explanation. */
void explained_review_again(struct explained *e, int64_t seq);

/* Has the version wait on a key, as it does on a path that it changed. */
void explained_await(struct explained *e, int64_t key, const struct version *v);

/*
 * Asks that a session's expired text be read again. It may expire again at
 * once, so a version asks only once for each `key`.
 */
void explained_reread(struct explained *e, int64_t key, const struct version *v,
		      const char *harness, const char *session);

/* Each applies the decisions so far to a list that was read from the store. */
void explained_amend_call_writes(const struct explained *e,
				 struct call_writes *list);
void explained_amend_ledger_rows(const struct explained *e,
				 struct ledger_rows *list);

/* Hands over the changes, or NULL if there are none. */
json_object *explained_take(struct explained *e);

/* In the engine. False if a call write has changed since the worker read it. */
bool explained_store(struct store *s, json_object *changes);

#endif
