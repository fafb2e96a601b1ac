/* The most notable new thing that a pull or an update reaches or runs. */
#ifndef NOTICE_HIGHLIGHT_H
#define NOTICE_HIGHLIGHT_H

#include "agent/notice/recent.h"
#include "scanner/rule/traits.h"

/* Start from the composer and zeros. One notice searches only for a moment. */
struct highlighter {
	const struct composer *composer;
	struct trait_rules rules;
	bool loaded, failed;
	int64_t deadline; /* on the steady clock, once the rules are loaded */
};

/*
 * Each adds a clause such as "; new host x.example", which is untrusted text.
 * It adds nothing if there is no such thing, or no time to find it.
 */
void highlight_update(struct buf *out, struct highlighter *h,
		      const struct update *u);
void highlight_items(struct buf *out, struct highlighter *h,
		     const struct recent_items *items);

void highlighter_release(struct highlighter *h);

#endif
