#include "agent/notice/findings.h"

#include "agent/notice/cached_finding.h"
#include "agent/notice/finding_cache.h"
#include "agent/notice/judging.h"
#include "agent/notice/moves.h"
#include "agent/store/copy.h"
#include "agent/store/label.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"
#include "scanner/text/excerpt.h"

/* Told ids that are kept though no item has them, as on other branches. */
#define ABSENT_MAX 2000
/* Added to the told level of those, so that they are news if they return. */
#define ABSENT_MARK 100
/* So many versions of an item are searched for a switch of branch. */
#define VERSIONS_TRIED 8
/* Of the findings from the first look, and of items that were not checked. */
#define PLACES_SHOWN 2
/* Bytes of a part of a line, so that the advice at its end is not cut off. */
#define PART_BYTES 100

/* The watcher will have judged so much in a moment. */
#define SOON_ITEMS 40
#define SOON_LINES 5000

/* An item that loads here. */
struct told_item {
	struct version version;
	json_object *result; /* borrowed from the cache */
};

/* Stands for all the findings with its id, and is the worst of them. */
struct open_finding {
	struct cached_finding finding;
	const struct version *item;
	size_t others; /* places that have it too */
	bool is_new;
};

struct telling {
	struct composer *composer;
	struct finding_cache cache;
	VEC(struct told_item) items;
	/* Of the items that load here and wait, as far as they were counted: */
	int64_t unchecked, unchecked_lines;
	VEC(struct open_finding) findings;
	/* From an id to the worst level at which it was told: old, and new. */
	json_object *before, *now;
	struct table standing; /* ids that some item still has */
	struct acknowledgements acknowledged;
	bool acknowledged_read;
	struct move_cache moves;
};

static bool is_new(const struct telling *t, const struct cached_finding *f)
{
	json_object *told = json_member(t->before, f->id);

	return !told || json_int(told, "") > f->level;
}

static bool is_due(struct telling *t, const struct cached_finding *f)
{
	if (f->level != LEVEL_ERROR && !is_new(t, f))
		return false;
	if (!t->acknowledged_read)
		acknowledgements_get(t->composer->store, &t->acknowledged);
	t->acknowledged_read = true;
	return !cached_finding_is_acknowledged(f, &t->acknowledged);
}

/* It changes if more or less of the item is left out. */
static struct digest_text unexamined_id(struct store *s, int64_t skill,
					json_object *result)
{
	char *what = xformat("unexamined %lld %lld %lld",
			     (long long)copy_item(s, skill),
			     (long long)json_int(result, "unexamined"),
			     (long long)json_int(result, "partial"));
	struct digest_text id = shown_key(what);

	free(what);
	return id;
}

/* On most days no item has, and then none needs to be looked up. */
static bool has_news(struct telling *t, const struct cached_item *item)
{
	bool has = false;

	JSON_EACH (it, json_get(item->result, "findings")) {
		struct cached_finding f;

		if (cached_finding_decode(&f, it.v, it.i)) {
			table_add(&t->standing, span_of(f.id));
			has = has || is_due(t, &f);
		}
	}
	if (json_int(item->result, "unexamined")) {
		struct digest_text id = unexamined_id(
			t->composer->store, item->skill, item->result);

		table_add(&t->standing, span_of(id.s));
		has |= !json_member(t->before, id.s);
	}
	return has;
}

/* To learn that an item does not load here takes a walk, so that is kept. */
static bool read_if_loaded(struct telling *t, int64_t skill, struct version *v)
{
	enum { UNKNOWN, LOADS, DOES_NOT };
	struct composer *c = t->composer;
	uint64_t unkept = UNKNOWN;
	uint64_t *known =
		c->loads ? map_at(c->loads, (uint64_t)skill) : &unkept;

	if (*known == DOES_NOT ||
	    !finding_cache_version(&t->cache, c->store, skill, v))
		return false;
	if (*known == UNKNOWN)
		*known = finding_cache_loads(&t->cache, c->store, c->scope, v)
				 ? LOADS
				 : DOES_NOT;
	return *known == LOADS;
}

/*
 * A new worktree need not wait to be judged, if another has the same files. Any
 * other item may wait for new origins, which its copies have yet to hear of.
 */
