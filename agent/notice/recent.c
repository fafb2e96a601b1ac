#include "agent/notice/recent.h"

#include "agent/notice/moves.h"
#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/git/head_log.h"
#include "scanner/git/repository.h"

/* Of skills, and again of other items. */
#define VERSIONS_MAX 2000

/* A record that comes so long after a skill's files did not install it. */
#define RECORD_LAG DAY

/* What has become of a version: the values of `fates`. */
enum { FATE_OPEN = 1, FATE_TOLD, FATE_SWITCHED };

struct sorting {
	struct recent_changes *out;
	const struct composer *c;
	struct store *store;
	struct versions versions; /* that are new here, oldest first */
	struct map fates;	  /* by the seq of each of them */
	struct tenures tenures;
	struct move_cache moves;
};

static uint64_t fate_of(const struct sorting *s, const struct version *v)
{
	return v->seq ? map_get(&s->fates, (uint64_t)v->seq) : 0;
}

static void set_fate(struct sorting *s, const struct version *v, uint64_t fate)
{
	if (v->seq)
		*map_at(&s->fates, (uint64_t)v->seq) = fate;
}

/* Extends the item's change to this version, or else begins one with it. */
static void items_add(struct recent_items *items, struct store *s,
		      const struct version *v)
{
	struct recent_item *item = NULL;

	EACH (it, *items)
		if (it->to.skill == v->skill)
			item = it;
	if (!item) {
		PUSH(*items, (struct recent_item){ 0 });
		item = &items->v[items->n - 1];
		if (version_parent(s, v, &item->from) &&
		    item->from.change == CHANGE_REMOVED) {
			version_release(&item->from);
			item->from = (struct version){ 0 };
		}
	}
	version_release(&item->to);
	version_at_seq(s, v->seq, &item->to);
}

static void item_release(struct recent_item *item)
{
	version_release(&item->from);
	version_release(&item->to);
}

static void items_release(struct recent_items *items)
{
	EACH (item, *items)
		item_release(item);
	free(items->v);
}

/* Drops what came and went, or was changed and changed back. */
static void items_drop_undone(struct recent_items *items)
{
	size_t n = 0;

	EACH (item, *items)
		if (item->from.skill
			    ? digest_eq(&item->from.tree, &item->to.tree) &&
				      str_eq(item->from.name, item->to.name)
			    : item->to.change == CHANGE_REMOVED)
			item_release(item);
		else
			items->v[n++] = *item;
	items->n = n;
}

static struct recent_items *group_at(struct recent_groups *groups,
				     const char *place)
{
	EACH (g, *groups)
		if (str_eq(g->place, place))
			return &g->items;
	PUSH(*groups, (struct recent_group){ .place = xstrdup(place) });
	return &groups->v[groups->n - 1].items;
}

static void groups_release(struct recent_groups *groups)
{
	EACH (g, *groups) {
		free(g->place);
		items_release(&g->items);
	}
	free(groups->v);
}

/* What was there already, or what skilltrail or the harness wrote, is not. */
static bool may_be_news(const struct composer *c, const struct version *v)
{
	return v->change != CHANGE_FOUND && !v->operation &&
	       v->kind != KIND_MEMORY && scope_has(c->scope, v) &&
	       !scope_is_bundled(c->scope, v->path);
}

static int by_seq(const void *a, const void *b)
{
	return COMPARE(((const struct version *)a)->seq,
		       ((const struct version *)b)->seq);
}

static void list_versions(struct sorting *s)
{
	const struct composer *c = s->c;
	int64_t since = MIN(c->since, c->since_here);
	struct versions all = { 0 };

	versions_after(s->store, since, true, VERSIONS_MAX, &all);
	versions_after(s->store, since, false, VERSIONS_MAX, &all);
	SORT(all, by_seq);
	EACH (v, all) {
		if (v->seq > composer_since(c, v->path) && may_be_news(c, v)) {
			set_fate(s, v, FATE_OPEN);
			PUSH(s->versions, *v);
		} else {
			version_release(v);
		}
	}
	free(all.v);
}

/* A clone in a folder of skills is updated by checking out a release, too. */
static bool is_installed_clone(const struct version *v)
{
	const char *below = v->kind == KIND_SKILL && v->root && v->work_tree
				    ? path_below(v->work_tree, v->root)
				    : NULL;

	return below && *below;
}

static void sort_by_git(struct sorting *s, const struct version *v)
{
	enum moved_by by;

	/* A plugin's new folder is a checkout, but none of git's. */
	if (v->checkout) {
		if (v->work_tree || v->change == CHANGE_REMOVED)
			set_fate(s, v, FATE_SWITCHED);
		return;
	}
	by = version_moved_by(&s->moves, s->store, v);
	if (by == MOVED_BY_PULL ||
	    (by == MOVED_BY_SWITCH && is_installed_clone(v))) {
		items_add(group_at(&s->out->pulls, v->work_tree), s->store, v);
		set_fate(s, v, FATE_TOLD);
	} else if (by == MOVED_BY_SWITCH) {
		set_fate(s, v, FATE_SWITCHED);
	}
}

