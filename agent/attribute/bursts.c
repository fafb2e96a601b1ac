#include "agent/attribute/bursts.h"

#include "agent/store/version.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"

/* Two skills that change together may be an original and a copy of it. */
#define BURST_SKILLS 3

/* A session may also note its work in an instruction file, and in memory. */
#define BURST_ITEMS 8

/* The longest wait for the next skill, and for the next in one folder. */
#define BURST_WAIT SECOND
#define FOLDER_WAIT (10 * SECOND)

void bursts_init(struct bursts *b, struct store *s)
{
	*b = (struct bursts){ .seen = chain_head(s).seq };
}

void bursts_release(struct bursts *b)
{
	map_release(&b->skills);
	free(b->firsts.v);
	free(b->folder);
}

void bursts_pause(struct bursts *b)
{
	b->paused = true;
}

void bursts_end(struct bursts *b)
{
	bursts_release(b);
	*b = (struct bursts){ .seen = b->seen };
}

static void add_version(struct bursts *b, struct store *s,
			const struct version *v, int64_t now)
{
	const char *below = v->change == CHANGE_CREATED && v->kind == KIND_SKILL
				    ? path_below(v->logical_path, v->root)
				    : NULL;
	/* The folder directly in the root that is the skill, or holds it. */
	char *folder = below ? xformat("%s/%.*s", v->root,
				       (int)strcspn(below, "/"), below)
			     : NULL;
	bool one_folder = folder && str_eq(folder, b->folder) &&
			  now - b->joined <= FOLDER_WAIT;

	if (!one_folder && (b->paused || now - b->joined > BURST_WAIT))
		bursts_end(b);
	b->paused = false;
	if (folder)
		str_set(&b->folder, folder);
	free(folder);

	b->run = (struct burst){ b->run.first ? b->run.first : v->seq, v->seq };
	if (!(*map_at(&b->skills, (uint64_t)v->skill))++) {
		b->joined = now;
		b->skill_count += v->kind == KIND_SKILL;
		PUSH(b->firsts, v->seq);
	}
	b->stored |= b->skill_count >= (one_folder ? 2 : BURST_SKILLS) ||
		     b->skills.n >= BURST_ITEMS;
	if (!b->stored)
		return;
	/* Reviews from before the run was known as a burst are repeated. */
	EACH (seq, b->firsts)
		review_add(s, *seq);
	b->firsts.n = 0;
	burst_put(s, b->run);
}

static bool collect(void *list, const struct entry *e)
{
	struct versions *versions = list;
	struct version v;

	if (version_from_entry(&v, e) && v.change != CHANGE_FOUND && v.added &&
	    !v.checkout)
		PUSH(*versions, v);
	else
		version_release(&v);
	return true;
}

void bursts_update(struct bursts *b, struct store *s, int64_t now)
{
	struct versions new = { 0 };

	chain_each(s, b->seen, collect, &new);
	b->seen = chain_head(s).seq;
	EACH (v, new)
		add_version(b, s, v, now);
	versions_release(&new);
}
