#include "agent/notice/recent.h"

#include "agent/store/label.h"
#include "agent/store/operation.h"

#define VERSIONS_MAX 2000

static void add_to_pack(struct recent_groups *groups, const struct pack *pack,
			const struct version *v)
{
	size_t i = 0;

	while (i < groups->n &&
	       (pack && groups->v[i].pack
			? !str_eq(groups->v[i].pack->key, pack->key)
			: groups->v[i].pack != pack))
		i++;
	if (i == groups->n)
		PUSH(*groups, (struct recent_group){ .pack = pack });
	PUSH(groups->v[i].skills, v);
}

/* The install whose latest update brought this version, or NULL. */
static const struct pack *updated_by(const struct recent_changes *r,
				     const struct version *v)
{
	EACH (pack, r->packs) {
		const struct pack_member *m =
			pack->number > 1 ? pack_member_of(pack, v->skill)
					 : NULL;

		if (m && m->version == v->number)
			return pack;
	}
	return NULL;
}

/* The install that dropped this skill in an update after `seq`, or NULL. */
static const struct pack *dropped_by(const struct recent_changes *r,
				     const struct version *removal, int64_t seq)
{
	const struct pack *was =
		pack_of(&r->tenures, removal->skill, removal->previous);

	EACH (pack, r->packs)
		if (was && pack->install == was->install && !pack->gone &&
		    pack->seq > seq && pack->number > was->number &&
		    !pack_member_of(pack, removal->skill))
			return pack;
	return NULL;
}

static void add_version(struct recent_changes *r, const struct version *v,
			int64_t seq)
{
	bool removed = v->change == CHANGE_REMOVED;
	const struct pack *pack =
		removed ? dropped_by(r, v, seq) : updated_by(r, v);
	/* At the first notice, every skill would count as new. */
	enum version_change least = seq < 0 ? CHANGE_MODIFIED : CHANGE_CREATED;

	/* A new copy that has a basis is a change to a skill that was known. */
	if (v->change < least && (!v->basis.skill || v->change == CHANGE_FOUND))
		return;
	if (pack)
		add_to_pack(&r->updated, pack, v);
	else if (removed)
		PUSH(r->removed.skills, v);
	else
		PUSH(r->changed.skills, v);
}

/*
 * People edit their instructions, and agents keep notes, all day. What is worth
 * telling is text from the web, or a session's change to anything but memory.
 */
static bool file_change_is_news(struct store *s, const struct version *v)
{
	struct attribution a;
	bool news;

	if (v->checkout || v->operation || v->change == CHANGE_FOUND)
		return false;
	attribution_get(s, v->skill, v->number, &a);
	news = a.writer.harness && v->kind != KIND_MEMORY;
	EACH (c, a.citations)
		news |= a.sources.v[c->source].kind == SOURCE_WEB && !c->hidden;
	attribution_release(&a);
	return news;
}

static void add_files(struct recent_changes *r, struct store *s, int64_t seq)
{
	struct map told = { 0 };

	EACH (v, r->file_versions) {
		const struct pack *pack = v->change == CHANGE_REMOVED
						  ? dropped_by(r, v, seq)
						  : updated_by(r, v);

		if (map_get(&told, (uint64_t)v->skill))
			continue;
		if (file_change_is_news(s, v))
			PUSH(r->files.skills, v);
		else if (pack && !v->checkout && v->change != CHANGE_FOUND)
			add_to_pack(&r->updated, pack, v);
		else
			continue;
		*map_at(&told, (uint64_t)v->skill) = 1;
	}
	map_release(&told);
}

/*
 * The user knows what `revoke` took, and what the watcher took is told apart.
 * `op` caches the last operation that was read.
 */
static bool is_quarantine(struct store *s, const struct version *v,
			  struct operation *op)
{
	if (v->change != CHANGE_REMOVED || !v->operation)
		return false;
	if (op->id != v->operation) {
		operation_release(op);
		operation_get(s, v->operation, op);
	}
	return op->revocation;
}

void recent_get(struct recent_changes *out, struct store *s, int64_t seq)
{
	struct map seen = { 0 };
	struct operation op = { 0 };

	*out = (struct recent_changes){ 0 };
	versions_after(s, seq, false, VERSIONS_MAX, &out->file_versions);
	versions_after(s, seq, true, VERSIONS_MAX, &out->versions);
	if (!out->versions.n && !out->file_versions.n)
		return;
	packs_latest(s, &out->packs);
	tenures_get(s, &out->tenures);
	add_files(out, s, seq);

	/* A replacement is told even if the skill has been edited since. */
	EACH (v, out->versions)
		if (pack_replaced(&out->tenures, v->skill, v->number) &&
		    !(*map_at(&seen, (uint64_t)v->skill))++)
			add_to_pack(&out->replaced,
				    pack_of(&out->tenures, v->skill, v->number),
				    v);
	EACH (v, out->versions) {
		bool quarantined = is_quarantine(s, v, &op);

		if ((quarantined || !v->checkout) &&
		    !(*map_at(&seen, (uint64_t)v->skill))++ && !quarantined)
			add_version(out, v, seq);
	}
	operation_release(&op);
	map_release(&seen);
}

void recent_pack_operand(struct buf *out, struct store *s,
			 const struct recent_changes *r,
			 const struct pack *pack)
{
	bool shared = *pack->name == '-';
	struct versions skills = { 0 };
	const char *word = pack->name;

	EACH (other, r->packs)
		shared |= other != pack && !other->gone && !other->worktree &&
			  str_eq(other->name, pack->name);
	if (shared)
		word = pack->folder ? pack->folder : pack_origin(pack);
	else
		versions_named(s, word, &skills);
	buf_adds(out, shared || skills.n ? "--pack " : "");
	label_word(out, word);
	versions_release(&skills);
}

static void groups_release(struct recent_groups *groups)
{
	EACH (group, *groups)
		free(group->skills.v);
	free(groups->v);
}

void recent_release(struct recent_changes *r)
{
	groups_release(&r->replaced);
	groups_release(&r->updated);
	free(r->changed.skills.v);
	free(r->removed.skills.v);
	free(r->files.skills.v);
	versions_release(&r->versions);
	versions_release(&r->file_versions);
	packs_release(&r->packs);
	tenures_release(&r->tenures);
}