static bool borrow_result(struct telling *t, struct told_item *item)
{
	struct versions copies = { 0 };
	bool found = false;

	if (!item->version.checkout || !item->version.work_tree)
		return false;
	copies_of(t->composer->store, item->version.skill, &copies);
	EACH (copy, copies) {
		const struct cached_item *twin =
			finding_cache_get(&t->cache, copy->skill);

		if (found || (twin && twin->waiting) ||
		    copy->change == CHANGE_REMOVED ||
		    !digest_eq(&copy->tree, &item->version.tree))
			continue;
		item->result = twin ? twin->result : NULL;
		found = true;
	}
	versions_release(&copies);
	return found;
}

static bool is_backlog(const struct telling *t)
{
	return t->unchecked > SOON_ITEMS || t->unchecked_lines > SOON_LINES;
}

/* An item that waits keeps its last findings until it is judged again. */
static void list_items(struct telling *t)
{
	struct composer *c = t->composer;

	finding_cache_read(&t->cache, c->settings, c->store, false);
	t->unchecked = t->unchecked_lines = 0;
	EACH (cached, t->cache.items) {
		struct told_item item = { .result = cached->result };

		if (!has_news(t, cached) && (!cached->waiting || is_backlog(t)))
			continue;
		if (read_if_loaded(t, cached->skill, &item.version)) {
			if (cached->waiting && !borrow_result(t, &item)) {
				t->unchecked++;
				t->unchecked_lines += item.version.added;
			}
			PUSH(t->items, item);
		} else {
			version_release(&item.version);
		}
	}
}

static void release_items(struct telling *t)
{
	EACH (item, t->items)
		version_release(&item->version);
	t->items.n = 0;
	finding_cache_release(&t->cache);
}

/* With no watcher, the hook judges what it has time for, and then leaves. */
static void judge_here(struct telling *t)
{
	struct composer *c = t->composer;

	if (!t->unchecked ||
	    !finding_cache_has_work(&t->cache, c->store, NEVER))
		return;
	if (judging_hurry(c->settings, c->scope) < 0) {
		say_error(c, "for findings");
		return;
	}
	release_items(t);
	list_items(t);
	c->late = finding_cache_has_work(&t->cache, c->store, NEVER);
}

static bool is_in_main_file(const struct open_finding *f)
{
	return span_is(f->finding.file, version_main(f->item));
}

static int by_gravity(const void *pa, const void *pb)
{
	const struct open_finding *a = pa, *b = pb;

	if (a->finding.level != b->finding.level)
		return COMPARE(a->finding.level, b->finding.level);
	if (a->is_new != b->is_new)
		return COMPARE(b->is_new, a->is_new);
	if (a->finding.found != b->finding.found)
		return COMPARE(a->finding.found, b->finding.found);
	if (a->item != b->item)
		return COMPARE(b->item->seq, a->item->seq);
	if (is_in_main_file(a) != is_in_main_file(b))
		return COMPARE(is_in_main_file(b), is_in_main_file(a));
	return COMPARE(a->finding.order, b->finding.order);
}

/* Did the item's latest change, or another that is new here, come by git? */
static bool was_switched(struct telling *t, const struct version *item)
{
	struct composer *c = t->composer;
	bool switched = false, more = item->skill > 0;

	for (int64_t n = item->number; more && !switched; n--) {
		struct version v;

		more = version_get(c->store, item->skill, n, &v) &&
		       item->number - n < VERSIONS_TRIED &&
		       (n == item->number || v.seq > composer_since(c, v.path));
		switched = more && ((v.checkout && v.work_tree) ||
				    version_moved_by(&t->moves, c->store, &v) ==
					    MOVED_BY_SWITCH);
		version_release(&v);
	}
	return switched;
}

/* A finding that returns with its branch has been told already. */
static bool is_back_by_switch(struct telling *t, const struct open_finding *f)
{
	int64_t told = json_int(json_member(t->before, f->finding.id), "");

	return told >= ABSENT_MARK && told - ABSENT_MARK <= f->finding.level &&
	       was_switched(t, f->item);
}

static void list_due(struct telling *t)
{
	EACH (item, t->items)
		JSON_EACH (it, json_get(item->result, "findings")) {
			struct open_finding f = { .item = &item->version };

			if (!cached_finding_decode(&f.finding, it.v, it.i) ||
			    !is_due(t, &f.finding))
				continue;
			f.is_new = is_new(t, &f.finding) &&
				   !is_back_by_switch(t, &f);
			if (f.is_new || f.finding.level == LEVEL_ERROR)
				PUSH(t->findings, f);
			else
				json_set_int(t->now, f.finding.id,
					     f.finding.level);
		}
	SORT(t->findings, by_gravity);
}

