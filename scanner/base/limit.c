#include "scanner/base/limit.h"

/* In the order of the bits. */
static const struct {
	const char *name, *message;
} limits[] = {
	{ "diff", "too much was rearranged to find the shortest diff, so "
		  "unchanged lines may count as removed and added" },
	{ "changed-lines",
	  "too many lines changed to compare them all, so lines that were "
	  "moved or edited may have lost their origins" },
	{ "line-map", "its lines have too many different histories to keep, "
		      "so some lost their origins" },
	{ "call-time",
	  "a call on its path had had no result for over 10 minutes, so it "
	  "was not taken for the writer" },
	{ "calls", "over 256 calls named one of its paths, and the oldest "
		   "were not considered as the writer" },
	{ "command", "a call that was too large to read whole was running, so "
		     "a writer or a source may be missing" },
	{ "call-sources",
	  "text came from a call of which not every source is known, so "
	  "origins may be missing" },
	{ "added-text", "only its first 1 MiB of added text was looked at" },
	{ "origins", "a line matched over 8 sources, and only the best are "
		     "its origins" },
	{ "source-text",
	  "a line may come from past the first 1 MiB of another skill's "
	  "file, and is not followed there" },
	{ "lookups", "only a part of its text was looked up in the whole "
		     "store, so hidden origins may be missing" },
	{ "hash-only",
	  "only its hash is kept, so it may hold anything that its "
	  "writer had read" },
	{ "relays", "its text came through more plans, notes and subagents "
		    "than were followed" },
};

_Static_assert(1 << LEN(limits) == LIMIT_END, "each limit needs its words");

const char *limit_name(enum limit limit)
{
	return limits[__builtin_ctz(limit)].name;
}

const char *limit_message(enum limit limit)
{
	return limits[__builtin_ctz(limit)].message;
}

void limits_encode(json_object *body, unsigned set)
{
	json_object *names = set ? json_set_array(body, "limits") : NULL;

	EACH_LIMIT (limit, set)
		json_add(names, json_object_new_string(limit_name(limit)));
}

unsigned limits_decode(json_object *body)
{
	unsigned set = 0;

	JSON_EACH (name, json_get(body, "limits"))
		for (size_t i = 0; i < LEN(limits); i++)
			if (json_is(name.v, "", limits[i].name))
				set |= 1U << i;
	return set;
}
