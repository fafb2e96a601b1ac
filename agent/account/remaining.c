#include "agent/account/remaining.h"

#include <errno.h>

#include "agent/account/account.h"
#include "agent/revoke/resolve.h"
#include "agent/revoke/unrecorded.h"
#include "agent/revoke/wait_reason.h"
#include "agent/store/set_aside.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/git/layout.h"
#include "scanner/reach/loaders.h"
#include "scanner/tree/target.h"

#define NOT_BY_API "a link leads to it, and the API searches no such file"

struct remaining_search {
	struct remaining *out;
	const struct account_basis *basis;
	struct profiles profiles;
	struct ignore ignore;
	struct loaders loaders;
	struct table affected; /* by the skill's number */
	struct table targets;  /* of links, that have been searched */
	int64_t searched;      /* `affected` covers the versions before this */
};

void remaining_add_unseen(struct remaining *r, const char *path,
			  const char *reason)
{
	EACH (place, r->unseen)
		if (str_eq(place->path, path))
			return;
	PUSH(r->unseen,
	     (struct unseen_place){ xstrdup(path), xstrdup(reason) });
}

static PRINTF(5, 6) void add_holder(struct remaining *r,
				    const struct loaded_item *item,
				    const char *path, const char *cause,
				    const char *fmt, ...)
{
	struct remaining_item holder = { .path = xstrdup(path),
					 .kind = item->kind,
					 .cause = xstrdup(cause) };
	struct buf reason = { 0 };
	va_list ap;

	va_start(ap, fmt);
	buf_vaddf(&reason, fmt, ap);
	va_end(ap);
	if (item->imported)
		buf_adds(&reason, "; another file imports it");
	holder.reason = buf_detach(&reason);
	loaded_item_harnesses(item, &holder.harnesses);
	PUSH(r->holders, holder);
}

/* The last part that the pass has for a skill, or NULL. */
static const struct part *part_of(const struct revoke_pass *pass, int64_t skill)
{
	const struct part *last = NULL;

	for (enum revoke_stage i = 0; pass && i < STAGES; i++)
		EACH (part, pass->plans[i].op.parts)
			if (part->skill == skill && !part->undoes)
				last = part;
	return last;
}

/* A skill that cannot be moved is out of service once it loses its links. */
static bool would_leave(const struct revoke_pass *pass, int64_t skill)
{
	const struct part *part = part_of(pass, skill);

	return part && pass->preview && part->steps.n &&
	       (!part->fault || part->kind == KIND_SKILL);
}

/* Says how the revocation's latest operation on the item ended, if any did. */
static void add_refused(struct remaining_search *s,
			const struct loaded_item *item, int64_t skill)
{
	const struct account_basis *b = s->basis;
	const struct part *part = part_of(b->pass, skill);
	struct operations operations = { 0 };
	struct version latest = { 0 };
	char *held = NULL;

	if (!b->pass && version_latest(b->store, skill, &latest))
		held = wait_reason_get(b->store, &latest);
	if (!b->pass)
		operations_since(b->store, b->r->id, &operations);
	EACH (op, operations)
		EACH (each, op->parts)
			if (op->revocation == b->r->id && each->skill == skill)
				part = each->undoes ? NULL : each;
	if (held)
		add_holder(s->out, item, item->path, "held", "%s", held);
	else if (part && part_failure(part))
		add_holder(s->out, item, item->path, "failed", "%s",
			   part_failure(part));
	else if (part && part->steps.n)
		add_holder(s->out, item, item->path, "returned",
			   b->pass ? "it came back at once"
				   : "it has come back since it was taken out");
	else
		add_holder(s->out, item, item->path, "new",
			   "it came into use after the last search");
	free(held);
	version_release(&latest);
	operations_release(&operations);
}

/* Returns false for a holder that a waiver keeps in service. */
static bool judge(struct remaining_search *s, const struct loaded_item *item,
		  int64_t skill, const struct taint *t)
{
	const struct revocation *r = s->basis->r;
	struct resolution now;
	struct waiver w;

	waiver_covering(s->basis->store, skill, &w);
	now = resolve_taint(r, t, &w);
	waiver_release(&w);
	if (now.state == RESOLVE_UNKNOWN)
		remaining_add_unseen(
			s->out, item->path,
			"the evidence to check it by is damaged or lost");
	else if (now.state == RESOLVE_UNRESOLVED)
		strings_add(&s->out->undecided, item->path);
	else if (now.state == RESOLVE_CLEAR || resolution_is_accepted(&now))
		return true;
	else if (r->undone)
		add_holder(s->out, item, item->path, "undone",
			   "the revocation was undone");
	else if (r->mode == MODE_FORENSIC)
		add_holder(s->out, item, item->path, "forensic",
			   "the forensic mode takes nothing out");
	else if (now.state == RESOLVE_WAIVED)
		add_holder(s->out, item, item->path, "waived",
			   "it is waived until %s",
			   clock_local(now.expires, "%Y-%m-%d %H:%M").s);
	else if (now.expires)
		add_holder(s->out, item, item->path, "expired",
			   "its waiver has expired");
	else
		add_refused(s, item, skill);
	return now.state != RESOLVE_WAIVED;
}