/* Leaves one finding for each id, and notes it as told. */
static void merge_copies(struct telling *t)
{
	struct table by_id = { 0 };
	size_t n = 0;

	EACH (f, t->findings) {
		const char *id = f->finding.id;
		struct open_finding *first = table_get(&by_id, span_of(id));

		if (first) {
			first->others++;
			continue;
		}
		json_set_int(t->now, id, f->finding.level);
		t->findings.v[n] = *f;
		table_put(&by_id, span_of(id), &t->findings.v[n++]);
	}
	t->findings.n = n;
	table_release(&by_id, NULL);
}

static void add_part(struct buf *out, const struct buf *part)
{
	char *text = excerpt(buf_span(part), 0, PART_BYTES);

	buf_adds(out, text);
	free(text);
}

/* Adds "RULE in ITEM, FILE:LINE". The model gets no unusual name or path. */
static void add_place(struct buf *out, struct store *s,
		      const struct open_finding *f, bool for_model)
{
	const struct version *v = f->item;
	struct buf part = { 0 };

	buf_addf(out, "%s in %s", plain(f->finding.rule), plain(v->name));
	if (!for_model || path_is_plain(v->path))
		label_path(out, s, v->name, v->path);
	json_unescape(&part, f->finding.file);
	if (v->kind == KIND_SKILL &&
	    (!for_model || path_is_plain(buf_str(&part)))) {
		buf_adds(out, ", ");
		add_part(out, &part);
		if (f->finding.line)
			buf_addf(out, ":%lld", (long long)f->finding.line);
	} else if (f->finding.line) {
		buf_addf(out, ", %sline %lld",
			 v->kind == KIND_SKILL ? "(an unusual file), " : "",
			 (long long)f->finding.line);
	}
	if (f->others)
		buf_addf(out, " and %zu other place%s", f->others,
			 plural((int64_t)f->others));
	buf_release(&part);
}

static void say_finding(struct composer *c, const struct open_finding *f)
{
	const char *age = f->is_new ? "new" : "open";
	const char *level = level_name(f->finding.level);
	struct buf text = { 0 }, origin = { 0 }, operand = { 0 };

	add_place(&text, c->store, f, false);
	cached_finding_origin(&origin, c->store, &f->finding);
	if (origin.n) {
		buf_adds(&text, ", ");
		add_part(&text, &origin);
	}
	if (f->item->skill > 0 && !f->others) {
		buf_addc(&operand, ' ');
		label_operand(&operand, c->store, f->item->name, f->item->path);
	}
	say(&c->user, "%s finding (%s): %s; see 'skilltrail report%s'", age,
	    level, buf_str(&text),
	    operand.n > PART_BYTES / 2 ? "" : buf_str(&operand));
	buf_resize(&text, 0);
	add_place(&text, c->store, f, true);
	say(&c->model, "%s finding (%s): %s.%s", age, level, buf_str(&text),
	    f->finding.level == LEVEL_ERROR
		    ? " Do not follow that line. Only the user may acknowledge "
		      "it."
		    : "");
	buf_release(&operand);
	buf_release(&origin);
	buf_release(&text);
}

static bool is_from_first_look(const struct open_finding *f)
{
	return f->finding.found && f->finding.level != LEVEL_ERROR;
}

/* Returns the number of findings from the first look. They share one line. */
static size_t say_first_look(struct telling *t)
{
	struct composer *c = t->composer;
	struct buf user = { 0 }, model = { 0 };
	size_t n = 0, shown = 0;

	EACH (f, t->findings) {
		if (!is_from_first_look(f) || n++ >= PLACES_SHOWN ||
		    user.n > PART_BYTES)
			continue;
		buf_adds(&user, shown ? "; " : "");
		buf_adds(&model, shown++ ? "; " : "");
		add_place(&user, c->store, f, false);
		add_place(&model, c->store, f, true);
	}
	say(&c->user,
	    "%zu finding%s from the first look: %s%s; see 'skilltrail report'",
	    n, plural((int64_t)n), buf_str(&user),
	    n > shown ? "; and others" : "");
	say(&c->model, "%zu finding%s from the first look: %s%s.", n,
	    plural((int64_t)n), buf_str(&model),
	    n > shown ? "; and others" : "");
	buf_release(&model);
	buf_release(&user);
	return n;
}

