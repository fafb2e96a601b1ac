/*
 * The screen: all the revocations in force, merged into one filter. It says
 * which of them could bear on a version, so that only those need a full check.
 * Whatever check.h can find, the screen must let through.
 */
#ifndef REVOKE_SCREEN_H
#define REVOKE_SCREEN_H

#include "agent/revoke/screen_row.h"

struct screen;

/*
 * The screen as the store has it. A process keeps one, and loads it again only
 * when it has changed. Borrowed until the next call.
 */
struct screen *screen_get(struct store *s);

/* If not, some revocation in force may have no row. */
bool screen_is_complete(const struct screen *sc);

/* If not, and it is complete, no revocation is in force. */
bool screen_has_rows(const struct screen *sc);

/* Can the screen speak for this revocation? If not, it needs a full check. */
bool screen_covers(const struct screen *sc, int64_t revocation);

/* Each of the rest adds revocations to `out`, as its keys. */

/* Those that it does not cover, and those whose copies have changed. */
void screen_outdated(struct screen *sc, struct map *out);

/* Those whose packs have changed. */
void screen_packs_changed(struct screen *sc, struct screen_packs *packs,
			  struct map *out);

/* Those that could reach the citing version through an attribution. */
void screen_attribution(struct screen *sc, json_object *body, struct map *out);

/* Those that know the skill, have tainted it, or have one of its files. */
void screen_lineage(struct screen *sc, const struct version *v,
		    struct map *out);

/* Those whose text the version could hold. It reads each content once. */
void screen_text(struct screen *sc, const struct version *v, struct map *out);

/* Do these files have no piece of any revoked text, not even a short line? */
bool screen_finds_nothing(struct screen *sc, const struct tree *files);

/*
 * Spares a check the files in which screen_text() has found nothing of its
 * revocation. The screen must cover that revocation's latest pass.
 */
void screen_rule_out(const struct screen *sc, const struct version *v,
		     struct revoke_check *c);

#endif