/* The record has only the hash of a link's target, so no pass searches it. */
static void search_target(struct remaining_search *s,
			  const struct loaded_item *item, const char *link)
{
	struct revoke_check *c = s->basis->check;
	char *real = path_real(link);
	struct link_target target;

	target_list(&target, &s->ignore, real);
	EACH (part, target.parts) {
		struct unrecorded_item file;

		if (!S_ISREG(part->mode) ||
		    table_get_nearest(&s->loaders.by_path, part->path) ||
		    !table_add(&s->targets, span_of(part->path)))
			continue;
		/* Asking for text after text would spell the file out. */
		if (s->basis->confined && revoke_check_is_containing(c)) {
			remaining_add_unseen(s->out, part->path, NOT_BY_API);
			continue;
		}
		if (unrecorded_read(&file, c, &s->ignore, KIND_RULE,
				    part->path) < 0)
			remaining_add_unseen(s->out, part->path,
					     strerror(errno));
		else if (taint_best_match(&file.taint).ground != GROUND_NONE)
			add_holder(s->out, item, part->path, "linked",
				   "the link '%s' leads to it, and no file "
				   "outside a skill is changed",
				   link);
		unrecorded_item_release(&file);
	}
	target_release(&target);
	free(real);
}

static void search_links(struct remaining_search *s,
			 const struct loaded_item *item,
			 const struct tree *tree)
{
	EACH (f, *tree)
		if (f->type == TREE_LINK && item->kind == KIND_SKILL) {
			char *link = path_join(item->path, f->path);

			search_target(s, item, link);
			free(link);
		}
}

/* For an item that is as the record has it. The search need not be repeated. */
static bool judge_recorded(struct remaining_search *s,
			   const struct loaded_item *item,
			   const struct version *v)
{
	const struct affected_skill *known =
		table_get(&s->affected, KEY(v->skill));
	struct taint t;

	if (known && known->latest.seq == v->seq) {
		/* Its text is hidden from the record, and so from a taint. */
		if (known->outcome == SKILL_NOT_BLOCKED &&
		    taint_best_match(&known->taint).ground == GROUND_NONE) {
			add_holder(s->out, item, item->path, "failed",
				   "the record does not hold its text; edit "
				   "it yourself");
			return true;
		}
		t = known->taint;
	} else if (!known && v->seq < s->searched) {
		return true;
	} else {
		t = revoke_check_taint(s->basis->check, v, true);
	}
	return judge(s, item, v->skill, &t);
}

static void examine(struct remaining_search *s, const struct loaded_item *item)
{
	const struct account_basis *b = s->basis;
	struct unrecorded_item disk;

	/* Reading it has killed a process before. */
	if (set_aside_has_path(b->store, WORK_SKILL, item->path))
		return;
	if (unrecorded_read(&disk, b->check, &s->ignore, item->kind,
			    item->path) < 0) {
		if (errno != ENOENT && errno != ENOTDIR)
			remaining_add_unseen(s->out, item->path,
					     strerror(errno));
	} else if (!would_leave(b->pass, disk.latest.skill)) {
		if (disk.recorded
			    ? judge_recorded(s, item, &disk.latest)
			    : judge(s, item, disk.latest.skill, &disk.taint))
			search_links(s, item, &disk.tree);
		if (disk.partial)
			remaining_add_unseen(
				s->out, item->path,
				"it has over 10,000 files or 32 levels, or "
				"a part cannot be read");
	}
	unrecorded_item_release(&disk);
}

/* A work tree may have been added since the last sync. */
static void add_work_trees(struct strings *projects)
{
	struct table known = { 0 }, done = { 0 };

	EACH (dir, *projects)
		table_add(&known, span_of(*dir));
	for (size_t i = 0, n = projects->n; i < n; i++) {
		struct strings tops = { 0 };
		struct git_layout l;
		const char *within;
		char *key;

		if (!git_layout_around(projects->v[i], &l))
			continue;
		within = path_below(projects->v[i], l.top);
		key = within ? xformat("%s//%s", l.common, within) : NULL;
		if (key && table_add(&done, span_of(key)))
			git_layout_work_trees(l.common, &tops);
		EACH (top, tops) {
			char *dir = path_join(*top, within);

			if (table_add(&known, span_of(dir)))
				strings_add(projects, dir);
			free(dir);
		}
		free(key);
		strings_release(&tops);
		git_layout_release(&l);
	}
	table_release(&known, NULL);
	table_release(&done, NULL);
}

/* An item on record may be in a place that no harness is now known to search.
 */
