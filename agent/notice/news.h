/*
 * The findings that a harness has not been told of. Versions wait in its told
 * file until they have been attributed and there was time to judge them.
 */
#ifndef NOTICE_NEWS_H
#define NOTICE_NEWS_H

#include "agent/config/settings.h"
#include "agent/store/store.h"
#include "scanner/base/json.h"

struct news {
	const struct settings *settings;
	struct store *store;
	const char *harness;

	json_object *list; /* of {skill, rule, level}, which may repeat */
	int64_t count;	   /* of findings */
	bool unexamined;   /* some part can never be judged */
	bool unattributed; /* some versions still await their origins */
	bool late;	   /* news_prepare() has work to do */
};

void news_init(struct news *n, const struct settings *settings, struct store *s,
	       const char *harness);
void news_release(struct news *n);

/* Judges until a steady time, and makes `told` what it is once this is told. */
int news_take(struct news *n, json_object *told, int64_t deadline);

/* Judges all that waits, however long it takes, for news_take() to find. */
void news_prepare(struct news *n);

#endif
