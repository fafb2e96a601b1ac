/*
 * What a harness's own ledger says that it did to one file of a skill. Unlike a
 * claim, a voucher names the content, by the first bytes of its SHA-256.
 */
#ifndef STORE_VOUCHER_H
#define STORE_VOUCHER_H

#include "agent/store/session.h"

/* Those that are read from the store own their strings. */
struct voucher {
	int64_t id, session, entry;
	char *path;	       /* real */
	int64_t before, after; /* 0 if there was no such file */
	char *actor, *action, *skill;
	char *into; /* the skill that this one was merged into, or "" */
	struct position at;
	int64_t arrived;
	int64_t used; /* the entry of the version that it explains */
};

struct vouchers {
	struct voucher *v;
	size_t n, cap;
};

void vouchers_release(struct vouchers *list);

/* False if it is there already. */
bool voucher_put(struct store *s, const struct voucher *r);
void voucher_set_used(struct store *s, int64_t id, int64_t seq);
bool vouchers_exist(struct store *s);

/* Adds the newest on a path, newest first. */
void vouchers_on(struct store *s, const char *path, struct vouchers *out);

/*
 * Adds those on the SKILL.md of each skill that was merged into the skill of
 * `r`, in the same piece of work.
 */
void vouchers_absorbed(struct store *s, const struct voucher *r,
		       struct vouchers *out);

/* Queues the versions that `r`, which tells of a merge, says more about. */
void review_merge(struct store *s, const struct voucher *r);

/* Queues the versions that the session's vouchers explain, from `time` on. */
void review_vouchers(struct store *s, int64_t session, int64_t time);

#endif