static void sort_replacement(struct sorting *s, const struct version *v)
{
	const struct pack *pack = pack_of(&s->tenures, v->skill, v->number);

	if (fate_of(s, v) != FATE_OPEN ||
	    !pack_replaced(&s->tenures, v->skill, v->number))
		return;
	items_add(group_at(&s->out->replaced, pack ? pack_origin(pack) : ""),
		  s->store, v);
	set_fate(s, v, FATE_TOLD);
}

/* Did this revision bring one of the new versions? Files may lag the record. */
static bool brings_new_version(const struct sorting *s,
			       const struct pack *revision,
			       const struct pack *earlier)
{
	EACH (v, s->versions) {
		const struct pack_member *m =
			pack_member_of(revision, v->skill);
		const struct pack_member *old =
			m && earlier ? pack_member_of(earlier, v->skill) : NULL;

		if (m && m->version == v->number &&
		    (!old || old->version != m->version))
			return true;
	}
	return false;
}

/* Were its skills there before anyone looked, or long before the record? */
static bool was_found(struct store *s, const struct pack *first)
{
	bool found = true;

	for (size_t i = 0; found && i < first->members.n; i++) {
		struct version v;

		found = !member_version(s, &first->members.v[i], &v) ||
			v.change == CHANGE_FOUND ||
			v.time < first->time - RECORD_LAG;
		version_release(&v);
	}
	return found;
}

/* Is this part of an update for the pack's line to tell? */
static bool claim(struct sorting *s, const struct updated_skill *skill)
{
	struct version latest = { 0 };
	const struct version *v = &skill->to;
	bool news;

	if (!v->skill && version_latest(s->store, skill->from.skill, &latest))
		v = &latest;
	news = skill->change != SKILL_SAME && skill->change != SKILL_REPLACED &&
	       fate_of(s, v) != FATE_TOLD &&
	       !(fate_of(s, v) == FATE_SWITCHED && skill->to.skill);
	if (fate_of(s, v) == FATE_OPEN)
		set_fate(s, v, FATE_TOLD);
	version_release(&latest);
	return news;
}

/* A repository that grew here, as a project or dotfiles do, is not installed.
 */
static bool was_cloned_to_install(struct store *s, const struct pack *first)
{
	struct buf log = { 0 };
	struct version v = { 0 };
	bool cloned;

	head_log_read(&log, first->place);
	cloned = first->members.n && member_version(s, first->members.v, &v) &&
		 (is_installed_clone(&v) ||
		  !path_below(v.logical_path, first->place)) &&
		 first->revision &&
		 head_log_cloned(buf_span(&log), first->revision);
	version_release(&v);
	buf_release(&log);
	return cloned;
}

/* How many of an install's revisions are no news. */
static size_t count_told(struct sorting *s, const struct packs *revisions,
			 int64_t since)
{
	const struct pack *all = revisions->v;
	size_t told = 0;

	while (told < revisions->n && all[told].seq <= since)
		told++;
	if (told && brings_new_version(s, &all[told - 1],
				       told > 1 ? &all[told - 2] : NULL))
		told--;
	if (!told && revisions->n && was_found(s->store, all))
		told++;
	/* A repository's later revisions are pulls, commits and switches. */
	if (told < revisions->n && !all->record &&
	    (told || !was_cloned_to_install(s->store, all)))
		told = revisions->n;
	return told;
}

static void sort_update(struct sorting *s, const struct pack *latest)
{
	const char *place = latest->record ? latest->record : latest->place;
	int64_t since = composer_since(s->c, place);
	struct recent_update u = { 0 };
	bool news = false, loads = false;
	size_t told;

	if (latest->gone || latest->worktree || latest->seq <= since)
		return;
	pack_revisions(s->store, latest->install, &u.revisions);
	told = count_told(s, &u.revisions, since);
	if (told < u.revisions.n)
		update_init(&u.update, s->store,
			    told ? &u.revisions.v[told - 1] : NULL,
			    &u.revisions.v[u.revisions.n - 1]);
	EACH (skill, u.update.skills) {
		news |= claim(s, skill);
		loads = loads || scope_has(s->c->scope, updated_version(skill));
	}
	/* A plugin's hooks may have changed, though none of its items has. */
	loads = loads || (latest->folder && !latest->members.n &&
			  scope_has_path(s->c->scope, latest->folder));
	news |= latest->folder && u.update.to &&
		u.update.counts[SKILL_SAME] == u.update.skills.n;
	if (news && loads) {
		PUSH(s->out->updates, u);
		return;
	}
	update_release(&u.update);
	packs_release(&u.revisions);
}

