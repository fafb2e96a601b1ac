/*
 * The findings that a harness has not been shown yet. Versions wait in its
 * state file (shown.h) until they are attributed and there is time to judge
 * them.
 */
#ifndef NOTICE_NEWS_H
#define NOTICE_NEWS_H

#include "agent/config/settings.h"
#include "agent/store/store.h"
#include "scanner/base/json.h"
#include "scanner/tree/kind.h"

struct news_item {
	char *skill, *path, *rule;
	int64_t level;
	enum item_kind kind;
};

struct news {
	/* The same skill and rule may be listed more than once. */
	VEC(struct news_item) list;
	int64_t count;	   /* of findings */
	bool unexamined;   /* some part can never be judged */
	bool unattributed; /* some versions still await their origins */
	bool late;	   /* news_prepare() has work to do */
};

/*
 * Judges until a time on the steady clock, and updates `state` to what it must
 * be once the news has been shown. Release `out` even on failure.
 */
int news_take(struct news *out, const struct settings *settings,
	      struct store *s, const char *harness, json_object *state,
	      int64_t deadline);
void news_release(struct news *n);

/* Judges all that waits, with no deadline, and saves it for news_take(). */
void news_prepare(const struct settings *settings, struct store *s,
		  const char *harness);

#endif
