/*
 * Ledger rows: what a harness's own ledger says it did to a file of a skill.
 *
 * Unlike a call write, a ledger row names the content, by the first bytes of
 * its SHA-256.
 */
#ifndef STORE_LEDGER_ROW_H
#define STORE_LEDGER_ROW_H

#include "agent/store/session.h"
#include "scanner/base/clock.h"

/* A row owns its strings only if it was read from the store. */
struct ledger_row {
	int64_t id, session, entry;
	char *path;	       /* with links resolved */
	int64_t before, after; /* hashes; 0 if there was no such file */
	char *actor, *action, *skill;
	char *merged_into; /* the skill that this one was merged into, or "" */
	struct transcript_position at;
	int64_t arrived;
	int64_t used; /* the entry of the version that it explains */
};

/*
 * The longest that a ledger entry comes after its change, or after another
 * entry about the same change.
 */
#define LEDGER_LAG MINUTE

struct ledger_rows {
	struct ledger_row *v;
	size_t n, cap;
};

void ledger_rows_release(struct ledger_rows *list);

/* False if the row is stored already. */
bool ledger_row_put(struct store *s, const struct ledger_row *r);
void ledger_row_set_used(struct store *s, int64_t id, int64_t seq);
bool ledger_rows_exist(struct store *s);

/* Adds the newest rows on a path, newest first. */
void ledger_rows_on_path(struct store *s, const char *path,
			 struct ledger_rows *out);

/*
 * Adds the rows on the SKILL.md of each skill that was merged into the skill of
 * `r`, in the same piece of work.
 */
void ledger_rows_merged_into(struct store *s, const struct ledger_row *r,
			     struct ledger_rows *out);

/* Queues for review the versions of the skill that `r` was merged into. */
void review_merge(struct store *s, const struct ledger_row *r);

/* Queues the versions that the session's rows from `time` on explain. */
void review_ledger_rows(struct store *s, int64_t session, int64_t time);

#endif