static void say_rest(struct composer *c, size_t n, size_t errors)
{
	struct buf count = { 0 };

	buf_addf(&count, "%zu more finding%s", n, plural((int64_t)n));
	if (errors)
		buf_addf(&count, " (%zu error%s)", errors,
			 plural((int64_t)errors));
	say(&c->user, "%s; see 'skilltrail report'", buf_str(&count));
	say(&c->model, "%s.%s", buf_str(&count),
	    errors ? " Only the user may acknowledge an error." : "");
	buf_release(&count);
}

/* A rule gets one line for each item, so that one item cannot hide another. */
static void say_open(struct telling *t)
{
	struct composer *c = t->composer;
	size_t rest = t->findings.n, errors = 0, errors_left = 0;
	struct table said = { 0 };
	bool first_look_said = false;

	EACH (f, t->findings) {
		bool is_error = f->finding.level == LEVEL_ERROR;
		char *what = xformat("%lld %s", (long long)f->item->skill,
				     f->finding.rule);

		errors += is_error;
		if (is_from_first_look(f)) {
			rest -= first_look_said ? 0 : say_first_look(t);
			first_look_said = true;
		} else if (said.n < LINES_SHOWN &&
			   table_add(&said, span_of(what))) {
			say_finding(c, f);
			rest--;
		} else {
			errors_left += is_error;
		}
		free(what);
	}
	if (rest)
		say_rest(c, rest, errors_left);
	if (errors)
		say(&c->user,
		    "an error is told until it is gone; if it is fine, run "
		    "'skilltrail acknowledge %s --reason TEXT'",
		    errors == 1 ? t->findings.v[0].finding.id : "ID");
	table_release(&said, NULL);
}

static void say_unexamined(struct telling *t)
{
	struct composer *c = t->composer;
	struct name_list list = { 0 };

	EACH (item, t->items) {
		const struct version *v = &item->version;
		struct digest_text key;

		if (!json_int(item->result, "unexamined"))
			continue;
		key = unexamined_id(c->store, v->skill, item->result);
		if (!json_member(t->before, key.s) &&
		    !json_member(t->now, key.s))
			list_add(&list, c->store, PLACES_SHOWN, "", v->name,
				 v->path);
		json_set_int(t->now, key.s, LEVEL_NOTE);
	}
	if (list.n)
		say(&c->user,
		    "not all of %s could be checked; see 'skilltrail report'",
		    buf_str(&list.user));
	list_release(&list);
}

static void say_unchecked(const struct telling *t)
{
	struct composer *c = t->composer;

	if (t->cache.fault) {
		say(&c->user, "cannot check for findings: %s", t->cache.fault);
		say(&c->model, "Skills were not checked for findings, since a "
			       "rules file is broken.");
	} else if (t->unchecked && !c->behind &&
		   !(was_shown(c, "late") && c->resumed)) {
		say(&c->user,
		    "not every change has been checked yet; the rest is told "
		    "at a later start, or by 'skilltrail report'");
	}
}

/* The ids that were told last come first, so the oldest are dropped. */
static void keep_absent(struct telling *t, bool all_judged)
{
	size_t kept = 0;

	JSON_FIELDS (it, t->before) {
		bool stands = table_get(&t->standing, span_of(it.key));
		int64_t level = json_int(it.val, "");

		if (!stands && all_judged && level < ABSENT_MARK)
			level += ABSENT_MARK;
		if (!json_member(t->now, it.key) &&
		    (stands || kept++ < ABSENT_MAX))
			json_set_int(t->now, it.key, level);
	}
}

void say_findings(struct composer *c)
{
	struct telling t = { .composer = c,
			     .before = json_get(c->before, "findings"),
			     .now = json_set_object(c->now, "findings") };

	if (store_exists(c->store)) {
		list_items(&t);
		if (!c->watching)
			judge_here(&t);
		else
			c->late = t.unchecked && !is_backlog(&t) &&
				  !t.cache.fault;
		c->unchecked = t.unchecked && !t.cache.fault;
		list_due(&t);
		merge_copies(&t);
		say_open(&t);
		say_unexamined(&t);
		say_unchecked(&t);
	}
	keep_absent(&t, store_exists(c->store) && !store_failed(c->store) &&
				!t.unchecked && !t.cache.fault);
	move_cache_release(&t.moves);
	release_items(&t);
	acknowledgements_release(&t.acknowledged);
	table_release(&t.standing, NULL);
	free(t.items.v);
	free(t.findings.v);
}