static void find_items(struct remaining_search *s)
{
	const struct settings *settings = s->basis->settings;
	struct strings projects = { 0 }, roots = { 0 };
	struct store *store = s->basis->store;
	struct versions all = { 0 };

	projects_get(store, NEVER, &projects);
	add_work_trees(&projects);
	roots_get(store, &roots);
	EACH (root, settings->roots)
		strings_add_once(&roots, *root);
	loaders_find(&s->loaders, &s->profiles, &s->ignore, &projects, &roots,
		     (int)settings->depth);
	versions_latest(store, &all);
	EACH (v, all)
		if (v->change != CHANGE_REMOVED)
			loaders_add(&s->loaders, v->path, v->kind)->kind =
				v->kind;
	versions_release(&all);
	strings_release(&roots);
	strings_release(&projects);
}

static void add_blind_spots(struct remaining_search *s)
{
	struct coverage_notes notes = { 0 };

	EACH (place, s->loaders.unread)
		remaining_add_unseen(s->out, place->path, place->cause);
	set_aside_coverage(s->basis->store, &notes);
	EACH (note, notes)
		remaining_add_unseen(s->out, note->path, note->detail);
	coverage_release(&notes);
}

/* Versions may have been recorded while a pass was acting on its search. */
static int64_t searched_before(const struct account_basis *b)
{
	struct revocations passes = { 0 };
	int64_t seq;

	if (!b->pass || b->pass->preview)
		return INT64_MAX;
	revocation_passes(b->store, b->r->id, &passes);
	seq = passes.n ? passes.v[passes.n - 1].pass : 0;
	revocations_release(&passes);
	return seq;
}

static int by_path(const void *pa, const void *pb)
{
	const struct remaining_item *a = pa, *b = pb;

	return strcmp(a->path, b->path);
}

void remaining_find(struct remaining *out, const struct account_basis *basis)
{
	struct remaining_search s = { .out = out,
				      .basis = basis,
				      .searched = searched_before(basis) };
	const char *rules = basis->settings->rules_dir;
	struct error pending = error_take();

	EACH (skill, *basis->affected)
		table_put(&s.affected, KEY(skill->latest.skill), skill);
	if (profiles_load(&s.profiles, rules) < 0 ||
	    ignore_load(&s.ignore, rules) < 0) {
		char *cause = error_take_message();

		remaining_add_unseen(out, rules, cause);
		free(cause);
	} else {
		find_items(&s);
		EACH (item, s.loaders.items)
			examine(&s, *item);
		add_blind_spots(&s);
	}
	SORT(out->holders, by_path);
	strings_sort(&out->undecided);
	if (pending.kind)
		error_raise(&pending);
	error_release(&pending);
	table_release(&s.affected, NULL);
	table_release(&s.targets, NULL);
	loaders_release(&s.loaders);
	ignore_release(&s.ignore);
	profiles_release(&s.profiles);
}

void remaining_release(struct remaining *r)
{
	EACH (holder, r->holders) {
		free(holder->path);
		free(holder->cause);
		free(holder->reason);
		strings_release(&holder->harnesses);
	}
	EACH (place, r->unseen) {
		free(place->path);
		free(place->reason);
	}
	free(r->holders.v);
	free(r->unseen.v);
	strings_release(&r->undecided);
	*r = (struct remaining){ 0 };
}

void remaining_encode(json_object *o, const struct remaining *r)
{
	json_object *list = json_set_array(o, "remaining"), *item;

	EACH (holder, r->holders) {
		item = json_add_object(list);
		json_set_str(item, "path", holder->path);
		json_set_str(item, "kind", item_kind_name(holder->kind));
		json_set_str(item, "cause", holder->cause);
		json_set_str(item, "reason", holder->reason);
		json_set_strings(item, "harnesses", &holder->harnesses);
	}
	list = json_set_array(o, "unseen");
	EACH (place, r->unseen) {
		item = json_add_object(list);
		json_set_str(item, "path", place->path);
		json_set_str(item, "reason", place->reason);
	}
	json_set_strings(o, "undecided", &r->undecided);
}

void remaining_decode(struct remaining *r, json_object *o)
{
	JSON_EACH (it, json_get(o, "remaining")) {
		struct remaining_item holder = {
			.path = span_dup(json_text(it.v, "path")),
			.kind = item_kind_named(json_text(it.v, "kind").p),
			.cause = span_dup(json_text(it.v, "cause")),
			.reason = span_dup(json_text(it.v, "reason")),
		};

		if (holder.kind == KINDS)
			holder.kind = KIND_INSTRUCTIONS;
		JSON_EACH (name, json_get(it.v, "harnesses"))
			PUSH(holder.harnesses, span_dup(json_text(name.v, "")));
		PUSH(r->holders, holder);
	}
	JSON_EACH (it, json_get(o, "unseen"))
		PUSH(r->unseen, (struct unseen_place){
					span_dup(json_text(it.v, "path")),
					span_dup(json_text(it.v, "reason")) });
	JSON_EACH (it, json_get(o, "undecided"))
		PUSH(r->undecided, span_dup(json_text(it.v, "")));
}
