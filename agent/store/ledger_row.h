/*
 * What a harness's own ledger says that it did to one file of a skill. Unlike a
 * claim, a voucher names the content, by the first bytes of its SHA-256.
 */
#ifndef STORE_LEDGER_ROW_H
#define STORE_LEDGER_ROW_H

#include "agent/store/session.h"
#include "scanner/base/clock.h"

/* Those that are read from the store own their strings. */
struct ledger_row {
	int64_t id, session, entry;
	char *path;	       /* real */
	int64_t before, after; /* 0 if there was no such file */
	char *actor, *action, *skill;
	char *into; /* the skill that this one was merged into, or "" */
	struct position at;
	int64_t arrived;
	int64_t used; /* the entry of the version that it explains */
};

/* An entry follows its change, and two about one change follow each other. */
#define LEDGER_LAG MINUTE

struct ledger_rows {
	struct ledger_row *v;
	size_t n, cap;
};

void ledger_rows_release(struct ledger_rows *list);

/* False if it is there already. */
bool ledger_row_put(struct store *s, const struct ledger_row *r);
void ledger_row_set_used(struct store *s, int64_t id, int64_t seq);
bool ledger_rows_exist(struct store *s);

/* Adds the newest on a path, newest first. */
void ledger_rows_on(struct store *s, const char *path, struct ledger_rows *out);

/*
 * Adds those on the SKILL.md of each skill that was merged into the skill of
 * `r`, in the same piece of work.
 */
void ledger_rows_absorbed(struct store *s, const struct ledger_row *r,
			  struct ledger_rows *out);

/* Queues the versions that `r`, which tells of a merge, says more about. */
void review_merge(struct store *s, const struct ledger_row *r);

/* Queues the versions that the session's vouchers explain, from `time` on. */
void review_ledger_rows(struct store *s, int64_t session, int64_t time);

#endif