static bool git_has(struct store *s, const struct version *v)
{
	struct git_layout git;
	struct file_text text;
	bool has;

	if (!v->work_tree || !git_layout_around(v->work_tree, &git))
		return false;
	version_read_main(s, v, &text);
	has = git_has_content(git.common, buf_span(&text.bytes));
	file_text_release(&text);
	git_layout_release(&git);
	return has;
}

/* Has a skill gone that neither git nor an installer can bring back? */
static bool is_lost(struct sorting *s, const struct version *removal)
{
	struct version latest, last = { 0 };
	char *main = version_main_path(removal);
	struct stat st;
	bool lost;

	version_latest(s->store, removal->skill, &latest);
	lost = removal->kind == KIND_SKILL && latest.seq == removal->seq &&
	       file_stat(main, &st) < 0 &&
	       version_previous(s->store, removal, &last);
	if (lost) {
		const struct pack *pack =
			pack_of(&s->tenures, last.skill, last.number);

		lost = !(pack &&
			 (pack->record || pack_member_of(pack, last.skill))) &&
		       !is_installed_clone(&last) && !git_has(s->store, &last);
	}
	version_release(&latest);
	version_release(&last);
	free(main);
	return lost;
}

/* A change to an item that has gone since no longer matters. */
static void add_written(struct sorting *s, const struct version *v)
{
	struct version latest;

	if (version_latest(s->store, v->skill, &latest) &&
	    (latest.change != CHANGE_REMOVED || latest.seq == v->seq))
		items_add(&s->out->written, s->store, v);
	version_release(&latest);
}

static void sort_rest(struct sorting *s, const struct version *v)
{
	if (fate_of(s, v) != FATE_OPEN || v->checkout)
		return;
	if (v->change == CHANGE_REMOVED && is_lost(s, v))
		items_add(&s->out->removed, s->store, v);
	else if (version_is_by_session(s->store, v))
		add_written(s, v);
}

/* Was the version a pull's or an installer's, which is told in its own line? */
static bool has_arrived(struct sorting *s, const struct version *v)
{
	const struct pack *pack = pack_of(&s->tenures, v->skill, v->number);
	const struct pack_member *m =
		pack && pack->record ? pack_member_of(pack, v->skill) : NULL;

	return (m && m->version == v->number) ||
	       version_moved_by(&s->moves, s->store, v) != MOVED_BY_NOTHING;
}

/* A transcript may be read after the notice that had the version. */
static void sort_late(struct sorting *s, const struct version_ids *ids,
		      int64_t since)
{
	for (size_t i = ids->n; i--;) {
		struct version v;

		if (version_get(s->store, ids->v[i].skill, ids->v[i].version,
				&v) &&
		    since == composer_since(s->c, v.path) && !v.checkout &&
		    v.change != CHANGE_REMOVED && may_be_news(s->c, &v) &&
		    !has_arrived(s, &v))
			add_written(s, &v);
		version_release(&v);
	}
}

static void sort(struct sorting *s, const struct version_ids late[2])
{
	EACH (v, s->versions)
		sort_by_git(s, v);
	EACH (v, s->versions)
		sort_replacement(s, v);
	EACH (pack, s->out->packs)
		sort_update(s, pack);
	sort_late(s, &late[0], s->c->since);
	sort_late(s, &late[1], s->c->since_here);
	EACH (v, s->versions)
		sort_rest(s, v);
	items_drop_undone(&s->out->written);
	EACH (g, s->out->pulls) {
		items_drop_undone(&g->items);
		/* The line of a new clone tells of it as it is now. */
		EACH (u, s->out->updates)
			if (!u->update.to->record &&
			    str_eq(u->update.to->place, g->place)) {
				items_release(&g->items);
				g->items = (struct recent_items){ 0 };
			}
	}
}

void recent_get(struct recent_changes *out, const struct composer *c)
{
	struct sorting s = { out, c, .store = c->store };
	struct version_ids late[2] = { 0 };

	*out = (struct recent_changes){ 0 };
	list_versions(&s);
	versions_attributed_late(s.store, c->since, VERSIONS_MAX, &late[0]);
	if (c->since_here != c->since)
		versions_attributed_late(s.store, c->since_here, VERSIONS_MAX,
					 &late[1]);
	if (s.versions.n || late[0].n || late[1].n ||
	    packs_last_seq(s.store) > MIN(c->since, c->since_here)) {
		packs_latest(s.store, &out->packs);
		tenures_get(s.store, &s.tenures);
		sort(&s, late);
	}
	free(late[0].v);
	free(late[1].v);
	versions_release(&s.versions);
	map_release(&s.fates);
	tenures_release(&s.tenures);
	move_cache_release(&s.moves);
}

void recent_release(struct recent_changes *r)
{
	groups_release(&r->pulls);
	groups_release(&r->replaced);
	EACH (u, r->updates) {
		update_release(&u->update);
		packs_release(&u->revisions);
	}
	free(r->updates.v);
	items_release(&r->written);
	items_release(&r->removed);
	packs_release(&r->packs);
}
